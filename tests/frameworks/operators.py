#!/usr/bin/python3
"""Small ONNX models, to hold grrec-onnx's table of operators to what OpenCV really does.

Usage: operators.py FOLDER. It writes accepted-*.onnx, which must record, and others, which must be
refused. In refused.onnx, the names of the nodes at fault start with bad-.
"""

import sys
from typing import Any, Callable

import numpy as np
from networks import Builder

SHAPE = [1, 4, 6, 6]
ELEMENTWISE = """Abs Acos Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Exp Floor HardSigmoid
    HardSwish LeakyRelu Log Neg Reciprocal Relu Round Selu Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Tan Tanh ThresholdedRelu""".split()

# Adds nodes after the input, and gives the outputs.
Case = Callable[[Builder, str], list[str]]


def integers(net: Builder, *values: int) -> str:
    return net.constant(values, np.int64)


def by_channel(net: Builder) -> str:
    return net.constant(net.random.uniform(1, 2, (4, 1, 1)))


def elements(net: Builder, x: str) -> list[str]:
    return [*(net.node(kind, x) for kind in ELEMENTWISE),
            net.node("Acosh", net.node("Add", x, net.constant(2))),
            net.node("Clip", x, net.constant(0.2), net.constant(0.7)),
            net.node("Pow", x, net.constant(3)),
            net.node("PRelu", net.node("Neg", x), by_channel(net))]


def layers(net: Builder, x: str) -> list[str]:
    row, square = net.node("Flatten", x), net.node("Reshape", x, integers(net, 12, 12))
    return [net.conv(x, 6, 3, stride=2, pad=1, group=2), net.normalise(x), net.pool(x, 2),
            net.node("AveragePool", x, kernel_shape=[3, 3], pads=[1] * 4),
            net.node("GlobalAveragePool", x), net.node("GlobalMaxPool", x),
            net.node("InstanceNormalization", x, net.normal(4), net.normal(4)),
            net.node("LRN", x, size=3), net.node("Gemm", row, net.normal(144, 5), net.normal(5)),
            net.node("MatMul", row, net.normal(144, 5)), net.node("Softmax", x),
            net.node("LogSoftmax", row), net.node("MaxPool", line(net, x), kernel_shape=[2]),
            net.node("ConvTranspose", x, net.normal(4, 4, 3, 3), kernel_shape=[3, 3]),
            net.dense(square, 12, 8), net.node("MatMul", square, net.relu(square))]


def arithmetic(net: Builder, x: str) -> list[str]:
    other, kinds = net.input("other", list(SHAPE)), ("Add", "Sub", "Mul", "Div")
    return [*(net.node(kind, x, net.constant(3)) for kind in kinds),
            *(net.node(kind, net.conv(x, 4, 1), by_channel(net)) for kind in kinds),
            *(net.node(kind, x, other) for kind in ("Add", "Sub", "Sum")),
            net.node("Add", x, net.normal(*SHAPE)),
            net.relu(net.node("Add", net.conv(x, 3, 2), net.normalise(net.conv(other, 3, 2))))]


def layout(net: Builder, x: str) -> list[str]:
    x = net.node("Exp", x)
    moved = [net.node("Concat", x, net.node("Neg", x), axis=2),
             net.node("Slice", x, integers(net, 1), integers(net, 4), integers(net, 3)),
             net.node("Gather", x, net.constant(1, np.int64), axis=1),
             net.node("Transpose", x, perm=[0, 2, 3, 1]),
             net.node("DepthToSpace", x, blocksize=2), net.node("SpaceToDepth", x, blocksize=2),
             net.node("Reshape", x, integers(net, 1, 12, 12)), net.node("Identity", x),
             net.node("Dropout", x), net.node("Cast", x, to=1), net.node("Split", x, axis=1)]
    return [net.node("Sigmoid", name) for name in moved]


def flat(net: Builder, x: str) -> str:
    return net.node("Reshape", x, integers(net, 1, 144))


def line(net: Builder, x: str) -> str:
    return net.node("Reshape", x, integers(net, 1, 4, 36))


def refused(net: Builder, x: str) -> list[str]:
    def bad(name: str, kind: str, *inputs: str, **attributes: Any) -> str:
        return net.node(kind, *inputs, name=f"bad-{name}", **attributes)

    return [bad("mul", "Mul", x, net.node("Exp", x)), bad("max", "Max", x, net.relu(x)),
            bad("scale", "Mul", net.relu(x), by_channel(net)), bad("erf", "Erf", x),
            bad("broadcast", "Add", x, net.node("GlobalMaxPool", x)),
            bad("bias", "Add", net.node("MatMul", flat(net, x), net.normal(144, 5)), net.normal(5)),
            bad("odd", "Sub", net.conv(x, 3, 2), net.conv(x, 3, 2)),
            bad("reduce", "ReduceMean", x, axes=[2, 3]),
            bad("resize", "Resize", x, "", net.constant([1, 1, 2, 2]), mode="linear"),
            bad("pad", "Pad", x, integers(net, 0, 0, 1, 1, 0, 0, 1, 1)),
            bad("steps", "Slice", x, *(integers(net, value) for value in (0, 6, 3, 2))),
            bad("line", "Conv", line(net, x), net.normal(4, 4, 3), kernel_shape=[3]),
            bad("point", "ConvTranspose", x, net.normal(4, 4, 1, 1), kernel_shape=[1, 1]),
            bad("batch", "Gemm", net.node("Reshape", x, integers(net, 4, 36)), net.normal(36, 9)),
            bad("alpha", "Gemm", flat(net, x), net.normal(5, 144), transB=1, alpha=2.0)]


CASES: dict[str, Case] = {
    **{f"accepted-{case.__name__}": case for case in (elements, layers, arithmetic, layout)},
    "refused": refused,
    "idle": lambda net, x: [flat(net, x)],
    "loop": lambda net, x: [net.node("Add", net.node("Exp", x, name="t"), by_channel(net), name="t")],
    "escape": lambda net, x: [net.node("Erf", x, name="a\x1b[2J")],
}

if __name__ == "__main__":
    for name, case in CASES.items():
        builder = Builder(opset=14)
        builder.save(f"{sys.argv[1]}/{name}.onnx", *case(builder, builder.input("x", list(SHAPE))))
