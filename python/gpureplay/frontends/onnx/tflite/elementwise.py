"""Arithmetic, comparisons, activations and changes of type."""

import math
from functools import partial, reduce

import numpy as np

from .graph import Value, constant
from .step import Step, Translator

# These mean the same in ONNX, once their operands are dequantised.
_TWINS = {
    "ABS": "Abs",
    "BITWISE_XOR": "BitwiseXor",
    "CEIL": "Ceil",
    "COS": "Cos",
    "ELU": "Elu",
    "EQUAL": "Equal",
    "EXP": "Exp",
    "FLOOR": "Floor",
    "GREATER": "Greater",
    "GREATER_EQUAL": "GreaterOrEqual",
    "HARD_SWISH": "HardSwish",
    "LESS": "Less",
    "LESS_EQUAL": "LessOrEqual",
    "LOG": "Log",
    "LOGICAL_AND": "And",
    "LOGICAL_NOT": "Not",
    "LOGICAL_OR": "Or",
    "LOGISTIC": "Sigmoid",
    "MAXIMUM": "Max",
    "MINIMUM": "Min",
    "NEG": "Neg",
    "POW": "Pow",
    "PRELU": "PRelu",
    "ROUND": "Round",
    "SIGN": "Sign",
    "SIN": "Sin",
    "SQRT": "Sqrt",
}


def _twin(kind: str, step: Step) -> Value:
    return step.emit(kind, *map(step.real, step.inputs()))


def _arithmetic(kind: str, step: Step) -> Value:
    return step.finish(_twin(kind, step), step.options(kind))


def _activation(step: Step) -> Value:
    return step.activate(step.real_input(0), step.operator.kind)


def _leaky_relu(step: Step) -> Value:
    return step.emit("LeakyRelu", step.real_input(0), alpha=step.options("LeakyRelu").alpha)


def _gelu(step: Step) -> Value:
    approximate = "tanh" if step.options("Gelu").approximate else "none"
    return step.emit("Gelu", step.real_input(0), approximate=approximate)


def _squared(step: Step, value: Value) -> Value:
    return step.emit("Mul", value, value)


def _floor_mod(step: Step) -> Value:
    dividend, divisor = step.real_input(0), step.real_input(1)
    if not dividend.is_float:
        return step.emit("Mod", dividend, divisor)
    # For floats, ONNX has only the remainder with the dividend's sign.
    rest = step.emit("Mod", dividend, divisor, fmod=1)
    along_divisor = step.emit("Mul", rest, step.emit("Sign", divisor))
    opposed = step.emit("Less", along_divisor, constant(0, rest.dtype))
    return step.select(opposed, step.emit("Add", rest, divisor), rest)


def _floor_div(step: Step) -> Value:
    if step.input(0).is_float:
        return step.emit("Floor", _twin("Div", step))
    return step.emit("Div", step.emit("Sub", step.input(0), _floor_mod(step)), step.input(1))


def _atan2(step: Step) -> Value:
    y, x = step.input(0), step.input(1)
    zero = constant(0, x.dtype)
    slope = step.select(step.emit("Equal", y, zero), zero, step.emit("Div", y, x))
    angle = step.emit("Atan", slope)
    half_turn = step.select(
        step.emit("Less", y, zero), constant(-math.pi, x.dtype), constant(math.pi, x.dtype)
    )
    return step.select(step.emit("Less", x, zero), step.emit("Add", angle, half_turn), angle)


def _select(step: Step) -> Value:
    condition, chosen = step.input(0), step.real_input(1)
    if step.operator.kind == "SELECT" and condition.rank == 1:
        # The first version picks whole rows with a vector, where the second broadcasts it.
        condition = step.reshape(condition, [condition.size] + [1] * (chosen.rank - 1))
    return step.select(condition, chosen, step.real_input(2))


def _dequantize(step: Step) -> Value:
    """Weights are expanded here, so that a convolution can rearrange them as constants."""
    value = step.input(0)
    if value.data is None:
        return step.cast(step.real(value), np.float32)
    if value.quantisation is None:
        return constant(value.data, np.float32)
    return constant(value.quantisation.dequantise(value.data))


TRANSLATORS: dict[str, Translator] = {
    **{name: partial(_twin, kind) for name, kind in _TWINS.items()},
    **{kind.upper(): partial(_arithmetic, kind) for kind in ("Add", "Div", "Mul", "Sub")},
    **dict.fromkeys(("RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "TANH"), _activation),
    "ADD_N": lambda step: reduce(partial(step.emit, "Add"), step.inputs()),
    "ATAN2": _atan2,
    "CAST": lambda step: step.cast(step.input(0), step.result.dtype),
    "DENSIFY": lambda step: step.input(0),
    "DEQUANTIZE": _dequantize,
    "FLOOR_DIV": _floor_div,
    "FLOOR_MOD": _floor_mod,
    "GELU": _gelu,
    "LEAKY_RELU": _leaky_relu,
    "NOT_EQUAL": lambda step: step.emit("Not", _twin("Equal", step)),
    "QUANTIZE": lambda step: step.real_input(0),
    "RSQRT": lambda step: step.emit("Reciprocal", _twin("Sqrt", step)),
    "SELECT": _select,
    "SELECT_V2": _select,
    "SQUARE": lambda step: _squared(step, step.real_input(0)),
    "SQUARED_DIFFERENCE": lambda step: _squared(step, _twin("Sub", step)),
}
