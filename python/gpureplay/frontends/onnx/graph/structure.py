"""Operators that need no kernel: constants, shapes, sequences and optional values."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..limits import check_tensor_size
from ..values import Array, Unsupported, Value, Variable, constant, tensor_value
from . import padding
from .control import stack

if TYPE_CHECKING:
    from .tracer import Tracer


def dense(sparse: onnx.SparseTensorProto) -> Array:
    check_tensor_size(sparse.dims)
    values, indices = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    result = np.zeros(sparse.dims, values.dtype)
    np.put(
        result,
        indices if indices.ndim == 1 else np.ravel_multi_index(indices.T, result.shape),
        values,
    )
    return result


def make_constant(_: "Tracer", **attributes: Any) -> Value:
    ((form, value),) = attributes.items()
    if form in ("value", "sparse_value"):
        return numpy_helper.to_array(value) if form == "value" else dense(value)
    return np.array(value, np.float32 if "float" in form else np.int64 if "int" in form else object)


def shape(_: "Tracer", x: Value, start: int = 0, end: int | None = None) -> Array:
    x = tensor_value(x)
    if isinstance(x, Variable) and x.rows and x.rows.axis in range(x.ndim)[start:end]:
        raise Unsupported(padding.REASON)
    return np.array(x.shape[start:end], np.int64)


def eye_like(tracer: "Tracer", x: Value, dtype: int = 0, k: int = 0) -> Value:
    rows, columns = shape(tracer, x)
    own = tensor_value(x).dtype
    return np.eye(rows, columns, k, helper.tensor_dtype_to_np_dtype(dtype) if dtype else own)


def cast_like(tracer: "Tracer", x: Value, model: Value, **attributes: Any) -> Value:
    return tracer.apply(
        "Cast",
        tensor_value(x),
        **attributes,
        to=helper.np_dtype_to_tensor_dtype(tensor_value(model).dtype),
    )


def items(sequence: Value) -> list[Value]:
    if not isinstance(sequence, list):
        raise Unsupported("it needs a sequence, but is given a tensor")
    return list(sequence)


def position(value: Value, default: int) -> int:
    return default if value is None else int(constant(value, "position").item())


def insert(_: "Tracer", sequence: Value, x: Value, at: Value = None) -> Value:
    result = items(sequence)
    result.insert(position(at, len(result)), x)
    return result


def erase(_: "Tracer", sequence: Value, at: Value = None) -> Value:
    result = items(sequence)
    del result[position(at, -1)]
    return result


def split(
    tracer: "Tracer", x: Value, lengths: Value = None, axis: int = 0, keepdims: int = 1
) -> Value:
    x = tensor_value(x)
    total = x.shape[axis]
    if lengths is None:
        return [
            tracer.apply("Gather", x, np.array([at] if keepdims else at), axis=axis)
            for at in range(total)
        ]
    given = constant(lengths, "list of lengths")
    starts = np.cumsum([0, *given[:-1]]) if given.ndim else np.arange(0, total, given.item())
    return [
        tracer.apply("Slice", x, np.array([start]), np.array([end]), np.array([axis]))
        for start, end in zip(starts, [*starts[1:], total])
    ]


def join(tracer: "Tracer", sequence: Value, axis: int, new_axis: int = 0) -> Value:
    if new_axis:
        return stack(tracer, items(sequence), axis)
    return tracer.apply("Concat", *map(tensor_value, items(sequence)), axis=axis)


HANDLERS: dict[str, Any] = {
    "CastLike": cast_like,
    "ConcatFromSequence": join,
    "Constant": make_constant,
    "EyeLike": eye_like,
    "Identity": lambda _, x: x,
    "Optional": lambda _, x=None, type=None: x,
    "OptionalGetElement": lambda _, x: x,
    "OptionalHasElement": lambda _, x=None: np.array(x is not None),
    "SequenceAt": lambda _, sequence, at: items(sequence)[position(at, 0)],
    "SequenceConstruct": lambda _, *parts: list(parts),
    "SequenceEmpty": lambda _, dtype=0: [],
    "SequenceErase": erase,
    "SequenceInsert": insert,
    "SequenceLength": lambda _, sequence: np.array(len(items(sequence)), np.int64),
    "Shape": shape,
    "Size": lambda tracer, x: np.array(math.prod(shape(tracer, x)), np.int64),
    "SplitToSequence": split,
}
