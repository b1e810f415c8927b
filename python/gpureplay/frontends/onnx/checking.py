"""Compares a container with the reference, and says where it goes wrong."""

from functools import cached_property
from pathlib import Path

from . import Refusal, say
from .accuracy import Accuracy, without_padding
from .diagnosis import Diagnosis, Finding
from .graph.steps import Origin
from .network import Network
from .trials import Trial
from .values import Array, Variable
from .workspace import Workspace


class Checker:
    def __init__(
        self, network: Network, accuracy: Accuracy, work: Workspace, reference: str
    ) -> None:
        self.network, self.accuracy, self.work, self.reference = network, accuracy, work, reference

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.network, self.accuracy, self.work)

    def outputs(self, container: Path, trial: Trial) -> dict[str, Array]:
        """By the model's names, and without their padding."""
        replayed = self.work.replay(self.network, container, trial.inputs)
        ports = self.network.ports_of("output")
        counts = {
            port.value: replayed[port.name] for port in ports if isinstance(port.value, Variable)
        }
        return {
            port.tensor: without_padding(port.value, replayed[port.name], counts)
            for port in ports
            if port.tensor
        }

    def first_difference(
        self, expected: dict[str, Array], actual: dict[str, Array]
    ) -> Finding | None:
        tracer = self.network.tracer
        for port in self.network.ports_of("output"):
            name = port.tensor
            if name and (
                difference := self.accuracy.compare(port.value, expected[name], actual[name])
            ):
                return Finding(tracer.origins.get(name, Origin(-1, name, "")), name, difference)
        return None

    def check(self, container: Path, trial: Trial) -> None:
        actual = self.outputs(container, trial)
        at_output = self.first_difference(trial.expected, actual)
        if not at_output:
            return
        verdict = self.diagnosis.examine(trial)
        if verdict.excuse:
            # The excuse is for the kernels' results, which the replay must also give.
            examined = {
                port.tensor: self.diagnosis.actual(port.value)
                for port in self.network.ports_of("output")
                if isinstance(port.value, Variable)
            }
            if not self.first_difference(trial.expected | examined, actual):
                say(
                    f"warning: on {trial.description}, '{at_output.tensor}' differs from "
                    f"{self.reference}'s: {at_output.difference.text}; {verdict.excuse}"
                )
                return
        fault = verdict.fault or at_output
        option = at_output.difference.option
        raise Refusal(
            f"{fault.origin} is the first that differs from {self.reference}, on "
            f"{trial.description}: in '{fault.tensor}', {fault.difference.text}"
            + (f"; if that is acceptable, raise {option}" if option else "")
        )
