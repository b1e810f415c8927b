"""Compares a replayed step with the reference's gradients, and NumPy's update from them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .. import Refusal, say
from ..accuracy import SMALLEST_MAGNITUDE, Accuracy
from ..compiler.kernels import Scheduling
from ..diagnosis import Diagnosis, results_of
from ..trials import SEED, Trial, draw
from ..values import Array, Variable
from ..workspace import Workspace
from .losses import TARGET
from .step import COUNT, LOSS, RATE, TrainingStep, own_name

# Adam treats its first steps and its later ones differently.
EARLIER_STEPS = (0, 1000)


def with_targets(step: TrainingStep, trials: list[Trial]) -> list[Trial]:
    """Takes the trials of the model itself. Their expected results become the gradients."""
    net, random, own = step.net, np.random.default_rng(SEED), []
    (target,) = (port for port in net.ports if port.name == TARGET)
    assert isinstance(target.value, Variable)
    for trial in trials:
        inputs = trial.inputs | {TARGET: draw(random, target.value, 0, target.index_range)}
        given = net.weights | inputs
        known = {
            port.value: given[port.tensor]
            for port in net.ports_of("input", "weight")
            if isinstance(port.value, Variable)
        }
        for node in net.steps:
            known |= results_of(node, known)
        own.append(Trial(trial.description, inputs, outputs_in(step, known), trial.has_sample))
    if not any(trial.is_telling() for trial in own):
        raise Refusal("no input gives finite gradients; give a --sample that does")
    return [trial for trial in own if trial.is_telling()]


def outputs_in(step: TrainingStep, known: Mapping[Variable, Array]) -> dict[str, Array]:
    return {
        port.name: known[port.value] if isinstance(port.value, Variable) else port.value
        for port in step.net.ports_of("output")
    }


class StepChecker:
    def __init__(
        self, step: TrainingStep, accuracy: Accuracy, scheduling: Scheduling, work: Workspace
    ) -> None:
        self.step, self.accuracy, self.scheduling, self.work = step, accuracy, scheduling, work
        self.random = np.random.default_rng(SEED)
        self.diagnosis: Diagnosis | None = None

    def starting_state(self, trial: Trial, count: int) -> dict[str, Array]:
        """The gradient must show in the update, which from zeros Adam would reduce to its sign."""
        state = self.step.first_values()
        state |= {RATE: np.array(1, np.float32), COUNT: np.array(count, np.int32)}
        for weight in self.step.net.ports_of("weight"):
            gradient = trial.expected[own_name("gradient", weight)]
            scale = max(float(np.abs(gradient).max()), SMALLEST_MAGNITUDE)
            drawn = {
                "momentum": self.random.uniform(-0.1, 0.1, gradient.shape) * scale,
                "variance": self.random.uniform(0.001, 0.002, gradient.shape) * scale**2,
            }
            for moment in self.step.optimizer.moments:
                state[own_name(moment, weight)] = np.asarray(drawn[moment], np.float32)
        return state

    def difference(
        self, results: Mapping[str, Array], old: Mapping[str, Array], new: Mapping[str, Array]
    ) -> str | None:
        """It is a state's change that is compared, since that is small beside the state."""
        count = np.asarray(old[COUNT] + 1, np.int32)
        expected = {LOSS: results[LOSS], COUNT: count}
        for weight in self.step.net.ports_of("weight"):
            names = self.step.state_names(weight)
            given = {role: old[name] for role, name in names.items()}
            given |= {"gradient": results[own_name("gradient", weight)], "count": count}
            updated = self.step.optimizer.updated(given | {"rate": old[RATE]})
            expected |= {names[role]: values for role, values in updated.items()}
        for name, values in expected.items():
            wanted, got = (np.asarray(x - old.get(name, 0)) for x in (values, new[name]))
            if found := self.accuracy.compare(new[name], wanted, got):
                advice = f"; if that is acceptable, raise {found.option}" if found.option else ""
                return f"in {'the change of ' * (name in old)}'{name}', {found.text}{advice}"
        return None

    def check(self, container: Path, trial: Trial, number: int) -> None:
        net = self.step.net
        old = self.starting_state(trial, EARLIER_STEPS[number % len(EARLIER_STEPS)])
        new = self.work.replay(self.step.entry(), container, trial.inputs | old)
        if not (difference := self.difference(trial.expected, old, new)):
            return
        # An activation that is nearly zero may fall on either side of a ReLU's kink, and move a
        # gradient by far more than a rounding. Each node must then be right on its own inputs.
        diagnosis = self.diagnosis or Diagnosis(net, self.accuracy, self.scheduling, self.work)
        self.diagnosis = diagnosis
        diagnosis.run(trial)
        wrong = next((x for x in net.steps if not diagnosis.is_right_alone(x)), None)
        if wrong or self.difference(outputs_in(self.step, diagnosis.values), old, new):
            raise Refusal(
                f"{wrong.origin if wrong else 'the update'} is the first that differs from the "
                f"reference, in a step on {trial.description}: {difference}"
            )
        say(
            f"warning: on {trial.description}, a step differs from the reference's, since a near "
            "tie falls the other way or a rounding grows; each node is right on its own inputs"
        )
