"""Convolutions and products on awkward sizes, and what --fp16 and --tune do. Usage: kernels.py GPU"""

import json
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np
import onnxruntime
from onnx import numpy_helper, parser
from onnx.reference import ReferenceEvaluator

# The input's shape, the weights', the node, and the jobs that it needs.
CASES = {
    "uneven tiles": ((1, 37, 7, 7), (53, 37, 1, 1), "Conv", 1),
    "padded copy": ((1, 5, 27, 21), (22, 5, 5, 3), "Conv<pads = [2, 0, 1, 1], strides = [1, 2]>", 2),
    "unfolded": ((2, 4, 49, 31), (50, 2, 2, 3), "Conv<pads = [1, 0, 1, 2], strides = [3, 2], group = 2>", 2),
    "rows unfolded": ((1, 3, 131, 126), (25, 3, 5, 5), "Conv<pads = [2, 1, 0, 2], strides = [2, 2], dilations = [2, 1]>", 2),
    "Winograd": ((2, 66, 7, 6), (68, 33, 3, 3), "Conv<pads = [1, 2, 1, 0], group = 2>", 3),
    "depthwise": ((1, 19, 23, 17), (19, 1, 3, 3), "Conv<pads = [1, 1, 1, 1], group = 19>", 1),
    "shared sums": ((1, 1536), (20, 1536), "Gemm<transB = 1>", 1),
    "odd shared memory": ((1, 208, 1, 1), (26, 208, 1, 1), "Conv", 1),
    "product": ((3, 29, 40), (40, 47), "MatMul", 1),
    "transposed copy": ((3, 7, 10), (10, 131), "MatMul", 2),
}
RANDOM = np.random.default_rng(0)


def model_of(shape, weights, node, scale=1):
    text = f"g (float{list(shape)} x) => (float[] y) {{ y = {node}(x, w) }}"
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> {text}')
    model.graph.output[0].type.tensor_type.ClearField("shape")
    values = RANDOM.normal(0, scale, weights).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(values, "w"))
    return model


def check(gpu, model, shape, tolerance, *options):
    """Gives the statistics of a replay."""
    harness.record(gpu, model, *options)
    x = RANDOM.normal(0, 1, shape).astype(np.float32)
    # A NaN must reach exactly the results that depend on it.
    x.flat[x.size // 3] = np.nan if x.ndim == 4 and x.shape[-1] > 1 else 0
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})
    largest = np.nanmax(np.abs(expected))
    np.testing.assert_allclose(harness.replay({"x": x})["y"], expected, 0, tolerance * largest)
    x.tofile("x.bin")
    return json.loads(subprocess.check_output(["grrun", "x.gr", "-i", "x=x.bin", "--stats", "--profile"]))


def check_graph(gpu, text, constants, inputs, tolerance):
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> g {text}')
    model.graph.output[0].type.tensor_type.ClearField("shape")
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in constants.items())
    harness.record(gpu, model)
    (expected,) = ReferenceEvaluator(model).run(None, inputs)
    np.testing.assert_allclose(harness.replay(inputs)["y"], expected, 0, tolerance * np.abs(expected).max())


def normal(*shape):
    return RANDOM.normal(0, 1, shape).astype(np.float32)


def check_layouts(gpu):
    """Small odd images get their channels last, and attention's keys are copied."""
    check_graph(gpu, """(float[2, 6, 7, 5] x) => (float[] y) { a = Conv(x, w)
        b = Conv<pads = [2, 2, 2, 2], group = 8>(a, d)  c = Add(a, b)  e = Concat<axis = 1>(c, a)
        y = MaxPool<kernel_shape = [2, 2]>(e) }""",
        {"w": normal(8, 6, 1, 1), "d": normal(8, 1, 5, 5)}, {"x": normal(2, 6, 7, 5)}, 1e-5)
    check_graph(gpu, """(float[2, 49, 8] q, float[2, 51, 8] k, float[51] m) => (float[] y) {
        t = Transpose<perm = [0, 2, 1]>(k)  s = MatMul(q, t)  y = Add(s, m) }""",
        {}, {"q": normal(2, 49, 8), "k": normal(2, 51, 8), "m": normal(51)}, 1e-5)


