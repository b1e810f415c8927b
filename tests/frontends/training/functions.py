"""gpureplay.record(): what it must get right, and what it must refuse. Usage: functions.py GPU"""

import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gpureplay
import numpy as np
from tinygrad import Tensor, TinyJit, Variable, dtypes

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.normal(0, 1, shape).astype(np.float32)


def check_state(gpu):
    """State of several types, changed in each way that tinygrad has, over odd sizes."""
    weights = normal(37, 5)
    fixed, scale = Tensor(weights), Tensor([2.0])
    total, history, seen = Tensor(start := normal(37)), Tensor.zeros(3, 5), Tensor.zeros(5, dtype=dtypes.uint8)
    left, right, count = Tensor([1.0]), Tensor([2.0]), Tensor(0)

    @TinyJit
    def project(x):
        return (x.sum(1) @ fixed).realize()

    def step(x, flags):
        x += 1
        total.assign(total + x.sum(1)).realize()
        y = project(x) * scale + Tensor(np.arange(5, dtype=np.float32))
        history.replace(history[1:].cat(y[None]))
        seen.assign(seen + flags.cast(dtypes.uint8))
        old = left.uop
        left.replace(right)
        right.replace(Tensor(old))
        count.assign(count + 1)
        return {"y": y, "positive": y > 0, "half": y.half()}

    state = {"total": total, "history": history, "seen": seen, "left": left, "right": right, "count": count}
    extra = {"again": total, "scale": scale, "unused": Tensor.ones(3)}
    gpureplay.record(step, inputs={"x": np.zeros((37, 300)), "flags": normal(5) > 0}, state=state | extra, gpu=gpu, output="f.gr")
    np.testing.assert_equal(total.numpy(), start)
    assert (left.item(), count.item()) == (1, 0)
    subprocess.run(["grrun", "f.gr", "--self-test"], check=True)
    with gpureplay.load("f.gr", "model", weights={"scale": [3]}) as net:
        roles = {name: port.role for name, port in net.ports.items() if port.role != "output"}
        assert roles == {"x": "input", "flags": "input", "scale": "weight"} | dict.fromkeys(state, "state"), roles
        sums, ys, marks = start, [], np.zeros(5, np.uint8)
        for number in range(1, 6):
            x, flags = normal(37, 300), normal(5) > 0
            results = net.run({"x": x, "flags": flags})
            sums, marks = sums + (x + 1).sum(1), marks + flags
            ys.append((x + 1).sum(1) @ weights * 3 + np.arange(5))
            np.testing.assert_allclose(results["total"], sums, 1e-5)
            np.testing.assert_allclose(results["history"][-len(ys) :], ys[-3:], 1e-4)
            np.testing.assert_allclose(results["half"], ys[-1], 1e-3)
            exact = [results[name] for name in ("positive", "seen", "left", "count")]
            np.testing.assert_equal(exact, [ys[-1] > 0, marks, [1 + number % 2], number])


def check_random(gpu):
    gpureplay.record(lambda: Tensor.rand(1000), gpu=gpu, output="f.gr", entry="draw", tolerance=0)
    with gpureplay.load("f.gr", "model") as net:
        first, second = (net.run(entry="draw")["output"] for _ in range(2))
    assert abs(first.mean() - 0.5) < 0.05 and abs(np.corrcoef(first, second)[0, 1]) < 0.15


def check_refusals(gpu):
    hidden, lazy, whole = (Tensor(normal(4)).realize() for _ in range(3))
    kept = SimpleNamespace(last=Tensor.zeros(4), calls=0, is_first=True)
    generator = np.random.default_rng(0)

    def rebinding(x):
        kept.last = (kept.last + x).realize()
        return kept.last

    def counting(x):
        kept.calls += 1
        return x + kept.calls

    def warming(x):
        was_first, kept.is_first = kept.is_first, False
        return x + was_first

    def never_realized(x):
        lazy.assign(lazy + 1)
        return x

    def accumulating(x):
        (whole * x).sum().backward()
        return whole.grad

    Path("f.gr").write_text("kept")
    for cause, function, options in (
        ("reads a tensor's data", lambda x: x if x.sum().item() > 0 else -x, {}),
        ("random numbers in Python", lambda x: x if random.random() < 2 else -x, {}),
        ("other work on each call", lambda x: x + Tensor(generator.random(4, np.float32)), {}),
        ("other work on each call", counting, {}),
        ("not in `state`", lambda x: hidden.assign(hidden + x), {}),
        ("not in `state`", never_realized, {}),
        ("differs from the CPU's", accumulating, {}),
        ("an earlier call made", rebinding, {}),
        ("on call 1, 'output' differs from the CPU's", warming, {}),
        ("symbolic variable 'n'", lambda x: x[: Variable("n", 1, 4).bind(2)].sum(), {}),
        ("no double tensors", lambda x: (x.double() / 3).float(), {}),
        ("must return a tensor", lambda x: (x, x), {}),
        ("returns nothing", lambda x: None, {}),
        ("are called 'x'", lambda x: {"x": x}, {}),
        ("can't be called 'a=b'", lambda x: {"a=b": x}, {}),
        ("is a view", lambda x: x, {"state": {"part": whole[1:]}}),
        ("share their memory", lambda x: x, {"state": {"a": whole, "b": whole.reshape(2, 2)}}),
        ("equal names, shapes and types", lambda x: x, {"inputs": [{"x": normal(4)}, {"x": normal(5)}]}),
        ("mali-g99", lambda x: x, {"gpu": "mali-g99"}),
        ("cannot write there", lambda x: x, {"output": "absent/f.gr"}),
    ):
        try:
            gpureplay.record(function, **{"inputs": {"x": normal(4)}, "gpu": gpu, "output": "f.gr"} | options)
        except gpureplay.Refusal as refusal:
            assert cause in str(refusal), f"'{cause}' is not in: {refusal}"
        else:
            raise AssertionError(f"no refusal with '{cause}'")
        assert Path("f.gr").read_text() == "kept"


if __name__ == "__main__":
    check_state(sys.argv[1])
    check_random(sys.argv[1])
    check_refusals(sys.argv[1])
