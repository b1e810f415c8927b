"""A training step: the model, a loss, the gradients, and then every weight's update."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from .. import Refusal, network
from ..compiler.lower import byte_count, label
from ..compiler.plan import Buffer, Plan
from ..graph.steps import Origin, needed_for, sources_of
from ..network import Entry, Network, Port
from ..options import Options
from ..samples import spelled_as_port
from ..values import Array, Variable
from . import PREFIX, STEP
from .backward import gradients
from .losses import LOSSES
from .optimizers import Optimizer, count_kernel
from .terms import Term

LOSS, RATE, COUNT = (PREFIX + name for name in ("loss", "rate", "count"))
DEFAULT_RATES = {"sgd": 0.01, "adam": 0.001}
DEFAULT_MOMENTUM = 0.9


def judged_output(net: Network, name: str) -> Term:
    outputs = net.model.outputs
    if name not in outputs and (name or len(outputs) > 1):
        listed = ", ".join(f"'{x}'" for x in outputs)
        raise Refusal(f"--loss must name one of the outputs {listed}, as in {outputs[0]}=mse")
    name = name or outputs[0]
    value = net.tracer.values[name]
    if not isinstance(value, Variable) or value.dtype != np.float32 or value.rows:
        raise Refusal(f"a loss needs a float32 output that the weights decide, and '{name}' is not")
    return Term(net.tracer, value)


def own_name(role: str, weight: Port) -> str:
    return spelled_as_port(f"{PREFIX}{role}.{weight.name}")


def add_gradients(net: Network, options: Options) -> None:
    """Its outputs become the loss, and the gradient of each weight that has one."""
    assert options.loss
    output = judged_output(net, options.loss.output)
    net.tracer.builder.origin = Origin(-1, LOSS, options.loss.kind)
    loss, target = LOSSES[options.loss.kind](output)
    weights = {cast(Variable, port.value): port for port in net.ports_of("weight")}
    found = gradients(loss, weights.keys())
    outputs = [Port("output", LOSS, LOSS, loss.value)] + [
        Port("output", name := own_name("gradient", weights[x]), name, gradient.value)
        for x, gradient in found.items()
    ]
    results = [port.value for port in outputs if isinstance(port.value, Variable)]
    net.steps = needed_for(net.tracer.builder.steps, results)
    used = sources_of(net.steps, results)
    inputs = [
        replace(port, name=spelled_as_port(PREFIX + port.name), index_range=None)
        for port in net.ports_of("input")
        if port.value in used
    ]
    net.name, net.ports = STEP, [*inputs, target, *(weights[x] for x in found), *outputs]
    network.enforce_requirements(net, results)
    for port in net.ports_of("output")[len(outputs) :]:
        port.name = PREFIX + port.name


@dataclass
class TrainingStep:
    # It ends with the gradients, and the optimiser's kernels follow it.
    net: Network
    optimizer: Optimizer
    rate: float

    def state_names(self, weight: Port) -> dict[str, str]:
        """The ports that an update changes, by the optimiser's names for them."""
        return {"weight": weight.name} | {x: own_name(x, weight) for x in self.optimizer.moments}

    def first_values(self) -> dict[str, Array]:
        """By port. The others start as zeros."""
        weights = {port.name: self.net.weights[port.tensor] for port in self.net.ports_of("weight")}
        return weights | {RATE: np.array(self.rate, np.float32)}

    def entry(self) -> Entry:
        weights = self.net.ports_of("weight")
        hidden = {own_name("gradient", port) for port in weights}
        states = [(name, x.value) for x in weights for name in self.state_names(x).values()]
        states.append((COUNT, Variable((), np.dtype(np.int32))))
        ports = [
            *self.net.ports_of("input"),
            Port("input", RATE, RATE, Variable((), np.dtype(np.float32)), is_optional=True),
            *(Port("input", name, name, value, is_state=True) for name, value in states),
            *(Port("output", name, name, value, is_state=True) for name, value in states),
            *(port for port in self.net.ports_of("output") if port.name not in hidden),
        ]
        if len({port.name for port in ports}) < len(ports) - len(states):
            raise Refusal("one of its inputs or weights has the name of the step's own; rename it")
        return Entry(name=STEP, ports=ports, images=self.net.images)

    def add_updates(self, plan: Plan) -> None:
        """No weight changes until every gradient is known."""
        for port in self.entry().ports_of("input"):
            buffer = plan.inputs.setdefault(port.name, Buffer(byte_count(port.value)))
            if port.is_state:
                plan.outputs[port.name] = buffer
        plan.kernels.append(count_kernel(plan.inputs[COUNT]))
        for weight in self.net.ports_of("weight"):
            names = self.state_names(weight) | {"rate": RATE, "count": COUNT}
            buffers = {role: plan.inputs[name] for role, name in names.items()}
            buffers["gradient"] = plan.outputs.pop(own_name("gradient", weight))
            title = label([Origin(-1, f"update of {weight.name}", "")])
            plan.kernels.append(self.optimizer.kernel(title, buffers))


def training_step(net: Network, options: Options) -> TrainingStep:
    add_gradients(net, options)
    kind = options.optimizer or "sgd"
    kept = DEFAULT_MOMENTUM if options.momentum is None else options.momentum
    rate = DEFAULT_RATES[kind] if options.learning_rate is None else options.learning_rate
    return TrainingStep(net, Optimizer(kind == "adam", kept, options.weight_decay or 0), rate)
