"""What keeps a small file from taking all the memory or time. See docs/reference/limits.md."""

import math
import resource
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import Refusal
from .values import Unsupported

GIB = 1 << 30

LARGEST_MODEL = 2 * GIB - 1  # bytes, with its external data; Protocol Buffers can hold no more
LARGEST_TENSOR = 1 << 29  # elements; a shader counts bytes in an int
LARGEST_GPU_MEMORY = 3 * GIB  # a DRM driver gives a program 4 GiB of addresses
LARGEST_RANK = 6  # of a port
LONGEST_NAME = 255  # bytes, of a port or a job's label
MOST_NODES = 100_000  # with loops unrolled and functions expanded
MOST_JOBS = 20_000
MOST_KERNEL_WORK = 1 << 38  # arithmetic operations

# Reading and compiling may take this many times the model's size, and this much room besides.
MODEL_COPIES = 8
ROOM = 4 * GIB


def check_model_size(size: int) -> None:
    if size > LARGEST_MODEL:
        raise Refusal(
            "larger than the limit of 2 GiB for a model and its external data; record it in parts"
        )


def check_tensor_size(sizes: Sequence[int]) -> None:
    if math.prod(sizes) >= LARGEST_TENSOR:
        raise Unsupported(
            f"a tensor of {list(sizes)} is past the limit of {LARGEST_TENSOR - 1:,} "
            "elements; use a smaller input, or correct the model"
        )


def check_kernel_work(operations: int) -> None:
    if operations > MOST_KERNEL_WORK:
        raise Unsupported(
            f"it takes {operations:,} operations, and the limit for one job is {MOST_KERNEL_WORK:,}"
        )


def check_node_count(count: int) -> None:
    if count > MOST_NODES:
        raise Refusal(f"with its loops unrolled, it is past the limit of {MOST_NODES:,} nodes")


def check_job_count(count: int) -> None:
    if count > MOST_JOBS:
        raise Refusal(f"it is past the limit of {MOST_JOBS:,} jobs; record it in parts")


def check_gpu_memory(size: int) -> None:
    if size > LARGEST_GPU_MEMORY:
        raise Refusal(
            f"it needs {size >> 20} MiB of GPU memory, and the limit is "
            f"{LARGEST_GPU_MEMORY >> 20} MiB; use a smaller input"
        )


def memory_in_use() -> int:
    """As RLIMIT_DATA counts it, and the stack."""
    data_pages = Path("/proc/self/statm").read_text(encoding="ascii").split()[5]
    return int(data_pages) * resource.getpagesize()


@contextmanager
def memory_limit(activity: str, model_size: int) -> Iterator[None]:
    """For code that allocates by sizes which it works out itself, so that none can be checked."""
    room = ROOM + MODEL_COPIES * model_size
    old, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = memory_in_use() + room
    resource.setrlimit(
        resource.RLIMIT_DATA, (limit if old == resource.RLIM_INFINITY else min(limit, old), hard)
    )
    try:
        yield
    except MemoryError as error:
        raise Refusal(
            f"{activity} ran out of memory, of which it may take {room >> 20} MiB; "
            "use a smaller input, or correct the model"
        ) from error
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (old, hard))
