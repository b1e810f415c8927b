"""The values that flow through a model whose shapes are all known."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sizes: TypeAlias = tuple[int, ...]


class Unsupported(Exception):
    """Why one node can't run."""


@dataclass(eq=False)
class Variable:
    """A tensor that depends on a port, and so is computed on the GPU."""

    shape: Sizes
    dtype: np.dtype[Any]
    rows: "Rows | None" = None

    @property
    def ndim(self) -> int:
        return len(self.shape)


@dataclass(frozen=True)
class Rows:
    """Only the first `count` positions on this axis hold results, and the rest are padding.

    A list that was cut short may have fewer positions than that.
    """

    axis: int
    count: Variable


# None is an optional input that was left out, and a list is one of ONNX's sequences.
Operand: TypeAlias = Variable | Array | None
Value: TypeAlias = "Operand | list[Value]"


class NeedsConstant(Unsupported):
    """A shape, an axis or the like depends on a port."""

    def __init__(self, what: str, variable: Variable) -> None:
        super().__init__(f"its {what} must be known when recording")
        self.variable = variable


def constant(value: Value, what: str) -> Array:
    if isinstance(value, Variable):
        raise NeedsConstant(what, value)
    if not isinstance(value, np.ndarray):
        raise Unsupported(f"its {what} is not a tensor")
    return value


def tensor_value(value: Value) -> Variable | Array:
    if value is None or isinstance(value, list):
        raise Unsupported("it needs a tensor, but is given a sequence or nothing")
    return value
