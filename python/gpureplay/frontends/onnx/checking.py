"""Compares a container with the reference, and says where it goes wrong."""

from functools import cached_property
from pathlib import Path

from . import Refusal, say
from .accuracy import Accuracy, without_padding
from .compiler.kernels import Scheduling
from .diagnosis import Diagnosis, Finding
from .graph.steps import Origin
from .network import Network
from .trials import Reference, Trial
from .values import Array, Variable
from .workspace import Workspace


class Checker:
    def __init__(
        self,
        network: Network,
        accuracy: Accuracy,
        scheduling: Scheduling,
        work: Workspace,
        reference: str,
    ) -> None:
        self.scheduling = scheduling
        self.errors: dict[str, tuple[float, str]] = {}
        self.network, self.accuracy, self.work, self.reference = network, accuracy, work, reference

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.network, self.accuracy, self.scheduling, self.work)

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

    def note_errors(self, expected: dict[str, Array], actual: dict[str, Array]) -> None:
        """A decoder has dozens of states, whose errors show in its other outputs."""
        ports = self.network.ports_of("output")
        for port in [x for x in ports if x.tensor and not x.is_state] or ports:
            if port.tensor and expected[port.tensor].shape == actual[port.tensor].shape:
                error = self.accuracy.error(port.value, expected[port.tensor], actual[port.tensor])
                self.errors[port.name] = max(error, self.errors.get(port.name, error))

    def report_errors(self) -> None:
        for name, (error, unit) in self.errors.items():
            say(f"'{name}' differs from {self.reference}'s by at most {error:.2g} {unit}")

    def check(self, container: Path, trial: Trial, unrounded: Reference | None) -> None:
        """Errors are noted against `unrounded`, which has the weights from before --bits."""
        actual, network = self.outputs(container, trial), self.network
        exact = unrounded and unrounded.run(network.reference_inputs(trial.inputs))
        self.note_errors(network.as_in_ports(exact) if exact else trial.expected, actual)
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
