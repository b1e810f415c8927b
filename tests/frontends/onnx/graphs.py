"""Small graphs that the node tests lack, each with a NumPy formula or checked by ONNX Runtime.

Usage: graphs.py GPU [NAME]...
"""

import sys

import harness
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser

random = np.random.default_rng(5)
CASES = {}


def values(*shape, dtype="f4"):
    return random.uniform(-1, 1, shape).astype(dtype)


def whole(low, high, *shape, dtype="i8"):
    return random.integers(low, high, shape).astype(dtype)


def case(name, text, inputs, constants=None, opset=17, formula=None, tolerance=1e-4, options=()):
    """The tolerance is a share of the largest value. Integers must be equal."""
    model = parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> graph {text}'
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(array), key) for key, array in (constants or {}).items()
    )
    CASES[name] = model, inputs, formula, tolerance, options


def windows(x, size, before, after, fill=0):
    padded = np.pad(x, [(0, 0), (0, 0), (before, after), (before, after)], constant_values=fill)
    return np.lib.stride_tricks.sliding_window_view(padded, (size, size), (2, 3))


IMAGE, FILTERS = {"x": values(1, 3, 6, 6)}, values(5, 3, 3, 3)
ON_IMAGE = "(float[1,3,6,6] x) => (float[] y)"

# Exporters and old opsets spell ordinary layers in ways that are easy to misread.
case(
    "same-lower",
    ON_IMAGE + '{ y = Conv<auto_pad="SAME_LOWER", strides=[2,2]>(x, w) }',
    IMAGE,
    {"w": FILTERS},
    formula=lambda x: [
        np.einsum("nchwij,ocij->nohw", windows(x, 3, 1, 0)[:, :, ::2, ::2], FILTERS)
    ],
)
case(
    "pool-padding",
    """(float[1,3,6,6] x) => (float[] with, float[] without, float[] most) {
    with = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1], count_include_pad=1>(x)
    without = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(x)
    most = MaxPool<kernel_shape=[2,2], auto_pad="SAME_LOWER">(x) }""",
    IMAGE,
    formula=lambda x: [
        windows(x, 3, 1, 1).mean((4, 5)),
        np.nanmean(windows(x, 3, 1, 1, np.nan), (4, 5)),
        windows(x, 2, 1, 0, -np.inf).max((4, 5)),
    ],
)
case(
    "softmax-11",
    ON_IMAGE + "{ y = Softmax<axis=2>(x) }",
    IMAGE,
    opset=11,
    formula=lambda x: [np.exp(x) / np.exp(x).sum((2, 3), keepdims=True)],
)
case(
    "opset-7",
    ON_IMAGE
    + """{
    a = Pad<pads=[0,0,1,0,0,0,0,1], value=0.5>(x)
    b = Upsample<scales=[1.0,1.0,2.0,1.5], mode="linear">(a)
    c = Slice<starts=[1], ends=[-2], axes=[2]>(b)
    d = Clip<min=-0.5, max=0.7>(c)
    e = BatchNormalization(d, s, s, s, v)
    f, g = TopK<k=3>(e)
    h = ReduceMean<axes=[-1], keepdims=0>(f)
    i = Unsqueeze<axes=[0]>(h)
    y = Dropout<ratio=0.3>(i) }""",
    IMAGE,
    {"s": values(3), "v": values(3) + 2},
    opset=7,
)
case(
    "resize-10",
    ON_IMAGE + "{ a = Resize(x, up) y = Resize(a, down) }",
    IMAGE,
    {"up": np.float32([1, 1, 2.5, 3]), "down": np.float32([1, 1, 0.6, 0.4])},
    opset=10,
)
case(
    "transposed",
    ON_IMAGE
    + """{
    a = ConvTranspose<strides=[2,2]>(x, w, b)
    y = ConvTranspose<strides=[2,3], group=2, pads=[1,0,0,1], output_padding=[1,1]>(a, v) }""",
    IMAGE,
    {"w": values(3, 4, 2, 2), "b": values(4), "v": values(4, 3, 3, 4)},
)
case(
    "folding",
    ON_IMAGE
    + """{
    shape = Shape(x)
    rest = Gather(shape, two)
    wanted = Concat<axis=0>(rest, open)
    flat = Reshape(x, wanted)
    places = NonZero(mask)
    y = Gather<axis=1>(flat, places) }""",
    IMAGE,
    {"two": [2], "open": [-1], "mask": values(18) > 0},
)
case(
    "prime-sizes",
    "(float[1,70001] x, float[67,131] m) => (float[] y, float[] z, float[] total)"
    "{ y = Relu(x) z = MatMul(m, w) total = ReduceL1(x) }",
    {"x": values(1, 70001), "m": values(67, 131)},
    {"w": values(131, 97)},
)
case(
    "many-parts",
    "(float[2,3] x) => (float[] y, float[] z) {"
    + "".join(f"p{n} = MatMul(x, w{n})\n" for n in range(12))
    + f"""
    y = Concat<axis=1>({", ".join(f"p{n}" for n in range(12))})
    z = Sum(y, {", ".join(f"b{n}" for n in range(12))}) }}""",
    {"x": values(2, 3)},
    {f"w{n}": values(3, n + 1) for n in range(12)} | {f"b{n}": values(78) for n in range(12)},
)

