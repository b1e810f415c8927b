#!/usr/bin/python3
"""Writes ONNX networks with seeded weights, in the shapes of well-known ones.

Usage: networks.py NAME FILE
"""

import math
import sys
from typing import Any, Callable

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference

Sizes = list[int | str]


class Builder:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, opset: int = 10) -> None:
        self.opset = opset
        self.random = np.random.default_rng(7)
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.inputs: list[Any] = []
        self.channels: dict[str, int] = {}

    def input(self, name: str, sizes: Sizes) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, sizes))
        self.channels[name] = int(sizes[1])
        return name

    def constant(self, values: Any, kind: Any = np.float32) -> str:
        name = f"weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(values, kind), name))
        return name

    def normal(self, *sizes: int) -> str:
        """Scaled so that activations keep their size through a deep network."""
        spread = math.sqrt(2 / math.prod(sizes[1:])) if len(sizes) > 1 else 0.1
        return self.constant(self.random.normal(0, spread, sizes))

    def node(self, kind: str, *inputs: str, channels: int = 0, name: str = "", **more: Any) -> str:
        name = name or f"{kind.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name=name, **more))
        self.channels[name] = channels or self.channels.get(inputs[0], 0)
        return name

    def conv(self, x: str, channels: int, size: int, stride: int = 1, pad: int = 0,
             group: int = 1) -> str:
        return self.node("Conv", x, self.normal(channels, self.channels[x] // group, size, size),
                         self.normal(channels), channels=channels, kernel_shape=[size, size],
                         strides=[stride, stride], pads=[pad] * 4, group=group)

    def relu(self, x: str) -> str:
        return self.node("Relu", x)

    def pool(self, x: str, size: int) -> str:
        return self.node("MaxPool", x, kernel_shape=[size, size], strides=[2, 2])

    def normalise(self, x: str) -> str:
        count = self.channels[x]
        scale, variance = (self.constant(self.random.uniform(0.8, 1.2, count)) for _ in range(2))
        return self.node("BatchNormalization", x, scale, self.normal(count), self.normal(count),
                         variance)

    def dense(self, x: str, inputs: int, outputs: int) -> str:
        return self.node("Gemm", x, self.normal(outputs, inputs), self.normal(outputs), transB=1)

    def save(self, path: str, *outputs: str) -> None:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
                   for name in outputs]
        graph = helper.make_graph(self.nodes, "network", self.inputs, results, self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)])
        onnx.save(shape_inference.infer_shapes(model), path)


def lenet(net: Builder) -> str:
    """LeNet-5, with the size of its batch left open."""
    x = net.input("data", ["N", 1, 28, 28])
    x = net.pool(net.relu(net.conv(x, 6, 5, pad=2)), 2)
    x = net.pool(net.relu(net.conv(x, 16, 5)), 2)
    x = net.relu(net.dense(net.node("Flatten", x), 400, 120))
    return net.dense(net.relu(net.dense(x, 120, 84)), 84, 10)


def squeezenet(net: Builder, side: int, thinning: int, classes: int) -> str:
    """SqueezeNet 1.1."""
    x = net.relu(net.conv(net.input("data", [1, 3, side, side]), 64 // thinning, 3, stride=2))
    for stage in ((16, 16), (32, 32), (48, 48, 64, 64)):
        x = net.pool(x, 3)
        for squeezed in stage:
            wide = 4 * squeezed // thinning
            x = net.relu(net.conv(x, squeezed // thinning, 1))
            x = net.node("Concat", net.relu(net.conv(x, wide, 1)),
                         net.relu(net.conv(x, wide, 3, pad=1)), axis=1, channels=2 * wide)
    x = net.relu(net.conv(net.node("Dropout", x), classes, 1))
    return net.node("Flatten", net.node("GlobalAveragePool", x))


def mobilenet(net: Builder, side: int, thinning: int, classes: int) -> str:
    """MobileNet v1."""
    def finish(x: str) -> str:
        return net.node("Clip", net.normalise(x), min=0.0, max=6.0)

    x = finish(net.conv(net.input("data", [1, 3, side, side]), 32 // thinning, 3, stride=2, pad=1))
    for channels, stride in ((64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2),
                             *[(512, 1)] * 5, (1024, 2), (1024, 1)):
        x = finish(net.conv(x, net.channels[x], 3, stride, pad=1, group=net.channels[x]))
        x = finish(net.conv(x, channels // thinning, 1))
    x = net.node("Flatten", net.node("GlobalAveragePool", x))
    return net.dense(x, 1024 // thinning, classes)


NETWORKS: dict[str, Callable[[Builder], str]] = {
    "lenet": lenet,
    "squeezenet": lambda net: squeezenet(net, 67, 4, 20),
    "mobilenet": lambda net: mobilenet(net, 64, 8, 20),
    "squeezenet-full": lambda net: squeezenet(net, 224, 1, 1000),
    "mobilenet-full": lambda net: mobilenet(net, 224, 1, 1000),
}

if __name__ == "__main__":
    builder = Builder()
    builder.save(sys.argv[2], builder.node("Softmax", NETWORKS[sys.argv[1]](builder), name="prob"))
