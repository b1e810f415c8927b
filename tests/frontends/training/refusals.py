"""What grrec-onnx must not train, and steps that differ from the reference. Usage: refusals.py GPU"""

import subprocess
import sys
from unittest.mock import patch

import harness
import numpy as np
from cases import model_of, number
from gpureplay.frontends.onnx.training import optimizers

LINEAR = "y = MatMul(x, a)"


def expect_refusal(gpu, causes, body, options, **parts):
    model, _ = model_of(body, [(4, 4), (4,)], inputs="float[2, 4] x", **parts)
    try:
        harness.record(gpu, model, *options.split())
    except harness.Refused as refusal:
        assert all(cause in str(refusal) for cause in causes), refusal
    else:
        raise AssertionError(f"no refusal with {causes}")


def check_models(gpu):
    quantised = number("s", 0.1) + "m = MatMul(x, a) [in] q = QuantizeLinear(m, s) y = DequantizeLinear(q, s)"
    for causes, body, options in (
        (["'first' (Floor): it has no gradient", "(Hardmax): it has no gradient"], "m = MatMul(x, a) [first] f = Floor(m) y = Hardmax(f)", "--train=a"),
        (["'in' (QuantizeLinear): it has no gradient"], quantised, "--train=a"),
        (["(Pow): it has no gradient for its input 1"], "y = Pow(x, b)", "--train=b"),
        (["training needs float32"], "m = MatMul(x, a) h = Cast<to = 10>(m) y = Cast<to = 1>(h)", "--train=a"),
        (["'c*' matches no weight"], LINEAR, "--train=c*"),
        (["depends on none of the weights"], "g = Greater(x, b) y = Where(g, x, x)", "--train=b"),
        (["one of the outputs 'y'"], LINEAR, "--train=a --loss=z=mse"),
        (["two classes or more"], "m = MatMul(x, a) y = ReduceSum(m)", "--train=a --loss=cross-entropy"),
    ):
        expect_refusal(gpu, causes, body, f"--loss=mse {options}")


def check_usage():
    for message, options in (
        ("needs a --loss", "--train=a"),
        ("needs --train", "--momentum=0"),
        ("'hinge' is none of", "--train=a --loss=hinge"),
        ("less than 1", "--train=a --loss=mse --momentum=1"),
        ("can't be negative", "--train=a --loss=mse --learning-rate=-1"),
        ("can't go with", "--train=a --loss=mse --fp16"),
        ("up to two shapes", "--train=a --loss=mse --shape=N=1 --shape=N=2 --shape=N=3"),
        ("write a container", "--train=a --loss=mse -o x.gro"),
        ("overwrite the weights", "--load=w.npz -o w.npz"),
    ):
        result = subprocess.run(["grrec-onnx", "-o", "x.gr", *options.split(), "x.onnx"], capture_output=True, text=True, check=False)
        assert result.returncode == 2 and message in result.stderr, (options, result.stderr)


def check_loading(gpu):
    for cause, arrays in (
        ("holds no weights", {"step.loss": 0}),
        ("'c', which is none of the model's weights", {"c": 0}),
        ("'b' is float32[4], but w.npz holds float64[4]", {"b": np.zeros(4)}),
        ("w.npz is damaged", {"b": np.array([None])}),
    ):
        np.savez("w.npz", **arrays)
        expect_refusal(gpu, [cause], LINEAR, "--load=w.npz")
    expect_refusal(gpu, ["x.onnx is not an .npz file"], LINEAR, "--load=x.onnx")


def check_wrong_update(gpu):
    """The error is a tiny share of the weights, and the comparison must still see it."""
    body = number("s", 0.02) + "m = MatMul(x, a) y = Mul(m, s)"
    with patch.object(optimizers, "PLAIN", optimizers.PLAIN.replace("-= rate", "-= 0.98 * rate")):
        expect_refusal(gpu, ["the update is the first that differs"], body, "--train=a --loss=mse --momentum=0")


def check_tie(gpu):
    """The ReLU gets nothing but rounding errors, so either side of its kink is right."""
    body = number("one", 1) + """s = Sin(x) u = Mul(s, s) c = Cos(x) v = Mul(c, c) w = Add(u, v) h = Sub(w, one)
        d = Add(h, a) r = Relu(d) y = Add(r, x)"""
    model, _ = model_of(body, [(8,)], inputs="float[2, 8] x", scale=0)
    assert "a near tie falls the other way" in harness.record(gpu, model, "--train=a", "--loss=mse")


if __name__ == "__main__":
    harness.warm_up()
    check_models(sys.argv[1])
    check_loading(sys.argv[1])
    check_usage()
    check_wrong_update(sys.argv[1])
    check_tie(sys.argv[1])
