"""Compares each gradient with the slope of ONNX's own evaluator, in float64.

Usage: gradients.py [GPU [CASE]...]
With a GPU, the gradients are those of a replayed step. Without one, ONNX Runtime works them out.
"""

import sys

import harness
import numpy as np
from cases import CASES, model_of
from gpureplay.frontends.onnx.diagnosis import results_of
from gpureplay.frontends.onnx.graph.tracer import Tracer
from gpureplay.frontends.onnx.training.backward import gradients
from gpureplay.frontends.onnx.training.losses import mean_squared_error
from gpureplay.frontends.onnx.training.rules.registry import RULES
from gpureplay.frontends.onnx.training.terms import Term
from gpureplay.frontends.onnx.values import Variable
from onnx.reference import ReferenceEvaluator

RANDOM = np.random.default_rng(1)
NUDGE = 1e-3
DIRECTIONS = 2


def on_cpu(model, weights, target):
    tracer, variables = Tracer(), {name: Variable(x.shape, x.dtype) for name, x in weights.items()}
    tracer.run_model(model, variables)
    assert not tracer.problems, tracer.problems
    loss, port = mean_squared_error(Term(tracer, tracer.values["y"]))
    found = gradients(loss, list(variables.values()))
    known = {port.value: target} | {x: weights[name] for name, x in variables.items()}
    for step in tracer.builder.steps:
        known |= results_of(step, known)
    return {name: known[found[x].value] for name, x in variables.items()}


def on_gpu(gpu, model, weights, target):
    import gpureplay

    harness.record(gpu, model, "--loss=mse", *(f"--train={name}" for name in weights))
    with gpureplay.load("x.gr", "model") as net:
        results = net.run({"step.target": target}, "step")
    return {name: results[f"step.momentum.{name}"] for name in weights}


def check(name, gpu):
    model, weights = model_of(*CASES[name])
    evaluator, wide = ReferenceEvaluator(model), {key: x.astype(float) for key, x in weights.items()}
    target = RANDOM.normal(0, 1, evaluator.run(None, weights)[0].shape).astype(np.float32)
    found = on_gpu(gpu, model, weights, target) if gpu else on_cpu(model, weights, target)
    for key, gradient in found.items():
        assert gradient.shape == weights[key].shape and gradient.any(), (name, key)
        for direction in RANDOM.uniform(-1, 1, (DIRECTIONS, *gradient.shape)):
            above, below = (evaluator.run(None, wide | {key: wide[key] + x * direction})[0] for x in (NUDGE, -NUDGE))
            slope = (np.mean((above - target) ** 2.0) - np.mean((below - target) ** 2.0)) / (2 * NUDGE)
            error = abs((gradient * direction).sum() - slope) / np.linalg.norm(gradient)
            assert error < 1e-3, f"{name}: the gradient of {key} is off by {error:.2g}"


def main(gpu=None, *names):
    tried = {node.op_type for parts in CASES.values() for node in model_of(*parts)[0].graph.node}
    assert tried >= RULES.keys(), f"no case has {RULES.keys() - tried}"
    harness.warm_up()
    for name in names or CASES:
        check(name, gpu)
    print(f"{len(names or CASES)} cases passed")


if __name__ == "__main__":
    main(*sys.argv[1:])
