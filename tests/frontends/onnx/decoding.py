"""Caches whose length is a port, against ONNX's evaluator and ONNX Runtime. Usage: decoding.py GPU"""

import json
import subprocess
import sys
from pathlib import Path

import gpureplay
import harness
import numpy as np
import onnxruntime
from onnx import numpy_helper, parser
from onnx.reference import ReferenceEvaluator
from streams import expect_error, grrun, normal


def model_of(text, **constants):
    header = '<ir_version: 10, opset_import: ["": 25, "com.microsoft": 1]>'
    model = parser.parse_model(f"{header} g {text}")
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in constants.items())
    return model


def step_model(window):
    cache = f"float[1, 3, {window}, 64]"
    return model_of(
        f"""(int64[1] token, int64[1] at, {cache} past_0, {cache} past_1)
        => (float[1, 9, 1, 64] y, {cache} present_0, {cache} present_1) {{
        q = Gather(queries, token)  k = Gather(rows, token)  v = Neg(k)  n = Add(at, one)
        present_0 = TensorScatter(past_0, k, at)  present_1 = TensorScatter(past_1, v, at)
        y = Attention(q, present_0, present_1, , , , n) }}""",
        queries=normal(20, 9, 1, 64), rows=normal(20, 3, 1, 64), one=np.array([1]))


def costs_at(position):
    """Gives the estimated time of a token, and the bytes that the CPU moves for it."""
    np.save("token.npy", [3])
    np.save("at.npy", [position])
    first, second = (
        json.loads(grrun("-i", "token=token.npy", "-i", "at=at.npy", "-O", "y=y.npy", "--stats", f"--repeat={count}").stdout)
        for count in (1, 2))
    return [second[key] - first[key] for key in ("model_ns", "moved_bytes", "jobs")]


def check_tokens(gpu):
    model = step_model(70)
    harness.record(gpu, model)
    reference, caches = ReferenceEvaluator(model), np.zeros((2, 1, 3, 70, 64), np.float32)
    with gpureplay.load("x.gr", "model") as net:
        # The last positions go back, as a program does that takes back a guess.
        for at in *range(70), 3, 4:
            given = {"token": np.array([at * 7 % 20]), "at": np.array([at])}
            y, *caches = reference.run(None, given | {"past_0": caches[0], "past_1": caches[1]})
            outputs = net.run(given)
            np.testing.assert_allclose(outputs["y"], y, 0, 1e-5)
        np.testing.assert_equal([outputs["past_0"], outputs["past_1"]], caches)
        for at in -1, 70, 1 << 32:
            expect_error(gpureplay.Error, "domain", net.run, given | {"at": np.array([at])})
    short = costs_at(16)
    harness.record(gpu, step_model(1024))
    assert Path("x.gr").stat().st_size < 1 << 18, "the file holds the empty cache"
    assert not grrun("--self-test").returncode
    time, moved, jobs = costs_at(16)
    assert time < 1.1 * short[0], "a token's cost depends on the window"
    # A Mali writes its status into each job, which must be cleared.
    assert moved <= 16 * jobs, moved


def check_late_input(gpu):
    """The state must be copied out after the last job, or a retry would need all memory saved."""
    model = model_of("""(float[1, 1, 4] x, int64[1] at, float[4, 4] w, float[1, 3, 4] a)
        => (float[1, 3, 4] b, float[1, 1, 4] y) { b = TensorScatter(a, x, at)  y = MatMul(x, w) }""")
    harness.record(gpu, model, "--state=a=b")
    actions = subprocess.check_output(["grdump", "--actions", "x.gr"], text=True)
    assert actions.index("copy-out") > actions.rindex("run-job"), actions


def check_lookalikes(gpu):
    """Weights that equal a port's address must not make every job seem to write that port."""
    def record(words):
        model = model_of("""(float[1, 1, 4] x, int64[1] at, float[1, 3, 4] a) => (float[1, 3, 4] b, int64[1] y) {
            b = TensorScatter(a, x, at)  y = Gather(words, at) }""", words=np.tile(words, 4096))
        harness.record(gpu, model, "--state=a=b")
        return subprocess.check_output(["grdump", "--footprints", "x.gr"], text=True)

    plain = record([1, 2, 3])
    ports = json.loads(subprocess.check_output(["grdump", "--json", "--ports", "x.gr"]))["ports"]
    assert record([1, 2, next(int(x["address"], 16) for x in ports if x["name"] == "a")]) == plain


