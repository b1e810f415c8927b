"""The user's function and its state, called in one way for the reference and for the recording."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias, cast
from unittest.mock import patch

import numpy as np
from tinygrad import Context, Device, Tensor, dtypes
from tinygrad.device import Buffer as Storage
from tinygrad.dtype import strong_dtype
from tinygrad.uop.ops import Ops, UOp

from ..onnx import Refusal
from ..onnx.values import Array

Function: TypeAlias = Callable[..., Tensor | Mapping[str, Tensor] | None]

OUTPUT, RANDOM = "output", "random"
# Tells our stream of random numbers from tinygrad's own, which has the same seed.
STREAM = 0x67707572


def stored(values: Array) -> Tensor:
    """Even a single number gets memory, where tinygrad would make it part of the code."""
    return Tensor(values.reshape(-1).copy()).realize().reshape(values.shape)


def contents_of(buffer: UOp) -> Array:
    return np.frombuffer(cast(Storage, buffer.buffer).as_memoryview(), np.uint8)


def named_results(results: object) -> Mapping[str, Tensor]:
    named = {OUTPUT: results} if isinstance(results, Tensor) else {} if results is None else results
    if not isinstance(named, Mapping) or not all(isinstance(x, Tensor) for x in named.values()):
        raise Refusal("it must return a tensor, a dict of tensors by name, or None")
    return named


def with_own_memory(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A tensor that is listed twice, as by a model and its optimiser, keeps its first name."""
    first: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in state.items():
        if not isinstance(tensor, Tensor):
            raise Refusal(f"state '{name}' is not a tinygrad tensor")
        first.setdefault(id(tensor), (name, tensor))
    distinct = dict(first.values())
    for name, tensor in distinct.items():
        if tensor.uop.base.op is Ops.BUFFER and not tensor.uop.has_buffer_identity():
            raise Refusal(f"state '{name}' is a view of another tensor; declare that one")
        if tensor.uop.device is None or tensor.dtype in dtypes.weaks:
            tensor.replace(tensor.cast(strong_dtype(tensor.dtype)).clone(Device.DEFAULT))
    if distinct:
        Tensor.realize(*distinct.values())
    owners: dict[UOp, str] = {}
    for name, tensor in distinct.items():
        if not tensor.uop.has_buffer_identity():
            tensor.replace(tensor.clone().realize())
        if (other := owners.setdefault(tensor.uop.base, name)) != name:
            raise Refusal(f"state '{other}' and '{name}' share their memory; clone() one")
    return distinct


class Subject:
    def __init__(self, function: Function, state: dict[str, Tensor]) -> None:
        self.function, self.state = function, state
        # Each state's memory, in which every call leaves its new value.
        self.homes = {name: tensor.uop for name, tensor in state.items()}

    def call(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Each output gets memory of its own."""
        results = named_results(self.function(**inputs))
        outputs = {
            name: x.cast(strong_dtype(x.dtype)).clone(x.device or Device.DEFAULT)
            for name, x in results.items()
        }
        if pending := [*outputs.values(), *self.state.values()]:
            Tensor.realize(*pending)
        replaced = {name: x for name, x in self.state.items() if x.uop is not self.homes[name]}
        # Each is copied first, since it may be in another's home.
        copies = {name: x.clone(self.homes[name].device).realize() for name, x in replaced.items()}
        for name, tensor in replaced.items():
            tensor.uop = self.homes[name]
            tensor.assign(copies[name]).realize()
        return outputs

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        outputs = self.call({name: stored(values) for name, values in inputs.items()})
        return {name: tensor.numpy().copy() for name, tensor in outputs.items()}

    def values(self) -> dict[str, Array]:
        return {name: Tensor(home).numpy().copy() for name, home in self.homes.items()}


@contextmanager
def borrowing(function: Function, given: Mapping[str, Tensor]) -> Iterator[Subject]:
    """Afterwards the state is as it was. The random numbers' counter is one more state."""
    state = with_own_memory(given)
    if RANDOM in state:
        raise Refusal(f"the state '{RANDOM}' is the counter of random numbers; rename yours")
    state[RANDOM] = stored(np.zeros(2, np.uint32))
    key = stored(np.array([STREAM, Tensor._seed % 2**32], np.uint32))
    generator = patch.multiple(
        Tensor,
        _seed=Tensor._seed,
        _device_seeds={Device.DEFAULT: key},
        _device_rng_counters={Device.DEFAULT: state[RANDOM]},
    )
    subject = Subject(function, state)
    before = {name: (contents_of(x.uop.base), x.grad) for name, x in state.items()}
    try:
        # tinygrad's own JIT would hide the kernels, and its workers would import the user's script.
        with generator, Context(JIT=0, PARALLEL=0):
            yield subject
    finally:
        for name, tensor in state.items():
            contents, tensor.grad = before[name]
            tensor.uop = subject.homes[name]
            home = cast(Storage, tensor.uop.buffer)
            home.copy_from(Storage("PYTHON", home.size, home.dtype, opaque=contents.data))