def check_exact_sums(gpu):
    """The first length is the longest whose sums fit in a float, and the second does not."""
    for length in 518, 519:
        weights = np.full((length, 8), 127, np.int8)
        weights[:, 4:] = RANDOM.integers(-127, 128, (length, 4))
        x = np.uint8([[255] * length, RANDOM.integers(0, 256, length)])
        text = f"(uint8[2, {length}] x) => (int32[] y) {{ y = MatMulInteger(x, w) }}"
        check_graph(gpu, text, {"w": weights}, {"x": x}, 0)


def check_long_search(gpu):
    """Threads share the search for a language model's next token, and a tie goes to the first."""
    x = normal(2, 4096)
    x[0, [70, 3000]] = 9
    text = "(float[2, 4096] x) => (int64[] y) { y = ArgMax<axis = 1>(x) }"
    check_graph(gpu, text, {}, {"x": x}, 0)
    assert " groups of 1x1x1" not in subprocess.check_output(["grdump", "--jobs", "x.gr"], text=True)


def check_recurrence(gpu):
    """Several threads share a small layer's unit, and a thread has several of a large one's."""
    for size in 24, 261:
        text = f"(float[3, 2, 5] x) => (float[] y) {{ y = GRU<hidden_size = {size}>(x, w, r) }}"
        constants = {"w": normal(1, 3 * size, 5), "r": normal(1, 3 * size, size) / size}
        check_graph(gpu, text, constants, {"x": normal(3, 2, 5)}, 1e-5)


def check_halves(gpu):
    case = (64, 256), (256, 512), "MatMul"
    whole = check(gpu, model_of(*case), case[0], 1e-5)["gpu_bytes"]
    saved = whole - check(gpu, model_of(*case), case[0], 2e-3, "--fp16")["gpu_bytes"]
    # The code that widens the weights may take one more page.
    assert 0 <= 256 * 512 * 2 - saved <= 4096, saved
    for scale in 1e5, 1e-7:
        assert check(gpu, model_of(*case, scale), case[0], 1e-5, "--fp16")["gpu_bytes"] == whole


def check_tuning(gpu):
    shape = 1, 8, 20, 20
    model, cache = model_of(shape, (12, 8, 1, 1), "Conv"), Path("cache/gpureplay/tuning")
    plain = check(gpu, model, shape, 1e-5)["layers"][0]["work_ns"]
    assert not cache.exists()
    assert check(gpu, model, shape, 1e-5, "--tune")["layers"][0]["work_ns"] <= plain
    tuned, (kept,) = Path("x.gr").read_bytes(), cache.iterdir()
    written = kept.stat().st_mtime_ns
    for damage in None, "junk", "99999\n":
        if damage:
            kept.write_text(damage)
        harness.record(gpu, model, "--tune")
        assert Path("x.gr").read_bytes() == tuned
        assert damage or kept.stat().st_mtime_ns == written


def check_long_kernel():
    shape = 1, 512, 32, 32
    layer = check("mali-g31", model_of(shape, (512, 512, 1, 1), "Conv"), shape, 1e-5)["layers"][0]
    assert layer["jobs"] > 1 and layer["ns"] / layer["jobs"] < 125e6, layer


def main(gpu):
    for name, (shape, weights, node, jobs) in CASES.items():
        (layer,) = check(gpu, model_of(shape, weights, node), shape, 1e-5)["layers"]
        assert (layer["jobs"], layer["spills"]) == (jobs, False), f"{name}: {layer}"
    check_layouts(gpu)
    check_exact_sums(gpu)
    check_long_search(gpu)
    check_recurrence(gpu)
    check_halves(gpu)
    if gpu.startswith("mali"):
        check_tuning(gpu)
        check_long_kernel()


if __name__ == "__main__":
    main(sys.argv[1])