def check_forms(gpu):
    """Each node gets every length, since the kernel's loops and its empty rows depend on it."""
    nodes = {
        "a": "Attention<is_causal = 1>(q, k, v, , , , n)",
        "b": "Attention<left_window_size = 2, right_window_size = 1, scale = 0.3>(q, k, v, , , , n)",
        "c": "Attention<q_num_heads = 4, kv_num_heads = 1, is_causal = 1>(r, f, f, , , , n)",
    }
    shapes = {"q": (2, 4, 3, 5), "k": (2, 2, 9, 5), "v": (2, 2, 9, 6), "r": (2, 2, 48), "f": (2, 9, 12)}
    inputs = ", ".join(f"float{list(shape)} {name}" for name, shape in shapes.items())
    body = "  ".join(f"{name} = {node}" for name, node in nodes.items())
    model = model_of(f"({inputs}, int64[2] n) => (float[] a, float[] b, float[] c) {{ {body} }}")
    harness.record(gpu, model)
    with gpureplay.load("x.gr", "model") as net:
        for length in range(10):
            given = {name: normal(*shape) for name, shape in shapes.items()}
            given["n"] = np.array([length, 9 - length])
            for name, expected in zip(nodes, ReferenceEvaluator(model).run(None, given)):
                np.testing.assert_allclose(net.run(given)[name], expected, 0, 1e-5, err_msg=name)


def check_scatters(gpu):
    """The second state's old value is needed after its update, so that can't be in place."""
    model = model_of("""(float[2, 2, 3] x, int64[2] at, float[2, 5, 3] a, float[2, 5, 3] b)
        => (float[2, 5, 3] c, float[2, 5, 3] d, float[2, 5, 3] y) {
        c = TensorScatter<axis = 1, mode = "circular">(a, x, at)
        d = TensorScatter<mode = "circular">(b, x, at)  y = Sub(d, b) }""")
    harness.record(gpu, model, "--state=a=c", "--state=b=d")
    state = {name: np.zeros((2, 5, 3), np.float32) for name in "ab"}
    with gpureplay.load("x.gr", "model") as net:
        for at in [0, 4], [9, 3], [1002, 1]:
            given = {"x": normal(2, 2, 3), "at": np.array(at)}
            state["a"], state["b"], y = ReferenceEvaluator(model).run(None, given | state)
            np.testing.assert_equal(dict(net.run(given)), state | {"y": y})


def check_fused(gpu):
    """ONNX Runtime is given a cache that grows, which is how its exports are run on a CPU."""
    cache = "float[1, 2, P, 16]"
    angles = normal(12, 8)
    model = model_of(
        f"""(float[1, 1, 64] x, int64[1, T] mask, int64[1, 1] at, {cache} past_0, {cache} past_1, {cache} past_2, {cache} past_3)
        => (float[] y, float[] present_0, float[] present_1, float[] present_2, float[] present_3) {{
        count = ReduceSum(mask, one)  back = Sub(count, one)  last = Cast<to = 6>(back)
        size = Shape<start = 1>(mask)  total = Cast<to = 6>(size)
        n = SimplifiedLayerNormalization<epsilon = 0.001>(x, gain)  p = MatMul(n, packed)
        a, present_0, present_1 = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2,
            do_rotary = 1, rotary_interleaved = 1>(p, , , past_0, past_1, last, total, cos, sin)
        m, , , sum = com.microsoft.SkipSimplifiedLayerNormalization<epsilon = 0.001>(a, x, gain)
        q = com.microsoft.RotaryEmbedding(m, at, cos, sin)  k = MatMul(sum, narrow)
        y, present_2, present_3 = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2,
            scale = 0.2, local_window_size = 3>(q, k, k, past_2, past_3, last, total) }}""",
        one=np.array([1]), gain=normal(64), packed=normal(64, 128) / 8, narrow=normal(64, 32) / 8,
        cos=np.cos(angles), sin=np.sin(angles))
    expect_error(harness.Refused, "room for all tokens", harness.record, gpu, model, "--shape=P=8", "--shape=T=9")
    harness.record(gpu, model, "--shape=P=8", "--shape=T=8")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    caches = np.zeros((4, 1, 2, 0, 16), np.float32)
    with gpureplay.load("x.gr", "model") as net:
        for at in range(8):
            given = {"x": normal(1, 1, 64), "at": np.array([[at]])}
            past = {f"past_{number}": x for number, x in enumerate(caches)}
            y, *caches = session.run(None, given | past | {"mask": np.ones((1, at + 1), int)})
            outputs = net.run(given | {"mask": (np.arange(8) <= at).astype(int)[None]})
            np.testing.assert_allclose(outputs["y"], y, 0, 1e-4)
        expect_error(gpureplay.Error, "failed_node", net.run, given | {"mask": np.full((1, 8), 2)})


if __name__ == "__main__":
    harness.warm_up()
    for check in check_tokens, check_late_input, check_lookalikes, check_forms, check_scatters, check_fused:
        check(sys.argv[1])
