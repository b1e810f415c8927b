"""Elementwise operators, activations and reductions."""

from functools import partial

import numpy as np
from builder import INHERITED, covering, options, schema

from .registry import BYTES, FLOAT, INT8, INTEGERS, add, case, family

POSITIVE = {"low": 0.25, "high": 4}
RELU = schema.ActivationFunctionType.RELU


def unary(net, kind, chosen=None, span=None, **limits):
    net.op(kind, net.input(2, 5, 7, **{"low": -4, "high": 7} | limits), options=chosen, span=span)


for kind, forms, details in [
    ("ABS", INT8, {}),
    ("CEIL", FLOAT, {}),
    ("COS", FLOAT, {}),
    ("ELU", INT8, {}),
    ("EXP", INT8, {"high": 2}),
    ("FLOOR", FLOAT, {}),
    ("GELU", INT8, {"chosen": options("Gelu")}),
    ("HARD_SWISH", BYTES, {}),
    ("L2_NORMALIZATION", BYTES, {"chosen": options("L2Norm"), "span": (-1, 1)}),
    ("LEAKY_RELU", INTEGERS, {"chosen": options("LeakyRelu", alpha=0.2)}),
    ("LOG", INT8, POSITIVE),
    ("LOG_SOFTMAX", BYTES, {"span": (-16, 0)}),
    ("LOGISTIC", BYTES, {"span": (0, 1)}),
    ("NEG", FLOAT, {}),
    ("RELU", INTEGERS, {}),
    ("RELU6", BYTES, {}),
    ("RELU_0_TO_1", BYTES, {}),
    ("RELU_N1_TO_1", BYTES, {}),
    ("ROUND", FLOAT, {}),
    ("RSQRT", INT8, POSITIVE),
    ("SIGN", FLOAT, {}),
    ("SIN", FLOAT, {}),
    ("SOFTMAX", BYTES, {"chosen": options("Softmax", beta=1), "span": (0, 1)}),
    ("SQRT", FLOAT, POSITIVE),
    ("SQUARE", FLOAT, {}),
    ("TANH", BYTES, {"span": (-1, 1)}),
]:
    add(kind, forms, partial(unary, kind=kind, **details))
add("gelu-tanh", FLOAT, partial(unary, kind="GELU", chosen=options("Gelu", approximate=True)))
add(
    "softmax-beta",
    INT8,
    partial(unary, kind="SOFTMAX", chosen=options("Softmax", beta=0.4), span=(0, 1)),
)


def binary(net, kind, left=None, right=None, **details):
    x, y = net.input(2, 4, 5, **left or {}), net.input(4, 1, **right or {})
    net.op(kind, x, y, **details)


for kind, forms, details in [
    ("ADD", INTEGERS, {"options": options("Add", potScaleInt16=False)}),
    ("DIV", FLOAT, {"options": options("Div", fusedActivationFunction=RELU), "right": POSITIVE}),
    ("FLOOR_DIV", FLOAT, {}),
    ("FLOOR_MOD", FLOAT, {}),
    ("MAXIMUM", INTEGERS, {"span": INHERITED}),
    ("MINIMUM", INTEGERS, {"span": INHERITED}),
    ("MUL", INTEGERS, {"options": options("Mul", fusedActivationFunction=RELU), "right": POSITIVE}),
    ("POW", FLOAT, {"left": POSITIVE}),
    ("SQUARED_DIFFERENCE", INT8, {}),
    ("SUB", INTEGERS, {"options": options("Sub", potScaleInt16=False), "right": POSITIVE}),
]:
    add(kind, forms, partial(binary, kind=kind, **details))


@case()
def atan2(net):
    net.op("ATAN2", net.input(5, 8), net.input(5, 8))


@case()
def add_n(net):
    net.op("ADD_N", *(net.input(3, 4) for _ in range(3)))


@case(BYTES)
def prelu(net):
    net.op("PRELU", net.input(1, 3, 4, 5), net.reals(net.normal(1, 1, 5, spread=0.3)))


