"""Arithmetic that adds ONNX nodes to a traced model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import TensorProto

from ..graph.tracer import Tracer
from ..values import Array, Sizes, Variable, tensor_value

Given: TypeAlias = "Term | Array | float"


def integers(numbers: Iterable[int]) -> Array:
    return np.array(list(numbers), np.int64)


@dataclass(frozen=True, eq=False)
class Term:
    """A value of the model. A Python number that meets it takes its type."""

    tracer: Tracer
    value: Variable | Array

    @property
    def shape(self) -> Sizes:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    def like(self, given: Given) -> "Term":
        if isinstance(given, Term):
            return given
        known = given if isinstance(given, np.ndarray) else np.array(given, self.value.dtype)
        return Term(self.tracer, known)

    def apply(self, op_type: str, *others: Given, **attributes: Any) -> "Term":
        operands = [self.like(x).value for x in (self, *others)]
        return Term(self.tracer, tensor_value(self.tracer.apply(op_type, *operands, **attributes)))

    def __add__(self, other: Given) -> "Term":
        return self.apply("Add", other)

    def __sub__(self, other: Given) -> "Term":
        return self.apply("Sub", other)

    def __rsub__(self, other: float) -> "Term":
        return self.like(other) - self

    def __mul__(self, other: Given) -> "Term":
        return self.apply("Mul", other)

    def __truediv__(self, other: Given) -> "Term":
        return self.apply("Div", other)

    def __matmul__(self, other: Given) -> "Term":
        return self.apply("MatMul", other)

    def __neg__(self) -> "Term":
        return self.apply("Neg")

    def __gt__(self, other: "Term | float") -> "Term":
        return self.apply("Greater", other)

    def __lt__(self, other: "Term | float") -> "Term":
        return self.apply("Less", other)

    def __and__(self, other: "Term") -> "Term":
        return self.apply("And", other)

    def equals(self, other: Given) -> "Term":
        return self.apply("Equal", other)

    def where(self, condition: "Term", otherwise: Given = 0) -> "Term":
        return condition.apply("Where", self, self.like(otherwise))

    def as_floats(self) -> "Term":
        return self.apply("Cast", to=TensorProto.FLOAT)

    def reshape(self, *shape: int) -> "Term":
        return self if shape == self.shape else self.apply("Reshape", integers(shape))

    def expand(self, shape: Sizes) -> "Term":
        return self if shape == self.shape else self.apply("Expand", integers(shape))

    def permute(self, *order: int) -> "Term":
        return self.apply("Transpose", perm=order)

    def swap(self, one: int, other: int) -> "Term":
        order = list(range(self.ndim))
        order[one], order[other] = order[other], order[one]
        return self.permute(*order)

    def cut(self, starts: Sequence[int], lengths: Sequence[int]) -> "Term":
        ends = integers(starts) + lengths
        return self if tuple(lengths) == self.shape else self.apply("Slice", integers(starts), ends)

    def sum(self, axes: Iterable[int]) -> "Term":
        """The axes stay, with a length of 1."""
        long = [axis for axis in axes if self.shape[axis] > 1]
        return self.apply("ReduceSum", integers(long)) if long else self

    def mean(self, axes: Sequence[int]) -> "Term":
        return self.sum(axes) * (1 / math.prod(self.shape[axis] for axis in axes))

    def summed_to(self, shape: Sizes) -> "Term":
        """Undoes a broadcast from that shape."""
        padded = (1,) * (self.ndim - len(shape)) + shape
        return self.sum(axis for axis, size in enumerate(padded) if size == 1).reshape(*shape)

    def along_channels(self, rank: int) -> "Term":
        return self.reshape(-1, *[1] * (rank - 2)) if self.ndim == 1 else self
