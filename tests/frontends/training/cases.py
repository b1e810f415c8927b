"""A small model for each gradient. Its weights are a, b and c, and its only output is y."""

import numpy as np
from onnx import numpy_helper, parser


def case(body, *shapes, opset=21):
    return body, shapes, opset


def ints(name, *values):
    return f"{name} = Constant<value_ints = {list(values)}>() "


def number(name, value):
    """It takes the weights' type, which for the reference is float64."""
    return f"{name}32 = Constant<value_float = {float(value)}>() {name} = CastLike({name}32, a) "


IMAGE = (2, 4, 7, 6)
POSITIVE = number("h", 0.5) + "s = Mul(a, a) p = Add(s, h) "
STATISTICS = "m = Constant<value_floats = [0.1, -0.2, 0.3, 0.0]>() v = Constant<value_floats = [0.5, 1.0, 2.0, 0.7]>() "
UNARY = "Abs Cos Elu<alpha=0.7> Erf Exp Gelu HardSigmoid<alpha=0.4> LeakyRelu<alpha=0.2> Mish Neg Relu Sigmoid Sin Softplus Tanh Dropout Cast<to=1>"

CASES = {
    **{name.partition("<")[0]: case(f"y = {name}(a)", (3, 7)) for name in UNARY.split()},
    **{name: case(POSITIVE + f"y = {name}(p)", (3, 7)) for name in ("Log", "Sqrt", "Reciprocal")},
    **{name: case(f"y = {name}(a, b)", (2, 3, 4), (3, 1)) for name in ("Add", "Sub", "Mul", "Max", "Min", "PRelu")},
    **{name: case(f"y = {name}(a, b, c)", (2, 3), (3,), (2, 1)) for name in ("Sum", "Mean")},
    "Gelu by tanh": case('y = Gelu<approximate = "tanh">(a)', (3, 7)),
    "HardSwish": case(number("k", 3) + "t = Mul(a, k) y = HardSwish(t)", (3, 7)),
    "Swish": case("y = Swish<alpha = 1.5>(a)", (3, 7), opset=24),
    "Div": case(POSITIVE + "y = Div(b, p)", (3, 1), (2, 3, 4)),
    "Pow": case("k = Constant<value_int = 3>() y = Pow(a, k)", (3, 7)),
    "Clip": case(number("l", -0.5) + number("u", 0.7) + "y = Clip(a, l, u)", (3, 7)),
    "Clip from above": case(number("u", 0.7) + 'y = Clip(a, "", u)', (3, 7)),
    "Clip by attributes": case("y = Clip<min = -0.5>(a)", (3, 7), opset=9),
    "Where": case("g = Greater(a, b) t = Sin(a) y = Where(g, t, b)", (3, 7), (7,)),
    "a value that is used twice": case("t = Tanh(a) u = Mul(t, t) y = Add(u, t)", (3, 7)),
    "Reshape": case(ints("s", 4, -1) + ints("k", 0) + "r = Reshape(a, s) u = Unsqueeze(r, k) q = Squeeze(u, k) y = Flatten(q)", (2, 3, 4)),
    "Transpose": case("t = Transpose<perm = [1, 2, 0]>(a) y = Transpose(t)", (2, 3, 4)),
    "Expand": case(ints("s", 2, 3, 4) + "y = Expand(a, s)", (3, 1)),
    "Tile": case(ints("s", 2, 3) + "y = Tile(a, s)", (3, 2)),
    "Concat": case("y = Concat<axis = -2>(a, b, a)", (2, 3, 4), (2, 1, 4)),
    "Split": case(ints("s", 1, 3, 2) + "p, q, r = Split<axis = 1>(a, s) y = Mul(p, r)", (2, 6)),
    "Slice": case(ints("s", 1, -2) + ints("e", 3, -9) + ints("k", 0, -1) + ints("t", 1, -2) + "y = Slice(a, s, e, k, t)", (4, 2, 7)),
    "Slice by attributes": case("y = Slice<starts = [1], ends = [99], axes = [1]>(a)", (2, 5), opset=9),
    "Gather": case("i = Constant<value = int64[2, 2] {0, -1, 3, 4}>() y = Gather<axis = 1>(a, i)", (2, 5, 3)),
    "Gather of one": case("i = Constant<value_int = 1>() y = Gather(a, i)", (3, 4)),
    "Gather at a computed index": case("i = ArgMax<axis = 1>(a) y = Gather(a, i)", (4, 4)),
    "Pad": case(ints("p", 1, 2, 0, 3) + number("v", 2) + "y = Pad(a, p, v)", (3, 5)),
    "Pad by reflection": case(ints("p", 0, 2, 1, 3) + 'y = Pad<mode = "reflect">(a, p)', (3, 5)),
    "DepthToSpace": case("y = DepthToSpace<blocksize = 2>(a)", (1, 8, 2, 3)),
    "DepthToSpace by rows": case('y = DepthToSpace<blocksize = 2, mode = "CRD">(a)', (1, 8, 2, 3)),
    "Resize": case(ints("s", 1, 2, 7, 3) + 'y = Resize<mode = "linear">(a, "", "", s)', (1, 2, 3, 4)),
    "Upsample": case("s = Constant<value = float[4] {1, 1, 2, 2}>() y = Upsample(a, s)", (1, 2, 3, 4), opset=9),
    **{name: case(ints("k", 0, -1) + f"y = {name}<keepdims = 0>(a, k)", (2, 3, 4)) for name in ("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2")},
    "ReduceMean by attributes": case("y = ReduceMean<axes = [1]>(a)", (2, 3, 4), opset=13),
    "ReduceSum of all": case("y = ReduceSum(a)", (2, 3)),
    **{name: case(f"y = {name}(a)", (2, 3, 4, 2)) for name in ("GlobalAveragePool", "GlobalMaxPool")},
    **{name: case(f"y = {name}<axis = 1>(a)", (2, 3, 4)) for name in ("Softmax", "LogSoftmax")},
    "LayerNormalization": case("y = LayerNormalization<axis = 1, epsilon = 0.1>(a, b, c)", (2, 3, 4), (3, 4), (3, 4)),
    "RMSNormalization": case("y = RMSNormalization(a, b)", (2, 3, 4), (4,), opset=23),
    "InstanceNormalization": case("y = InstanceNormalization(a, b, c)", IMAGE, (4,), (4,)),
    "GroupNormalization": case("y = GroupNormalization<num_groups = 2, stash_type = 11>(a, b, c)", IMAGE, (4,), (4,)),
    "BatchNormalization": case(STATISTICS + "y = BatchNormalization(a, b, c, m, v)", IMAGE, (4,), (4,)),
    "MatMul": case("y = MatMul(a, b)", (2, 3, 4), (4, 5)),
    "MatMul of batches": case("y = MatMul(a, b)", (2, 1, 3, 4), (3, 4, 5)),
    "MatMul of vectors": case("t = MatMul(a, b) y = MatMul(t, c)", (3,), (2, 3, 4), (4,)),
    "Gemm": case("y = Gemm<transB = 1, alpha = 0.5, beta = 2.0>(a, b, c)", (3, 4), (5, 4), (5,)),
    "Gemm, transposed": case("y = Gemm<transA = 1>(a, b)", (4, 3), (4, 5)),
    "Conv": case("y = Conv<pads = [1, 0, 2, 1]>(a, b, c)", IMAGE, (3, 4, 3, 2), (3,)),
    "Conv with strides": case("y = Conv<strides = [2, 3], pads = [1, 0, 1, 0], group = 2>(a, b)", IMAGE, (6, 2, 3, 2)),
    "Conv with dilations": case("y = Conv<dilations = [2, 1], group = 4>(a, b)", IMAGE, (8, 1, 3, 3)),
    "Conv of a line": case('y = Conv<auto_pad = "SAME_UPPER", strides = [2]>(a, b)', (2, 3, 8), (2, 3, 3)),
    "Conv with wide pads": case("y = Conv<pads = [2, 2, 2, 2]>(a, b)", IMAGE, (2, 4, 1, 1)),
    "ConvTranspose": case("y = ConvTranspose<strides = [2, 2], pads = [1, 0, 1, 0], output_padding = [1, 0]>(a, b, c)", (2, 4, 3, 4), (4, 3, 3, 2), (3,)),
    "MaxPool": case("y = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(a)", IMAGE),
    "MaxPool, rounded up": case("y = MaxPool<kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1>(a)", IMAGE),
    "AveragePool": case("y = AveragePool<kernel_shape = [3, 2], pads = [1, 1, 1, 0]>(a)", IMAGE),
    "AveragePool with its pads": case("y = AveragePool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1], count_include_pad = 1>(a)", IMAGE),
}


def model_of(body, shapes, opset=21, inputs="", outputs="float[] y", scale=1):
    """Gives the model and its weights."""
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{ {body} }}')
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, scale, shape).astype(np.float32) for name, shape in zip("abcdefgh", shapes)}
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in weights.items())
    return model, weights