case(
    "tiled-sum",
    ON_IMAGE + "{ a = Tile(x, times) y = GlobalAveragePool(a) }",
    IMAGE,
    {"times": [1, 1, 1, 2]},
    formula=lambda x: [x.mean((2, 3), keepdims=True)],
)

# A GPU's own division and comparisons differ from a CPU's.
case(
    "exact-quotients",
    "(float[300] x, float[300] d) => (float[] y, float[] r, float[] z)"
    "{ q = Div(x, d) y = Floor(q) r = Mod<fmod=1>(x, d) c = Div(x, k) z = Floor(c) }",
    {"x": np.arange(1, 301, dtype="f4") * 41, "d": np.arange(1, 301, dtype="f4")},
    {"k": np.float32(41)},
    tolerance=0,
)
case(
    "not-a-number",
    "(float[5] x) => (bool[] nan, bool[] infinite, bool[] low, float[] y)"
    "{ nan = IsNaN(x) infinite = IsInf(x) low = LessOrEqual(x, k) y = Where(nan, k, x) }",
    {"x": np.float32([np.nan, np.inf, -np.inf, 0.5, -2])},
    {"k": np.float32(0.5)},
)
case(
    "small-values",
    "(float[64] x) => (float[] y, float[] z) { y = Tanh(x) z = Softsign(x) }",
    {"x": values(64) * np.float32(1e-6)},
)

case(
    "mask",
    "(float[4,8] x, float[4,8] m) => (float[] y, float[] l) { a = Mul(m, k) b = Sub(a, k) s = Add(x, b) y = Softmax(s)"
    " rest = Sub(one, m) safe = Add(rest, tiny) l = Log(safe) }",
    {"x": values(4, 8), "m": np.float32(values(4, 8) > 0)},
    {"k": np.float32(1e9), "one": np.float32(1), "tiny": np.float32(1e-9)},
)
case(
    "large-values",
    "(float[64] x) => (float[] s, float[] c, float[] h, float[] a, float[] r) { s = Sin(x) c = Cos(x)"
    " huge = Mul(x, k) h = HardSwish(huge) a = Asinh(huge) r = Mod<fmod=1>(x, turn) }",
    {"x": values(64) * np.float32(1e5)},
    {"k": np.float32(1e18), "turn": np.float32(6.283)},
)
case(
    "wrapping",
    "(int32[3] x) => (bool[] y) { a = Add(x, k) y = Less(a, zero) }",
    {"x": np.int32([2**31 - 1, 0, -8])},
    {"k": np.int32(7), "zero": np.int32(0)},
)
case(
    "einsum",
    '(float[2,3,4] x) => (float[] y, float[] z) { d = Dropout(w) y = Einsum<equation="bij,bjk->bik">(x, d)'
    ' z = Einsum<equation="...ij,...jk">(x, w) }',
    {"x": values(2, 3, 4)},
    {"w": values(1, 4, 5)},
)

