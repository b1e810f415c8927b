"""What keeps a small file from taking all the memory. docs/limits.md states each limit."""

import math
import resource
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from . import Refusal

GIB = 1 << 30

LARGEST_MODEL = 2 * GIB - 1  # bytes, with its external data; Protocol Buffers can hold no more
LARGEST_RANK = 6
LARGEST_TENSOR = 1 << 29  # elements; OpenCV counts bytes in an int

# A step may take this many times the model's size, and its own room besides.
MODEL_COPIES = 8
INFERENCE_ROOM = GIB // 4  # for inferring shapes
RUN_ROOM = 4 * GIB  # for a run on the CPU; a DRM driver gives a program no more on the GPU


def check_model_size(size: int) -> None:
    if size > LARGEST_MODEL:
        raise Refusal("larger than the limit of 2 GiB for a model and its external data; "
                      "record it in parts")


def check_tensor_size(name: str, sizes: Sequence[int]) -> None:
    if math.prod(sizes) >= LARGEST_TENSOR:
        raise Refusal(f"tensor '{name}' is {list(sizes)}, but must be under 2 GiB; "
                      "use a smaller input, or correct the model")


def memory_in_use() -> int:
    """As RLIMIT_DATA counts it, and the stack."""
    data_pages = Path("/proc/self/statm").read_text(encoding="ascii").split()[5]
    return int(data_pages) * resource.getpagesize()


@contextmanager
def memory_limit(activity: str, room: int, model_size: int) -> Iterator[None]:
    """For code that allocates by sizes which it works out itself, so that none can be checked."""
    room += MODEL_COPIES * model_size
    old, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = memory_in_use() + room
    resource.setrlimit(resource.RLIMIT_DATA,
                       (limit if old == resource.RLIM_INFINITY else min(limit, old), hard))
    try:
        yield
    except MemoryError as error:
        raise Refusal(f"{activity} ran out of memory, of which it may take {room >> 20} MiB; "
                      "use a smaller input, or correct the model") from error
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (old, hard))
