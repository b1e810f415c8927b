"""Lists the kernels that one call of a function asks tinygrad for, and runs none."""

import pickle
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np
from tinygrad import Context, Device, Tensor
from tinygrad.dtype import _from_np_dtype
from tinygrad.engine.jit import JitError
from tinygrad.engine.realize import capturing
from tinygrad.tensor import all_tensors
from tinygrad.uop.ops import UOp

from ..onnx import Refusal
from ..onnx.compiler.kernels import compiling
from ..onnx.values import Array
from .subject import Subject

# OpenGL ES promises no more buffers. The reference's schedules, which have more, are in the cache.
SETTINGS = {"MAX_KERNEL_BUFFERS": 8, "SCACHE": 0, "CAPTURING": 1}
# The user's environment may have set these for another back end.
DEFAULTS = dict.fromkeys(("BEAM", "IMAGE", "NOLOCALS", "NOOPT"), 0)


@contextmanager
def for_the_gpu() -> Iterator[None]:
    with compiling(), Context(**SETTINGS, **DEFAULTS):
        yield


def undeclared(what: str) -> Refusal:
    return Refusal(f"it changes {what} that is not in `state`; add it there")


@dataclass
class Capture:
    """Ports are given by the buffers that the calls use for them."""

    inputs: dict[str, UOp]
    outputs: dict[str, UOp] = field(default_factory=dict)
    calls: list[UOp] = field(default_factory=list)

    def add_linear(self, linear: UOp, variables: dict[str, int]) -> None:
        """tinygrad calls this in place of running a schedule."""
        if variables:
            raise Refusal(
                f"it uses the symbolic variable '{min(variables)}', whose value would be fixed; "
                "keep the number in a tensor"
            )
        self.calls += linear.src


def python_generators() -> bytes:
    return pickle.dumps([random.getstate(), np.random.get_state()])


def capture(subject: Subject, examples: Mapping[str, Array]) -> Capture:
    """The function has run before, so whatever it computes only once is in memory."""
    alive = [(x, x.uop, x.grad) for weak in list(all_tensors) if (x := weak()) is not None]
    # backward() also adds to the gradients of frozen weights, which nothing ever works out.
    gradients = {id(gradient) for _, _, gradient in alive}
    inputs = {
        name: Tensor.empty(*x.shape, dtype=_from_np_dtype(x.dtype), device=Device.DEFAULT)
        for name, x in examples.items()
    }
    found = Capture({name: x.uop.base for name, x in inputs.items()})
    generators = python_generators()
    capturing.append(found)
    try:
        # A kernel gets whole buffers, so a slice must not become a view of one.
        with for_the_gpu(), patch.object(UOp, "contiguous_view", lambda _: None):
            found.outputs = {name: x.uop.base for name, x in subject.call(inputs).items()}
        changed = [x for x, before, _ in alive if x.uop is not before and id(x) not in gradients]
    except JitError as error:
        raise Refusal(
            "it reads a tensor's data into Python, which a replay can't; return the tensor, or "
            "choose with Tensor.where()"
        ) from error
    finally:
        capturing.remove(found)
        for tensor, before, gradient in alive:
            tensor.uop, tensor.grad = before, gradient
    if changed:
        raise undeclared(f"a tensor of {list(changed[0].shape)}")
    if python_generators() != generators:
        raise Refusal(
            "it draws random numbers in Python, which a replay would repeat; use Tensor.rand(), "
            "or make them an input"
        )
    return found