# Element types.
case(
    "int64",
    "(int64[7] x) => (int64[] y, int64[] q, bool[] big, float[] f)"
    "{ p = Mul(x, k) y = Sub(p, x) q = Div(x, k) big = Greater(x, k) f = Cast<to=1>(x) }",
    {"x": whole(-(2**45), 2**45, 7)},
    {"k": np.int64(-77777)},
)
case(
    "uint64",
    "(uint64[64] x, uint64[64] n) => (uint64[] l, uint64[] r, uint64[] m, int64[] w)"
    '{ l = BitShift<direction="LEFT">(x, n) r = BitShift<direction="RIGHT">(x, n) m = Mod(x, k)'
    "f = Cast<to=1>(n) e = Mul(f, huge) w = Cast<to=7>(e) }",
    {"x": whole(-(2**63), 2**63, 64, dtype="u8"), "n": np.arange(64, dtype="u8")},
    {"k": np.uint64(2**63 + 5), "huge": np.float32(-(2**30) - 2**14)},
)
case(
    "bytes",
    "(uint8[3,5] x, int8[5] s, bool[3,1] b) => (uint8[] y, int8[] z, int16[] w, bool[] c)"
    "{ y = Add(x, x) z = Neg(s) v = Cast<to=5>(s) w = Mul(v, v) e = Less(s, z) c = Xor(b, e) }",
    {
        "x": whole(0, 256, 3, 5, dtype="u1"),
        "s": whole(-128, 128, 5, dtype="i1"),
        "b": values(3, 1) > 0,
    },
)
case(
    "float16",
    "(float16[1,3,6,6] x) => (float16[] y) { a = Conv(x, w) y = Sigmoid(a) }",
    {"x": values(1, 3, 6, 6, dtype="f2")},
    {"w": FILTERS.astype("f2")},
    tolerance=2e-3,
)
case(
    "embedding",
    "(int64[2,5] ids) => (float[] y, int64[] best)"
    "{ y = Gather(table, ids) best = ArgMax<axis=-1>(y) }",
    {"ids": whole(-40000, 40000, 2, 5)},
    {"table": values(40000, 6)},
    tolerance=0,
)
case(
    "scalar",
    "(float x) => (float y, int64[] rank) { y = Exp(x) s = Shape(k) rank = Identity(s) }",
    {"x": values()},
    {"k": values(2, 3)},
)
case(
    "slice-assignment",
    "(float[4,3] x, float[2,3] u) => (float[] y) { y = ScatterND(x, at, u) }",
    {"x": values(4, 3), "u": values(2, 3)},
    {"at": [[3], [-4]]},
    tolerance=0,
)

