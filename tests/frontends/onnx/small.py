#!/usr/bin/python3
"""Writes the named small models as NAME.onnx, and each constant as a .npy file."""

import sys

import numpy as np
import onnx
from onnx import numpy_helper, parser

random = np.random.default_rng(3)

# The graph, its constants' shapes, and its nodes' names.
MODELS = {
    "classifier": (
        """(float[N,3,12,16] data) => (float[N,10] prob) {
        a = Conv<pads=[1,1,1,1], strides=[2,2]>(data, filters)  b = Relu(a)  c = Flatten(b)
        d = MatMul(c, dense)  prob = Softmax(d) }""",
        {"filters": (4, 3, 3, 3), "dense": (192, 10)},
        ["stem/conv", "stem/relu", "flatten", 'head <&> "dense"', "softmax"],
    ),
    "wave": (
        "(float[1,8] signal) => (float[1,8] height) { height = Mul(signal, gain) }",
        {"gain": (8,)},
        ["amplify"],
    ),
    # In float32, the sine of such a number depends on how the product before it was rounded.
    "chaotic": (
        """(float[64] x) => (float[64] y) {
        huge = Constant<value_float=1e9>()  a = Exp(x)  b = Mul(a, huge)  c = Sin(b)  y = Relu(c) }""",
        {},
        ["huge", "grow", "scale", "sine", "last"],
    ),
    # The same, but only for inputs far beyond the seeded ones.
    "sine": (
        "(float[64] x) => (float[64] y) { a = Mul(x, x)  y = Sin(a) }",
        {},
        ["square", "sine"],
    ),
    "ties": (
        """(float[4096] x) => (int64[4096] y) {
        a = Exp(x)  b = Log(a)  c = Unsqueeze(b, last)  d = Unsqueeze(x, last)
        e = Concat<axis=1>(c, d)  y = ArgMax<axis=1, keepdims=0>(e) }""",
        {"last": [1]},
        ["", "", "", "", "", "choose"],
    ),
    "refused": (
        """(float[4,4] x, int64[2] size) => (float[] y) {
        a = NonZero(x)  b = RandomNormalLike(x)  c = Relu(b)  d = custom.Magic(c)  e = Abs(x)
        f = Reshape(x, size)  g = Cast<to=8>(x)  h = MatMul(x, odd)  i = Unique(d)  y = Relu(f) }""",
        {"odd": (3, 3)},
        [
            "bad-shape",
            "bad-random",
            "",
            "bad-custom",
            "",
            "bad-size",
            "bad-string",
            "bad-product",
            "bad-later",
        ],
    ),
    "reshape": ("(float[4,4] x, int64[2] size) => (float[] y) { y = Reshape(x, size) }", {}, []),
    "padding": (
        """(float[1,5,4] boxes, float[1,1,5] scores) => (int64[] y) {
        kept = NonMaxSuppression(boxes, scores, most)  y = ReduceMax(kept) }""",
        {"most": [3]},
        ["", "bad-maximum"],
    ),
    "escape": ("(float[4] x) => (float[4] y) { y = Unique(x) }", {}, ["a\x1b[2J"]),
    "cycle": ("(float[4] x) => (float[4] y) { a = Add(x, y)  y = Relu(a) }", {}, []),
    "unsorted": ("(float[4] x) => (float[4] y) { y = Neg(a)  a = Relu(x) }", {}, []),
    "early": (
        """(float[1] x) => (float[1] y) { y = Loop(rounds, , x) <body = b (int64 i, bool go,
        float[1] old) => (bool on, float[1] new) { new = Add(old, old)  on = Less(new, old) }> }""",
        {"rounds": [3]},
        [],
    ),
    "undefined": ("(float[4] x) => (float[4] y) { a = Exp(x)  b = Neg(a)  y = Sqrt(b) }", {}, []),
    "masked": (
        "(float[N,3,4,4] image, float[N,1,4,4] mask) => (float[] y) { y = Mul(image, mask) }",
        {},
        [],
    ),
    "endless": (
        """(float[4] x) => (float[4] y) { y = Loop(, , x) <body = b (int64 i, bool go,
        float[4] old) => (bool go, float[4] old) {}> }""",
        {},
        [],
    ),
}

for name in sys.argv[1:]:
    text, constants, names = MODELS[name]
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["": 14, "custom": 1]> graph {text}')
    for node, node_name in zip(model.graph.node, names):
        node.name = node_name
    for key, given in constants.items():
        values = (
            np.array(given)
            if isinstance(given, list)
            else random.normal(0, 0.3, given).astype("f4")
        )
        model.graph.initializer.append(numpy_helper.from_array(values, key))
        np.save(f"{key}.npy", values)
    onnx.save(model, f"{name}.onnx")