@case()
def integer_arithmetic(net):
    x, divisors = net.input(6, 4, low=-50, high=50, dtype=np.int32), [7, -3, 2, -11]
    chosen = {kind.upper(): options(kind) for kind in ("Sub", "Mul", "Div")}
    chosen["ADD"] = options("Add", fusedActivationFunction=RELU)
    for kind in (*chosen, "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "BITWISE_XOR"):
        net.op(kind, x, divisors, options=chosen.get(kind), dtype=np.int32)


@case(INT8)
def comparisons(net):
    # Few distinct values make equal ones common.
    x, y = (net.op("RELU6", net.input(4, 9, low=-9, high=14), span=(0, 8)) for _ in range(2))
    for kind in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"):
        net.op(kind, x, y, dtype=bool)


def flags(net, *shape):
    return net.input(*shape, low=0, high=1, dtype=bool)


@case()
def logic(net):
    x, y = flags(net, 8, 3), flags(net, 3)
    for kind in ("LOGICAL_AND", "LOGICAL_OR"):
        net.op(kind, x, y, dtype=bool)
    net.op("SELECT_V2", y, x, net.op("LOGICAL_NOT", x, dtype=bool), dtype=bool)
    for kind in ("REDUCE_ANY", "REDUCE_ALL"):
        net.op(kind, x, [1], options=options("Reducer"), dtype=bool)


@case(INT8, steps=0)
def select(net):
    x, y = net.input(5, 5), net.input(5, 5)
    for kind in ("SELECT", "SELECT_V2"):
        for condition in (flags(net, 5), flags(net, 5, 5)):
            net.op(kind, condition, x, y, span=INHERITED)


@case()
def casts(net):
    x = net.input(4, 6, low=-20, high=20)
    whole = net.op("CAST", x, dtype=np.int32)
    for dtype in (np.float32, np.int64, np.int8, bool):
        net.op("CAST", whole, dtype=dtype)
    net.op("CAST", net.input(9, low=0, high=256, dtype=np.uint8), dtype=np.float32)


@family(FLOAT, {kind: {"dtype": np.dtype(kind)} for kind in ("int8", "uint8", "int16")})
def quantize(net, dtype):
    x = net.input(4, 9)
    stored = net.result(dtype, covering(-1.5, 2.5, dtype))
    net.operator("QUANTIZE", [x], [stored])
    net.operator("QUANTIZE", [stored], [net.result(np.int8, covering(-1, 4, np.int8))])
    net.op("DEQUANTIZE", stored)


@case(("dynamic",))
def dequantize_weights(net):
    weights = net.weights(3, 4, axis=1)
    if net.form == "dynamic":
        weights = net.expanded("DEQUANTIZE", weights)
    net.op("MUL", net.input(3, 4), weights, options=options("Mul"))


def reduction(net, kind, span=None):
    x = net.input(2, 3, 4, 5, low=-1.5, high=1.5)
    for axes, keep in ([1, 2], True), ([-1, 3], False), ([0, 2], False):
        net.op(kind, x, axes, options=options("Reducer", keepDims=keep), span=span)


add("mean", INTEGERS, partial(reduction, kind="MEAN"))
add("sum", INT8, partial(reduction, kind="SUM"))
add("reduce-prod", FLOAT, partial(reduction, kind="REDUCE_PROD"))
add("reduce-max", BYTES, partial(reduction, kind="REDUCE_MAX", span=INHERITED), steps=0)
add("reduce-min", BYTES, partial(reduction, kind="REDUCE_MIN", span=INHERITED), steps=0)


@case()
def mean_to_scalar(net):
    net.op("MEAN", net.input(3, 4), [0, 1], options=options("Reducer"))


@case(BYTES)
def arg_max_and_min(net):
    x, kinds = net.input(3, 40, 5), schema.TensorType
    net.op("ARG_MAX", x, [1], options=options("ArgMax", outputType=kinds.INT32), dtype=np.int32)
    net.op("ARG_MIN", x, [-1], options=options("ArgMin", outputType=kinds.INT64), dtype=np.int64)


@case(BYTES, steps=0)
def top_k(net):
    x = net.input(3, 40)
    outputs = [net.result(parameters=net.parameters(x)), net.result(np.int32)]
    net.operator("TOPK_V2", [x, net.constant(4)], outputs)


@case()
def cumsum(net):
    x = net.input(3, 6)
    for flag in (False, True):
        net.op("CUMSUM", x, np.int32(-1), options=options("Cumsum", exclusive=flag, reverse=flag))
