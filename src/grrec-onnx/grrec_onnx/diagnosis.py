"""Finds the first node whose result on the GPU is not the reference's."""

import math
from dataclasses import dataclass

import numpy as np

from . import Refusal
from .accuracy import Accuracy, Difference, without_padding
from .compiler.lower import lower
from .graph.steps import Origin, Step
from .network import Network
from .reference import ReferenceFailure, evaluate
from .trials import Trial, open_reference
from .values import Array, Variable
from .workshop import Workshop

# Where two candidates are nearly equal, either choice is right.
CHOOSING = {"ArgMax", "ArgMin", "Hardmax", "NonMaxSuppression", "TopK"}
# These jump at a threshold, which a few elements of a large tensor lie right on.
JUMPING = {
    "Cast",
    "Ceil",
    "Floor",
    "Greater",
    "GreaterOrEqual",
    "Less",
    "LessOrEqual",
    "MaxPool",
    "Round",
    "Sign",
    "ThresholdedRelu",
}
MOST_ON_THRESHOLD = 0.001


@dataclass
class Finding:
    origin: Origin
    tensor: str
    difference: Difference


class Diagnosis:
    """Runs the model with every value as an output, and so with a kernel for each node."""

    def __init__(self, network: Network, accuracy: Accuracy, shop: Workshop) -> None:
        self.network, self.accuracy, self.shop = network, accuracy, shop
        self.variables = [x for step in network.steps for x in step.variable_outputs()]
        computed = set(self.variables)
        self.named = {
            name: x
            for name, x in network.tracer.values.items()
            if isinstance(x, Variable) and x in computed and name in network.tracer.origins
        }
        self.ports = {
            port.tensor: port.value
            for port in network.ports_of("input", "weight")
            if isinstance(port.value, Variable)
        }
        self.plan = lower(
            network.steps, self.ports, {str(number): x for number, x in enumerate(self.variables)}
        )
        self.values: dict[Variable, Array] = {}

    def run(self, trial: Trial) -> None:
        given = self.network.weights | trial.inputs
        results = self.shop.run_plan(self.plan, given)
        self.values = {variable: given[name] for name, variable in self.ports.items()}
        with results.open("rb") as stream:
            for x in self.variables:
                self.values[x] = np.fromfile(stream, x.dtype, math.prod(x.shape)).reshape(x.shape)

    def actual(self, variable: Variable) -> Array:
        return without_padding(variable, self.values[variable], self.values)

    def is_right_alone(self, step: Step) -> bool:
        """Whether the reference, given our inputs to this step, gets our outputs."""
        try:
            results = evaluate(
                step, [self.actual(x) if isinstance(x, Variable) else x for x in step.inputs]
            )
        except ReferenceFailure:
            return False
        return not any(
            self.accuracy.compare(x, expected, self.actual(x))
            for x, expected in zip(step.outputs, results)
            if isinstance(x, Variable) and isinstance(expected, np.ndarray)
        )

    def findings(self, trial: Trial) -> dict[Variable, Finding]:
        try:
            reference = open_reference(self.network, list(self.named))
            expected = reference.run(self.network.reference_inputs(trial.inputs))
        except ReferenceFailure as failure:
            raise Refusal(f"its results are not the reference's, and {failure}") from failure
        return {
            x: Finding(self.network.tracer.origins[name], name, difference)
            for name, x in reversed(self.named.items())
            if name in expected
            and (difference := self.accuracy.compare(x, expected[name], self.actual(x)))
        }

    def examine(self, trial: Trial) -> tuple[Finding | None, Finding | None]:
        """Gives the first fault, and the first near tie that fell the other way."""
        self.run(trial)
        findings, tie = self.findings(trial), None
        after_tie: set[Variable] = set()
        for step in self.network.steps:
            found = [findings[x] for x in step.variable_outputs() if x in findings]
            follows_tie = not after_tie.isdisjoint(step.variable_inputs())
            if found and not (
                (follows_tie or could_be_tie(step, found)) and self.is_right_alone(step)
            ):
                return found[0], tie
            if found or follows_tie:
                after_tie.update(step.variable_outputs())
                tie = tie or found[0]
        return None, tie


def could_be_tie(step: Step, found: list[Finding]) -> bool:
    return step.op_type in CHOOSING or (
        step.op_type in JUMPING
        and all(item.difference.share <= MOST_ON_THRESHOLD for item in found)
    )
