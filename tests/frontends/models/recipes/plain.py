"""Networks that need no framework to export them."""

import math

import numpy as np
import onnx
import onnx.parser

from .hub import fetch


def with_weights(text, **shapes):
    """Each weight's variance is the inverse of its fan-in, which keeps activations near 1."""
    model = onnx.parser.parse_model(text)
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        fan_in = math.prod(shape[1:]) if len(shape) == 4 else shape[-1]
        values = random.normal(0, fan_in**-0.5, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.checker.check_model(model, full_check=True)
    return model


def with_layers(text, layers):
    """Each shape is that of the weights wN, which have the bias bN, counting from 1."""
    weights = {f"w{number}": shape for number, shape in enumerate(layers, start=1)}
    biases = {f"b{number}": shape[:1] for number, shape in enumerate(layers, start=1)}
    return with_weights(text, **weights, **biases)


def lenet_5(_):
    text = """
        <ir_version: 6, opset_import: ["": 11]>
        lenet (float[1, 1, 32, 32] image) => (float[1, 10] scores) {
            c1 = Conv(image, w1, b1)
            t1 = Tanh(c1)
            p1 = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(t1)
            c2 = Conv(p1, w2, b2)
            t2 = Tanh(c2)
            p2 = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(t2)
            c3 = Conv(p2, w3, b3)
            t3 = Tanh(c3)
            row = Flatten(t3)
            f4 = Gemm<transB = 1>(row, w4, b4)
            t4 = Tanh(f4)
            f5 = Gemm<transB = 1>(t4, w5, b5)
            scores = Softmax(f5)
        }"""
    layers = [(6, 1, 5, 5), (16, 6, 5, 5), (120, 16, 5, 5), (84, 120), (10, 84)]
    return with_layers(text, layers)


def gru_keywords(_):
    text = """
        <ir_version: 8, opset_import: ["": 17]>
        keywords (float[1, 12, 10] features) => (float[1, 12] scores) {
            frames = Transpose<perm = [1, 0, 2]>(features)
            all, last = GRU<hidden_size = 48, linear_before_reset = 1>(frames, w, r, b)
            row = Flatten(last)
            logits = Gemm<transB = 1>(row, classes)
            scores = LogSoftmax(logits)
        }"""
    return with_weights(text, w=(1, 144, 10), r=(1, 144, 48), b=(1, 288), classes=(12, 48))


def alexnet_grouped(_):
    text = """
        <ir_version: 7, opset_import: ["": 13]>
        alexnet (float[1, 3, 227, 227] image) => (float[1, 1000] scores) {
            c1 = Conv<strides = [4, 4]>(image, w1, b1)
            r1 = Relu(c1)
            n1 = LRN<size = 5>(r1)
            p1 = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(n1)
            c2 = Conv<pads = [2, 2, 2, 2], group = 2>(p1, w2, b2)
            r2 = Relu(c2)
            n2 = LRN<size = 5>(r2)
            p2 = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(n2)
            c3 = Conv<pads = [1, 1, 1, 1]>(p2, w3, b3)
            r3 = Relu(c3)
            c4 = Conv<pads = [1, 1, 1, 1], group = 2>(r3, w4, b4)
            r4 = Relu(c4)
            c5 = Conv<pads = [1, 1, 1, 1], group = 2>(r4, w5, b5)
            r5 = Relu(c5)
            p5 = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(r5)
            row = Flatten(p5)
            f6 = Gemm<transB = 1>(row, w6, b6)
            r6 = Relu(f6)
            f7 = Gemm<transB = 1>(r6, w7, b7)
            r7 = Relu(f7)
            f8 = Gemm<transB = 1>(r7, w8, b8)
            scores = Softmax(f8)
        }"""
    layers = [(96, 3, 11, 11), (256, 48, 5, 5), (384, 256, 3, 3), (384, 192, 3, 3), (256, 192, 3, 3),
              (4096, 9216), (4096, 4096), (1000, 4096)]
    return with_layers(text, layers)


def mobilenet_v1(_):
    layers, depth = [(32, 3, 3, 2, 1)], 32
    for width in (64, 128, 128, 256, 256, *[512] * 6, 1024, 1024):
        stride = 2 if width > depth > 32 else 1
        layers += [(depth, 1, 3, stride, depth), (width, depth, 1, 1, 1)]
        depth = width
    body, shapes = "", {"dense": (1000, depth), "bias": (1000,)}
    for n, (filters, channels, size, stride, group) in enumerate(layers):
        body += f"""
            c{n} = Conv<strides = {[stride] * 2}, pads = {[size // 2] * 4}, group = {group}>(r{n}, w{n})
            b{n} = BatchNormalization(c{n}, gain{n}, shift{n}, mean{n}, variance{n})
            r{n + 1} = Clip(b{n}, zero, six)"""
        shapes[f"w{n}"] = (filters, channels, size, size)
        shapes |= {f"{name}{n}": (filters,) for name in ("gain", "shift", "mean", "variance")}
    text = f"""
        <ir_version: 7, opset_import: ["": 13]>
        mobilenet (float[1, 3, 224, 224] image) => (float[1, 1000] scores)
        <float zero = {{0}}, float six = {{6}}> {{
            r0 = Identity(image) {body}
            pooled = GlobalAveragePool(r{len(layers)})
            row = Flatten(pooled)
            scores = Gemm<transB = 1>(row, dense, bias)
        }}"""
    model = with_weights(text, **shapes)
    # The gain makes up for the half of each activation that is clipped away.
    for tensor in model.graph.initializer:
        if centre := {"gain": math.sqrt(2), "variance": 1}.get(tensor.name.rstrip("0123456789")):
            tensor.raw_data = (onnx.numpy_helper.to_array(tensor) + np.float32(centre)).tobytes()
    return model


def all_minilm_l6_v2(network):
    return onnx.load(fetch(network, "onnx/model.onnx") / "onnx/model.onnx")