# Integer products match a CPU's to the bit.
QUANTIZED = {
    "xs": np.float32(0.008),
    "xz": np.uint8(120),
    "ws": values(5) / 200 + np.float32(0.01),
    "wz": np.zeros(5, "i1"),
    "w": whole(-127, 128, 5, 3, 3, 3, dtype="i1"),
    "b": whole(-999, 999, 5, dtype="i4"),
    "ys": np.float32(0.03),
    "yz": np.uint8(0),
    "m": whole(-127, 128, 80, 7, dtype="i1"),
    "ms": np.float32(0.002),
    "mz": np.int8(0),
}
case(
    "qdq",
    """(float[1,3,6,6] x) => (uint8[] y) {
    q = QuantizeLinear(x, xs, xz)  real = DequantizeLinear(q, xs, xz)
    weights = DequantizeLinear<axis=0>(w, ws, wz)  bias = DequantizeLinear<axis=0>(b, bs)
    sums = Conv(real, weights, bias)  positive = Relu(sums)
    r = QuantizeLinear(positive, ys, yz)  flat = Flatten(r)  features = DequantizeLinear(flat, ys, yz)
    dense = DequantizeLinear(m, ms, mz)  scores = Gemm(features, dense)
    y = QuantizeLinear(scores, ys, xz) }""",
    IMAGE,
    QUANTIZED | {"bs": QUANTIZED["xs"] * QUANTIZED["ws"]},
    options=["--steps=0"],
)
case(
    "qlinear",
    """(uint8[1,3,6,6] x) => (uint8[] y) {
    a = QLinearConv<pads=[1,1,1,1]>(x, xs, xz, w, ws, wz, ys, xz, b)
    s = com.microsoft.QLinearAdd(a, ys, xz, a, xs, yz, ys, xz)
    y = com.microsoft.QLinearGlobalAveragePool<channels_last=0>(s, ys, xz, ys, xz) }""",
    {"x": whole(0, 256, 1, 3, 6, 6, dtype="u1")},
    QUANTIZED,
)

case(
    "qdq-vector",
    """(float[4,5] x) => (float[] y) { q = QuantizeLinear(x, xs, xz) d = DequantizeLinear(q, xs, xz)
    v = DequantizeLinear<axis=0>(row, ws, wz) p = MatMul(d, v) r = QuantizeLinear(p, ys, xz)
    y = DequantizeLinear(r, ys, xz) }""",
    {"x": values(4, 5)},
    QUANTIZED | {"row": whole(-99, 99, 5, dtype="i1")},
    options=["--steps=0"],
)
case(
    "dynamic-lstm",
    """(float[3,1,4] x) => (float[1,1,8] last) {
    all, last = com.microsoft.DynamicQuantizeLSTM<hidden_size=8>(x, w, r, , , , , , s, z, s, rz) }""",
    {"x": values(3, 1, 4)},
    {
        "w": whole(-127, 128, 1, 4, 32, dtype="i1"),
        "r": whole(-127, 128, 1, 8, 32, dtype="i1"),
        "s": np.float32([0.004]),
        "z": np.int8([0]),
        "rz": np.int8([0]),
    },
    tolerance=0.02,
)

# One in some thousands of these would round the other way if the GPU fused the normalisation.
case(
    "qdq-normalised",
    """(uint8[1,2048,256] x) => (uint8[] y) { d = DequantizeLinear(x, xs, xz)
    n = BatchNormalization(d, scale, bias, bias, variance) y = QuantizeLinear(n, fine, xz) }""",
    {"x": np.tile(np.arange(256, dtype="u1"), (1, 2048, 1))},
    QUANTIZED
    | {
        "scale": values(2048),
        "bias": values(2048),
        "variance": values(2048) + 2,
        "fine": np.float32(0.004),
    },
    options=["--steps=0"],
)

# Recurrent layers, wider than a workgroup and with sequences of several lengths.
for operator, gates, rest in (
    ("RNN", 1, '<activations=["Relu","LeakyRelu"], activation_alpha=[0.2],'),
    ("GRU", 3, "<linear_before_reset=1,"),
    ("GRU", 3, "<clip=0.9,"),
    ("LSTM", 4, "<"),
):
    case(
        f"{operator}{rest.partition('=')[0].replace('<', '-').rstrip('-')}".lower(),
        "(float[5,3,4] x, float[2,3,70] h) => (float[] y, float[] last) { y, last = "
        f'{operator}{rest} hidden_size=70, direction="bidirectional">'
        f"(x, w, r, b, lengths, h{', h, p' * (gates == 4)}) }}",
        {"x": values(5, 3, 4), "h": values(2, 3, 70)},
        {
            "w": values(2, gates * 70, 4),
            "r": values(2, gates * 70, 70) / 8,
            "p": values(2, 210),
            "b": values(2, gates * 140),
            "lengths": np.int32([5, 1, 3]),
        },
    )

