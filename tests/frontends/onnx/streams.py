"""State and several shapes, through grrun and the binding. Usage: streams.py GPU"""

import subprocess
import sys
from pathlib import Path

import gpureplay
import harness
import numpy as np
import onnxruntime
from onnx import numpy_helper, parser

RANDOM = np.random.default_rng(0)
SEQUENCE = """(int64[N] i, float[1, 128] h) => (float[N, 128] y, float[1, 128] g) {
    e = Gather(table, i)  a = MatMul(e, w)  b = Add(a, h)  c = Tanh(b)  y = MatMul(c, w)
    m = ReduceMean(y)  g = Add(h, m) }"""


def session_of(gpu, text, *options, **shapes):
    """Also leaves its container. The weights have these shapes."""
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> g {text}')
    model.graph.initializer.extend(
        numpy_helper.from_array(normal(*shape) / 8, name) for name, shape in shapes.items()
    )
    harness.record(gpu, model, *options)
    return onnxruntime.InferenceSession(model.SerializeToString())


def normal(*shape):
    return RANDOM.normal(0, 1, shape).astype(np.float32)


def grrun(*arguments):
    return subprocess.run(["grrun", "x.gr", *arguments], capture_output=True, text=True, check=False)


def expect_error(kind, text, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no failure with '{text}'")


def check_exchange(gpu):
    """Each state's new value needs the other's old one, and one of them is of bytes."""
    text = """(float[3] x, float[3] a, uint8[3] b) => (float[3] y, float[3] c, uint8[3] d) {
        f = Cast<to = 1>(b)  c = Add(f, x)  p = Abs(a)  q = Floor(p)  d = Cast<to = 2>(q)  y = Sub(a, f) }"""
    session = session_of(gpu, text, "--state", "a=c", "--state", "b=d")
    with gpureplay.load("x.gr", "model") as net:
        assert [(x.name, x.role) for x in net.ports.values()] == [
            ("x", "input"), ("a", "state"), ("b", "state"), ("y", "output")]
        for _ in range(2):
            a, b = np.zeros(3, np.float32), np.zeros(3, np.uint8)
            for _ in range(6):
                x = np.abs(normal(3)) * 4
                y, a, b = session.run(None, {"x": x, "a": a, "b": b})
                np.testing.assert_equal(net.run({"x": x}), {"y": y, "a": a, "b": b})
            expect_error(gpureplay.Error, "bound-late", net.run, {"x": x, "a": a + 1})
            net.reset()
    for pair, cause in ("a=z", "the outputs are"), ("x=d", "can't take the output's uint8[3]"):
        expect_error(harness.Refused, cause, session_of, gpu, text, "--state", pair)


def check_cache(gpu):
    text = """(float[1, 2] x, float[4, 2] past_0) => (float[5, 2] present_0, float[5, 2] y) {
        present_0 = Concat<axis = 0>(past_0, x)  y = Neg(present_0) }"""
    session_of(gpu, text)
    history = np.zeros((4, 2), np.float32)
    with gpureplay.load("x.gr", "model") as net:
        for x in normal(7, 1, 2):
            history = np.concatenate([history, x])
            np.testing.assert_equal(net.run({"x": x}), {"y": -history[-5:], "past_0": history[-4:]})
    session_of(gpu, text, "--no-cache")
    assert list(harness.replay({"x": x, "past_0": history[:4]})) == ["present_0", "y"]
    session_of(gpu, text.replace("_0", ""))
    assert list(harness.replay({"x": x, "past": history[:4]})) == ["present", "y"]


def check_large_state(gpu):
    """It moves only if it is looked up, which must be before it has changed."""
    session_of(gpu, "(float[1] x, float[2000] h) => (float[2000] g, float[1] y) { g = Add(h, x)  y = Neg(x) }", "--state", "h=g")
    one = {"x": np.ones(1, np.float32)}
    with gpureplay.load("x.gr", "model") as net:
        first, second = net.run(one), net.run(one)
        np.testing.assert_equal(dict(second), {"h": np.full(2000, 2), "y": [-1]})
        third, fourth = net.run(one), net.start(one).result()
        assert "h" in third and third.keys() == {"h", "y"} and third["y"] == -1
        expect_error(gpureplay.Error, "before the next run", third.get, "h")
        expect_error(KeyError, "no port", net.run, {"z": 1})
        assert [x["h"].mean() for x in (first, second, fourth)] == [1, 2, 4]
        fifth = net.run(one)
        net.reset()
        expect_error(gpureplay.Error, "before the next run", fifth.get, "h")
        last = net.run(one)
    assert last["h"].mean() == 1


def check_shapes(gpu):
    weights = {"table": (100, 128), "w": (128, 128)}
    session_of(gpu, SEQUENCE, "--shape", "N=4", "--state", "h=g", **weights)
    single = Path("x.gr").stat().st_size
    session = session_of(gpu, SEQUENCE, "--shape=N=4", "--shape=N=1", "--shape=N=9", "--state=h=g", **weights)
    assert Path("x.gr").stat().st_size < 1.5 * single
    assert not grrun("--self-test").returncode
    with gpureplay.load("x.gr", "model") as net:
        h = np.zeros((1, 128), np.float32)
        for length in 9, 1, 9, 4:
            i = RANDOM.integers(0, 100, length)
            y, h = session.run(None, {"i": i, "h": h})
            outputs = net.start({"i": i}).result() if length == 1 else net.run({"i": i})
            assert outputs.keys() == {"y", "h"}
            np.testing.assert_allclose(outputs["y"], y, 0, 1e-4)
        assert net.run({"i@4": i}).keys() == {"y@4", "h"}
        expect_error(ValueError, "infer@4, infer@1, infer@9", net.run, {"i": np.zeros(5, int)})
    np.save("i.npy", i)
    (y,) = session.run(["y"], {"i": i, "h": h * 0})
    for arguments in ["-i", "i=i.npy", "-O", "y=y.npy"], ["-i", "i@4=i.npy", "-O", "y@4=y.npy"]:
        assert not grrun(*arguments).returncode
        np.testing.assert_allclose(np.load("y.npy"), y, 0, 1e-4)
        Path("y.npy").unlink()
    np.save("i.npy", i[:3])
    assert "fit none of the entries infer@4 infer@1 infer@9" in grrun("-i", "i=i.npy").stderr


def main(gpu):
    harness.warm_up()
    check_exchange(gpu)
    check_cache(gpu)
    check_large_state(gpu)
    check_shapes(gpu)


if __name__ == "__main__":
    main(sys.argv[1])
