"""A TFLite graph as plain data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

# LiteRT counts elements in an int, and a file is at most 2 GiB.
MAX_ELEMENTS = 2**31 - 1
# The largest constant that is computed, and so is not bounded by the size of the file.
MAX_COMPUTED_ELEMENTS = 2**26


class Untranslatable(Exception):
    """The cause for which one operator can't be translated."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Untranslatable(cause)


@dataclass(frozen=True, eq=False)
class Quantisation:
    """An integer q stands for (q - zero) * scale. Several scales run along `axis`."""

    scale: Array
    zero: Array
    axis: int = 0

    @property
    def per_axis(self) -> bool:
        return self.scale.size > 1

    def equals(self, other: "Quantisation | None") -> bool:
        return (
            other is not None
            and np.array_equal(self.scale, other.scale)
            and np.array_equal(self.zero, other.zero)
        )

    def dequantise(self, data: Array) -> Array:
        shape = [-1 if axis == self.axis else 1 for axis in range(data.ndim)]
        steps = (data - self.zero.reshape(shape)).astype(np.float32)
        return np.asarray(steps * self.scale.reshape(shape))


@dataclass(eq=False)
class Tensor:
    index: int
    name: str
    shape: Shape
    dtype: np.dtype[Any]
    quantisation: Quantisation | None = None
    data: Array | None = None
    is_variable: bool = False
    # Why no operator can use this tensor, as the rest of a sentence that names it.
    problem: str | None = None


@dataclass(eq=False)
class Operator:
    index: int
    kind: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    builtin_options: Any
    custom_options: bytes
    subgraphs: list["Model"]

    @property
    def name(self) -> str:
        return self.outputs[0].name if self.outputs else ""


@dataclass(eq=False)
class Model:
    index: int
    inputs: list[Tensor]
    outputs: list[Tensor]
    operators: list[Operator]
