"""Operators that combine or rank the elements along some axes."""

from functools import partial

import numpy as np

from .graph import Value, constant, int64s
from .model import require
from .step import Step, Translator

# LiteRT's floor for the length of a vector that it normalises.
_LEAST_NORM = 1e-6


def _reduce_value(kind: str, step: Step, value: Value) -> Value:
    axes = sorted({value.axis(axis) for axis in step.integers(1)})
    if not axes:
        return value
    return step.emit(kind, value, int64s(axes), keepdims=int(step.options("Reducer").keepDims))


def _reduce(kind: str, step: Step) -> Value:
    return _reduce_value(kind, step, step.real_input(0))


def _reduce_booleans(kind: str, step: Step) -> Value:
    return step.cast(_reduce_value(kind, step, step.cast(step.input(0), np.int32)), np.bool_)


def _ordered(step: Step) -> Value:
    """The first input, in a type that ONNX Runtime can rank. Quantisation keeps the order."""
    value = step.input(0)
    return value if value.dtype.itemsize >= 4 or value.is_float else step.cast(value, np.int32)


def _position_of(kind: str, step: Step) -> Value:
    value = _ordered(step)
    position = step.emit(kind, value, axis=value.axis(step.integer(1)), keepdims=0)
    return step.cast(position, step.result.dtype)


def _top_k(step: Step) -> list[Value]:
    value, count = _ordered(step), step.integer(1)
    require(0 < count <= value.shape[-1], f"it can't take {count} of {value.shape[-1]} elements")
    results = step.emit_several("TopK", 2, value, int64s([count]))
    pairs = zip(results, step.operator.outputs, strict=True)
    return [step.cast(result, tensor.dtype) for result, tensor in pairs]


def _softmax(step: Step) -> Value:
    value, beta = step.real_input(0), step.options("Softmax").beta
    if beta != 1:
        value = step.emit("Mul", value, constant(beta, value.dtype))
    return step.emit("Softmax", value, axis=-1)


def _l2_normalization(step: Step) -> Value:
    value = step.real_input(0)
    norm = step.emit("ReduceL2", value, int64s([-1]))
    unit = step.emit("Div", value, step.emit("Max", norm, constant(_LEAST_NORM, norm.dtype)))
    return step.finish(unit, step.options("L2Norm"))


def _cumsum(step: Step) -> Value:
    options, value = step.options("Cumsum"), step.real_input(0)
    flags = {"exclusive": int(options.exclusive), "reverse": int(options.reverse)}
    return step.emit("CumSum", value, int64s(value.axis(step.integer(1))), **flags)


TRANSLATORS: dict[str, Translator] = {
    "ARG_MAX": partial(_position_of, "ArgMax"),
    "ARG_MIN": partial(_position_of, "ArgMin"),
    "CUMSUM": _cumsum,
    "L2_NORMALIZATION": _l2_normalization,
    "LOG_SOFTMAX": lambda step: step.emit("LogSoftmax", step.real_input(0), axis=-1),
    "MEAN": partial(_reduce, "ReduceMean"),
    "REDUCE_ALL": partial(_reduce_booleans, "ReduceMin"),
    "REDUCE_ANY": partial(_reduce_booleans, "ReduceMax"),
    "REDUCE_MAX": partial(_reduce, "ReduceMax"),
    "REDUCE_MIN": partial(_reduce, "ReduceMin"),
    "REDUCE_PROD": partial(_reduce, "ReduceProd"),
    "SOFTMAX": _softmax,
    "SUM": partial(_reduce, "ReduceSum"),
    "TOPK_V2": _top_k,
}