# A detector's tail: the kept boxes are gathered from a list that is padded.
CORNERS = values(1, 150, 2)
case(
    "detections",
    """(float[1,150,4] boxes, float[1,3,150] scores) => (float[] kept, int64[] label) {
    chosen = NonMaxSuppression(boxes, scores, most, overlap, least)
    box = Gather<axis=1>(chosen, two)  first = Slice(chosen, start, end)
    label = Gather<axis=1>(first, one)
    all = Squeeze(boxes)  found = Gather(all, box)  kept = Mul(found, overlap) }""",
    {"boxes": np.concatenate([CORNERS, CORNERS + 0.5], 2), "scores": values(1, 3, 150)},
    {
        "most": [2**62],
        "overlap": np.float32([0.3]),
        "least": np.float32([0.1]),
        "start": [0],
        "end": [9],
        "one": 1,
        "two": 2,
    },
)
case(
    "top",
    "(float[3,500,2] x) => (float[] y, int64[] at) { y, at = TopK<axis=1, largest=0>(x, k) }",
    {"x": values(3, 500, 2).round(1)},
    {"k": [70]},
    tolerance=0,
)

# Control flow and sequences are unrolled.
for sign in (1, -1):
    case(
        f"branch{sign:+}",
        """(float[4] x) => (float[] y) {
        total = ReduceSum<keepdims=0>(x)  is_up = Greater(total, zero)
        y = If(is_up) <then_branch = up () => (float[4] a) { a = Exp(x) },
                       else_branch = down () => (float[4] b) { b = Neg(x) }> }""",
        {"x": np.abs(values(4)) * sign},
        {"zero": np.float32(0)},
    )
case(
    "loop",
    """(float[2,3] x) => (float[] y, float[] all) {
    y, all = Loop(rounds, , x) <body = step (int64 i, bool go, float[2,3] old)
        => (bool on, float[2,3] new, float[2,3] seen) {
        on = Identity(go)  product = MatMul(old, w)  new = Tanh(product)  seen = Identity(old) }> }""",
    {"x": values(2, 3)},
    {"rounds": 4, "w": values(3, 3)},
)
case(
    "sequence",
    """(float[5,2] x) => (float[] y) {
    parts = SplitToSequence(x, size)  last = SequenceAt(parts, end)  doubled = Add(last, last)
    more = SequenceInsert(parts, doubled, size)  y = ConcatFromSequence<axis=0>(more) }""",
    {"x": values(5, 2)},
    {"size": 2, "end": -1},
)


def by_onnx_runtime(model, inputs):
    untyped = onnx.ModelProto.FromString(model.SerializeToString())
    for output in untyped.graph.output:
        output.type.tensor_type.ClearField("shape")
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(untyped.SerializeToString(), options).run(None, inputs)


def problem_with(gpu, model, inputs, formula, tolerance, options):
    try:
        harness.record(gpu, model, *options)
    except harness.Refused as refusal:
        return str(refusal)
    actual = harness.replay(inputs)
    expected = formula(**inputs) if formula else by_onnx_runtime(model, inputs)
    for output, wanted in zip(model.graph.output, expected, strict=True):
        allowed = tolerance * np.abs(wanted[np.isfinite(wanted)].astype("f8")).max()
        if problem := harness.difference(wanted, actual[output.name], 0, allowed):
            return f"{output.name}: {problem}"
    return None


def main(gpu, *names):
    harness.warm_up()
    problems = []
    for name in names or CASES:
        problems.append(problem_with(gpu, *CASES[name]))
        print(f"{name}: {problems[-1] or 'right'}", flush=True)
    return any(problems)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
