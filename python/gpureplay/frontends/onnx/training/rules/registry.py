"""The table of gradients.

A rule takes a node and the position of one of its inputs, and gives the loss's gradient for that
input. The result may have the shape that the input was broadcast to.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ...graph.steps import Step
from ...graph.tracer import Tracer
from ...values import Variable, tensor_value
from ..terms import Term


@dataclass
class Node:
    """A step with the input x and the output y, whose gradient is dy."""

    tracer: Tracer
    step: Step
    # One for each output. None stands for zeros.
    gradients: list[Term | None]

    def input(self, position: int) -> Term:
        return Term(self.tracer, tensor_value(self.step.inputs[position]))

    def has_input(self, position: int) -> bool:
        return position < len(self.step.inputs) and self.step.inputs[position] is not None

    @property
    def x(self) -> Term:
        return self.input(0)

    @property
    def y(self) -> Term:
        return Term(self.tracer, tensor_value(self.step.outputs[0]))

    @property
    def dy(self) -> Term:
        assert self.gradients[0]
        return self.gradients[0]

    def setting(self, name: str, default: Any = None, position: int | None = None) -> Any:
        """An attribute, which later opsets may give as the input at this position."""
        if position is None or not self.has_input(position):
            return self.step.attributes().get(name, default)
        given = self.input(position).value
        return self.input(position) if isinstance(given, Variable) else np.asarray(given).tolist()


Function: TypeAlias = Callable[[Node, int], Term]


@dataclass
class Rule:
    function: Function
    # So many of its first inputs have a gradient; None is all of them.
    input_count: int | None

    def covers(self, position: int) -> bool:
        return self.input_count is None or position < self.input_count


RULES: dict[str, Rule] = {}


def rule(names: str, input_count: int | None = 1) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        RULES.update(dict.fromkeys(names.split(), Rule(function, input_count)))
        return function

    return register
