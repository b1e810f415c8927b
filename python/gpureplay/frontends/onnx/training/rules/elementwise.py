"""Gradients of arithmetic and of activations."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from ..terms import Term
from .registry import Node, rule

GELU_CUBIC = 0.044715
LARGEST_FLOAT = float(np.finfo(np.float32).max)

rule("Add Sum", None)(lambda node, _: node.dy)
rule("Cast Dropout")(lambda node, _: node.dy)
rule("Mean", None)(lambda node, _: node.dy * (1 / len(node.step.inputs)))
rule("Neg")(lambda node, _: -node.dy)
rule("Sub", 2)(lambda node, at: -node.dy if at else node.dy)
rule("Mul", 2)(lambda node, at: node.dy * node.input(1 - at))
rule("Div", 2)(lambda node, at: (-node.dy * node.y if at else node.dy) / node.input(1))
rule("Relu")(lambda node, _: node.dy.where(node.y > 0))


def slope(name: str, derivative: Callable[[Term, Term], Term]) -> None:
    rule(name)(lambda node, _: node.dy * derivative(node.x, node.y))


def bell(x: Term, width: float) -> Term:
    """The slope of erf(x / width)."""
    return (x * x * (-1 / width**2)).apply("Exp") * (2 / math.sqrt(math.pi) / width)


def mish_slope(x: Term, _: Term) -> Term:
    gate = x.apply("Softplus").apply("Tanh")
    return gate + x * (1 - gate * gate) * x.apply("Sigmoid")


slope("Abs", lambda x, y: x.apply("Sign"))
slope("Cos", lambda x, y: -x.apply("Sin"))
slope("Erf", lambda x, y: bell(x, 1))
slope("Exp", lambda x, y: y)
slope("HardSwish", lambda x, y: (x * (1 / 3) + 0.5).where(x < 3, 1).where(x > -3))
slope("Log", lambda x, y: x.apply("Reciprocal"))
slope("Mish", mish_slope)
slope("Reciprocal", lambda x, y: -y * y)
slope("Sigmoid", lambda x, y: y * (1 - y))
slope("Sin", lambda x, y: x.apply("Cos"))
slope("Softplus", lambda x, y: x.apply("Sigmoid"))
slope("Sqrt", lambda x, y: y.apply("Reciprocal") * 0.5)
slope("Tanh", lambda x, y: 1 - y * y)


@rule("Gelu")
def gelu(node: Node, _: int) -> Term:
    x = node.x
    if node.setting("approximate") == "tanh":
        scale = math.sqrt(2 / math.pi)
        gate = (x * (x * x * GELU_CUBIC + 1) * scale).apply("Tanh")
        gate_slope = (1 - gate * gate) * (x * x * (3 * GELU_CUBIC) + 1) * scale
    else:
        gate, gate_slope = (x * math.sqrt(0.5)).apply("Erf"), bell(x, math.sqrt(2))
    return node.dy * (gate + x * gate_slope + 1) * 0.5


@rule("Swish")
def swish(node: Node, _: int) -> Term:
    scaled = node.x * float(node.setting("alpha", 1))
    gate = scaled.apply("Sigmoid")
    return node.dy * gate * (scaled * (1 - gate) + 1)


@rule("LeakyRelu")
def leaky_relu(node: Node, _: int) -> Term:
    return node.dy.where(node.x > 0, node.dy * node.setting("alpha", 0.01))


@rule("PRelu", 2)
def parametric_relu(node: Node, at: int) -> Term:
    if at:
        return (node.dy * node.x).where(node.x < 0)
    return node.dy.where(node.x > 0, node.dy * node.input(1))


@rule("Elu")
def elu(node: Node, _: int) -> Term:
    return node.dy.where(node.x > 0, node.dy * (node.y + node.setting("alpha", 1.0)))


@rule("HardSigmoid")
def hard_sigmoid(node: Node, _: int) -> Term:
    return (node.dy * float(node.setting("alpha", 0.2))).where((node.y > 0) & (node.y < 1))


@rule("Clip")
def clip(node: Node, _: int) -> Term:
    low, high = node.setting("min", -LARGEST_FLOAT, 1), node.setting("max", LARGEST_FLOAT, 2)
    return node.dy.where((node.y > low) & (node.y < high))


@rule("Max Min", None)
def extreme(node: Node, at: int) -> Term:
    """Inputs that tie share the gradient."""
    wins = [node.input(x).equals(node.y).as_floats() for x in range(len(node.step.inputs))]
    return node.dy * wins[at] / reduce(Term.__add__, wins)


@rule("Pow")
def power(node: Node, _: int) -> Term:
    exponent = node.input(1).as_floats()
    return node.dy * (exponent * node.x.apply("Pow", exponent - 1)).where(exponent.apply("Abs") > 0)


@rule("Where", 3)
def where(node: Node, at: int) -> Term:
    return node.dy.where(node.x if at == 1 else node.x.apply("Not"))
