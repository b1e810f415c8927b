"""Trains a small classifier by replay, beside tinygrad on the CPU. Usage: steps.py GPU sgd|adam"""

import json
import subprocess
import sys

import gpureplay
import harness
import numpy as np
import onnx
import onnxruntime
from cases import model_of
from tinygrad import Context, Tensor, TinyJit, nn

STEPS, BATCH, CLASSES, RATE, DECAY = 200, 4, 3, 0.01, 0.01
BODY = """[hidden] h = Gemm<transB = 1>(x, a, b)  r = Relu(h)  [frozen] f = MatMul(r, c)
    [head] s = MatMul(f, d)  y = Softmax(s)"""
SHAPES = (10, 6), (10,), (10, 7), (7, CLASSES)
RANDOM = np.random.default_rng(2)
CENTRES = RANDOM.normal(0, 1, (CLASSES, 6))


def batch():
    """Now and then a place in it is unused."""
    labels = RANDOM.integers(0, CLASSES, BATCH, np.int32)
    x = RANDOM.normal(CENTRES[labels]).astype(np.float32)
    labels[-1] = labels[-1] if RANDOM.random() < 0.8 else -1
    return {"x": x, "target": labels}


def tinygrad_step(weights, kind):
    """Gives the function and its state."""
    a, b, c, d = (Tensor(x.copy()) for x in weights.values())
    make = nn.optim.AdamW if kind == "adam" else lambda *x, **y: nn.optim.SGD(*x, momentum=0.9, **y)
    optimizer = make([a, b, d], RATE, weight_decay=DECAY)

    @Context(TRAINING=1)
    def step(x, target):
        optimizer.zero_grad()
        scores = (x @ a.T + b).relu() @ c @ d
        # To tinygrad, an ignore_index of -1 means that there is none.
        labels = (target < 0).where(CLASSES, target)
        loss = scores.sparse_categorical_crossentropy(labels, ignore_index=CLASSES).backward().realize()
        optimizer.step()
        return {"loss": loss}

    return step, nn.state.get_state_dict({"a": a, "b": b, "d": d, "optimizer": optimizer}), optimizer.lr


def check_training(gpu, kind, weights):
    """Gives the last step's results. Halfway, the rate is lowered and the container is reloaded."""
    step, state, rate = tinygrad_step(weights, kind)
    gpureplay.record(step, inputs=batch(), state=state, gpu=gpu, output="function.gr")
    on_cpu, losses, saved, function_saved = TinyJit(step), [], {}, {}
    for given in {}, {"step.rate": RATE / 4}:
        rate.assign([given.get("step.rate", RATE)]).realize()
        net = gpureplay.load("x.gr", "model", weights=saved)
        function = gpureplay.load("function.gr", "model", weights=function_saved | {"optimizer.lr": rate.numpy()})
        for _ in range(STEPS // 2):
            inputs = batch()
            saved = net.run({f"step.{name}": x for name, x in inputs.items()} | given, "step")
            function_saved = function.run(inputs)
            expected = on_cpu(**{name: Tensor(x) for name, x in inputs.items()})["loss"].item()
            losses.append([expected, saved.pop("step.loss"), function_saved.pop("loss")])
    losses = np.array(losses)
    errors = np.abs(losses[:, 1:] - losses[:, :1]).max(0)
    print(f"{gpu}, {kind}: the loss falls from {losses[:20, 0].mean():.3f} to {losses[-20:, 0].mean():.3f}; errors {errors}")
    assert (errors < 1e-3).all() and losses[-20:, 0].mean() < losses[:20, 0].mean() * 0.7
    assert saved["step.count"] == STEPS and "c" not in saved
    for name in "abd":
        np.testing.assert_allclose(saved[name], state[name].numpy(), 0, 1e-3)
    return net, saved


def check_writing_back(net, saved):
    """The inference sees what the steps have learnt, and so does a model that is written from it."""
    np.savez("trained.npz", **saved)
    subprocess.run(["grrec-onnx", "--load", "trained.npz", "-o", "trained.onnx", "x.onnx"], check=True)
    assert onnx.load("trained.onnx").graph.input == onnx.load("x.onnx").graph.input
    x = batch()["x"][:1]
    old, new = (onnxruntime.InferenceSession(path).run(None, {"x": x})[0] for path in ("x.onnx", "trained.onnx"))
    np.testing.assert_allclose(net.run({"x": x}, "infer")["y"], new, 0, 1e-5)
    assert np.abs(new - old).max() > 0.01


def three_steps(states, *options):
    outputs = [f"-O{name}={name}.npy" for name in states]
    command = ["grrun", "x.gr", "--entry=step", "--repeat=3", "-istep.x=x.npy", "-istep.target=target.npy", "--stats"]
    stats = json.loads(subprocess.check_output([*command, *outputs, *options], stderr=subprocess.DEVNULL))
    return {name: np.load(f"{name}.npy") for name in states}, stats


def check_faults(states):
    """In the second step: at its start, in its middle, and at each job of the updates."""
    for name, values in batch().items():
        np.save(name, values)
    expected, stats = three_steps(states, "--profile")
    labels = [layer["name"] for layer in stats["layers"]]
    assert labels[-4:] == ["count", "update of a", "update of b", "update of d"] and expected["step.count"] == 3
    jobs = stats["jobs"] // 3
    for at in jobs + 1, jobs + jobs // 2, *range(2 * jobs - 3, 2 * jobs + 1):
        for kind in "page-invalid", "hang", "interrupt-lost":
            actual, stats = three_steps(states, f"--inject={kind}:at={at}")
            np.testing.assert_equal(actual, expected, f"{kind} at job {at}")
            assert stats["injected_faults"] == 1 and (stats["retries"] or kind == "interrupt-lost"), (kind, at, stats)


def check_unsupervised():
    """Without retries nothing undoes half a step, so the next must be refused."""
    inputs, statuses = {f"step.{name}": x for name, x in batch().items()}, []
    with gpureplay.load("x.gr", "model", job_timeout_us=1) as net:
        for _ in range(2):
            try:
                net.run(inputs, "step")
            except gpureplay.Error as error:
                statuses.append(error.status)
    assert statuses[1:] == ["needs-init"], statuses


def main(gpu, kind):
    model, weights = model_of(BODY, SHAPES, inputs="float[N, 6] x", scale=0.4)
    options = f"--shape=N={BATCH} --shape=N=1 --train=hid* --train=d --loss=cross-entropy --optimizer={kind}"
    harness.record(gpu, model, *options.split(), f"--learning-rate={RATE}", f"--weight-decay={DECAY}")
    subprocess.run(["grrun", "x.gr", "--self-test"], check=True)
    with Context(DEV="CPU", PARALLEL=0):
        net, saved = check_training(gpu, kind, weights)
    check_writing_back(net, saved)
    check_faults(saved)
    check_unsupervised()


if __name__ == "__main__":
    main(*sys.argv[1:])
