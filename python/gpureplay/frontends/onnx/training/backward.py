"""Adds the steps that take a loss's gradient back to the weights."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from .. import Refusal
from ..accuracy import QUANTIZING
from ..graph.steps import Step, domain_of, needed_for
from ..values import Unsupported, Variable
from .rules.registry import RULES, Node, Rule
from .terms import Term

NO_GRADIENT = "it has no gradient; train only layers that come after it"


def rule_for(step: Step) -> Rule | None:
    return None if domain_of(step.node) else RULES.get(step.op_type)


def carriers(step: Step) -> list[Variable]:
    """A comparison or an index ends a gradient's path, as in PyTorch."""
    return [x for x in step.variable_outputs() if x.dtype.kind == "f" or step.op_type in QUANTIZING]


def path_between(steps: Sequence[Step], weights: Iterable[Variable], loss: Variable) -> list[Step]:
    moved, following = set(weights), []
    for step in needed_for(steps, [loss]):
        if carriers(step) and not moved.isdisjoint(step.variable_inputs()):
            moved.update(carriers(step))
            following.append(step)
    return needed_for(following, [loss])


def obstacle(step: Step, moved: Collection[Variable]) -> str | None:
    if not (found := rule_for(step)):
        return NO_GRADIENT
    for at, x in enumerate(step.inputs):
        if isinstance(x, Variable) and x in moved and not found.covers(at):
            return f"it has no gradient for its input {at}; train nothing that leads there"
    if any(x.dtype != np.float32 or x.rows for x in carriers(step)):
        return "training needs float32 tensors of fixed sizes"
    return None


def gradients(loss: Term, weights: Collection[Variable]) -> dict[Variable, Term]:
    """Leaves out the weights that the loss does not vary with."""
    assert isinstance(loss.value, Variable)
    builder = loss.tracer.builder
    path = path_between(builder.steps, weights, loss.value)
    moved = {*weights, *(x for step in path for x in carriers(step))}
    if causes := [f"{x.origin}: {cause}" for x in path if (cause := obstacle(x, moved))]:
        raise Refusal(*dict.fromkeys(causes))
    found = {loss.value: loss.like(np.ones(loss.shape, np.float32))}
    for step in reversed(path):
        given = [found.get(x) if isinstance(x, Variable) else None for x in step.outputs]
        if any(given[1:]) and step.op_type != "Split":
            raise Refusal(f"{step.origin}: only its first output has a gradient")
        builder.origin = replace(step.origin, name=f"gradient of {step.origin.label}")
        for at, x in enumerate(step.inputs):
            if isinstance(x, Variable) and x in moved:
                try:
                    part = RULES[step.op_type].function(Node(loss.tracer, step, given), at)
                except Unsupported as error:
                    raise Refusal(f"{step.origin}: {error}") from error
                part = part.summed_to(x.shape)
                found[x] = found[x] + part if x in found else part
    return {x: found[x] for x in weights if x in found}
