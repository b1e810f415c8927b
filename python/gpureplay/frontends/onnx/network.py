"""A traced model with its ports: what is compiled, recorded and checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import cast

import numpy as np

from . import Refusal, say
from .bounds import unproven
from .compiler.tensors import COMPUTED_AS
from .graph.requirements import ALL_MET, CHECK_PORT, NO_NODE, Requirement, distinct, requirements_of
from .graph.steps import Origin, Step, needed_for, sources_of
from .graph.tracer import Problem, Tracer, stored_constants
from .images import ImageInput, image_inputs
from .indices import IndexRange, index_ranges
from .limits import LARGEST_RANK
from .model import Model
from .options import Options
from .samples import read_samples, spelled_as_port
from .state import carried_part, latest, state_pairs
from .values import Array, NeedsConstant, Rows, Sizes, Value, Variable, tensor_value

ENTRY = "infer"
PORT_TYPES = COMPUTED_AS.keys() - {"float64"}


@dataclass
class Port:
    role: str
    # The model's name for it, which is empty for the count of a padded list, and for the check.
    tensor: str
    name: str
    value: Variable | Array
    index_range: IndexRange | None = None
    # A state is listed as an input and as an output, which have one name.
    is_state: bool = False
    # An input that keeps its recorded value, unless the caller supplies another.
    is_optional: bool = False


@dataclass(kw_only=True)
class Entry:
    """What a recording needs to know of it."""

    name: str = ENTRY
    ports: list[Port] = field(default_factory=list)
    images: dict[str, ImageInput] = field(default_factory=dict)

    def ports_of(self, *roles: str) -> list[Port]:
        return [port for port in self.ports if port.role in roles]


@dataclass
class Network(Entry):
    model: Model
    samples: dict[str, list[Array]]
    # Inputs that are not ports, because they are empty or decide a shape.
    frozen: dict[str, Array]
    # The file's values of the constants that are ports.
    weights: dict[str, Array]
    # The outputs that are fed back, by their inputs.
    states: dict[str, str]
    # What ends the names of its entry, inputs and outputs, if the container has several shapes.
    suffix: str
    tracer: Tracer = field(default_factory=Tracer)
    steps: list[Step] = field(default_factory=list)
    # Those that the GPU must check, because no port's domain ensures them.
    checked: list[Requirement] = field(default_factory=list)

    def as_in_ports(self, results: dict[str, Array]) -> dict[str, Array]:
        """Cuts the reference's results for growing state down to what the ports keep."""
        return results | {
            port.tensor: latest(results[port.tensor], port.value.shape)
            for port in self.ports_of("output")
            if port.is_state
        }

    def reference_inputs(self, given: Mapping[str, Array]) -> dict[str, Array]:
        return self.frozen | {
            name: self.images[name].elements(values)
            if name in self.images and self.images[name].is_camera
            else values
            for name, values in given.items()
        }


def port_name(tensor: str) -> str:
    name = spelled_as_port(tensor)
    if name != tensor:
        say(f"warning: a port can't be called '{tensor}', so it is '{name}'")
    return name


def make_port(role: str, tensor: str, value: Value) -> Port:
    if value is None or isinstance(value, list):
        raise Refusal(f"{role} '{tensor}' is not a tensor, and a port must be one")
    for is_wrong, cause in (
        (value.dtype.name not in PORT_TYPES, "a port can't have that type"),
        (value.ndim > LARGEST_RANK, f"a port may have up to {LARGEST_RANK} dimensions"),
        (0 in value.shape, "a port can't be empty"),
    ):
        if is_wrong:
            raise Refusal(f"{role} '{tensor}' is {value.dtype}{list(value.shape)}, but {cause}")
    return Port(role, tensor, port_name(tensor), value)


def matching_weights(model: Model, patterns: list[str]) -> dict[str, Array]:
    """A wildcard passes over single numbers and int64 tensors, which are seldom trained."""
    if not patterns:
        return {}
    constants = stored_constants(model.proto.graph)
    found: dict[str, Array] = {}
    for pattern in patterns:
        matches = (
            {pattern: constants[pattern]}
            if pattern in constants
            else {
                name: values
                for name, values in constants.items()
                if fnmatchcase(name, pattern)
                and values.size > 1
                and values.dtype.name in PORT_TYPES - {"int64"}
            }
        )
        if not matches:
            raise Refusal(
                f"--weight '{pattern}' matches none of its constants, single numbers and "
                "int64 tensors aside"
            )
        found |= matches
    return found


def trace(network: Network, inputs: dict[str, Variable]) -> dict[str, Variable]:
    """Gives the variables of the inputs and the weights."""
    network.tracer = Tracer()
    variables = {name: x for name, x in inputs.items() if name not in network.frozen}
    variables |= {name: Variable(x.shape, x.dtype) for name, x in network.weights.items()}
    given: dict[str, Value] = {**network.frozen, **variables}
    for name, image in network.images.items():
        if image.is_camera:
            network.tracer.builder.origin = Origin(-1, name, "camera")
            given[name] = image.trace(network.tracer, variables[name])
    network.tracer.run_model(network.model.proto, given)
    return variables


def ports_behind(network: Network, variables: dict[str, Variable], value: Variable) -> list[str]:
    sources = sources_of(network.tracer.builder.steps, [value])
    return [name for name, variable in variables.items() if variable in sources]


def is_setting(variable: Variable) -> bool:
    """Whether an input is short enough to be a shape, an axis or the like, and not data."""
    return variable.ndim <= 1 and math.prod(variable.shape) <= 2 * LARGEST_RANK


def freeze(network: Network, variables: dict[str, Variable]) -> bool:
    """Makes constants of the ports that decide shapes, where their values are known."""
    known = {
        *network.weights,
        *(
            name
            for name, samples in network.samples.items()
            if len(samples) == 1 and is_setting(variables[name])
        ),
    }
    needs = [ports_behind(network, variables, x) for x in network.tracer.needed_constants()]
    chosen = dict.fromkeys(name for names in needs if known.issuperset(names) for name in names)
    for name in chosen:
        if network.weights.pop(name, None) is None:
            (network.frozen[name],) = network.samples.pop(name)
        say(f"warning: '{name}' decides a shape, so it keeps its value and is not a port")
    return bool(chosen)


def explain(network: Network, variables: dict[str, Variable], problem: Problem) -> str:
    text = f"{problem.origin}: {problem.cause}"
    if not isinstance(problem.cause, NeedsConstant):
        return text
    names = ports_behind(network, variables, problem.cause.variable)
    text += f", but depends on {' and '.join(map(repr, names)) or 'a node that is refused'}"
    can_freeze = names and all(is_setting(variables[name]) for name in names)
    return text + ("; to fix its value, give one --sample" if can_freeze else "")


def output_ports(network: Network, inputs: Mapping[str, Variable]) -> list[Port]:
    ports = []
    states = {result: source for source, result in network.states.items()}
    for name in network.model.outputs:
        ports.append(port := make_port("output", name, network.tracer.values[name]))
        if (source := states.get(name)) is not None:
            port.value = carried_part(network.tracer, source, inputs[source], port.value)
            port.name, port.is_state = spelled_as_port(source), True
        elif name in network.model.inputs:
            port.name = port_name(f"{port.name}_out")
            say(f"warning: '{name}' is an input too, so its output port is '{port.name}'")
        if isinstance(port.value, Variable) and port.value.rows:
            rows = port.value.rows
            network.tracer.builder.origin = Origin(-1, port.name, "")
            most = np.array([port.value.shape[rows.axis]], np.int32)
            count = tensor_value(network.tracer.apply("Min", rows.count, most))
            port.value.rows = Rows(rows.axis, cast(Variable, count))
            ports.append(Port("output", "", port_name(f"{port.name}_count"), count))
    return ports


def enforce_requirements(network: Network, results: list[Variable]) -> None:
    """Gives the ports their domains, and adds a check for what those leave open."""
    ports = {cast(Variable, port.value): port for port in network.ports_of("input", "weight")}
    requirements = requirements_of(network.steps, not network.model.tflite)
    limited = [variable for variable, port in ports.items() if not port.is_state]
    ranges = index_ranges(network.steps, limited, results, requirements)
    for variable, index_range in ranges.items():
        ports[variable].index_range = index_range
    network.checked = unproven(distinct(requirements), network.steps, ranges)
    if network.checked:
        network.ports.append(Port("output", "", CHECK_PORT, ALL_MET, IndexRange(*[NO_NODE] * 4)))


def port_variables(model: Model, images: Mapping[str, ImageInput]) -> dict[str, Variable]:
    return model.inputs | {
        name: Variable(image.frame_shape, np.dtype(np.uint8))
        for name, image in images.items()
        if image.is_camera
    }


def prepare(model: Model, options: Options, suffix: str) -> tuple[Network, dict[int, str]]:
    """Also says what is wrong with each sample that does not fit it."""
    images = image_inputs(model.inputs, options)
    states = state_pairs(options.states, options.finds_cache, model.inputs, model.outputs)
    inputs = port_variables(model, images)
    empty = {name: np.empty(x.shape, x.dtype) for name, x in inputs.items() if 0 in x.shape}
    samples, complaints = read_samples(options, inputs, images)
    samples = {name: values for name, values in samples.items() if name not in empty}
    weights = matching_weights(model, options.weights)
    network = Network(model, samples, empty, weights, states, suffix, images=images)
    network.name += suffix
    return network, complaints


def complete(network: Network, options: Options) -> None:
    inputs = port_variables(network.model, network.images)
    while freeze(network, variables := trace(network, inputs)):
        pass
    if network.tracer.problems:
        raise Refusal(*(explain(network, variables, x) for x in network.tracer.problems))
    if fixed := network.states.keys() & network.frozen.keys():
        raise Refusal(f"'{min(fixed)}' is empty or decides a shape, so it can't be state")
    outputs = output_ports(network, inputs)
    results = [port.value for port in outputs if isinstance(port.value, Variable)]
    network.steps = needed_for(network.tracer.builder.steps, results)
    used = sources_of(network.steps, results)
    for name in options.weights:
        if name in network.weights and variables[name] not in used:
            raise Refusal(f"--weight '{name}' names a constant that no output depends on")
    network.ports = [
        make_port("weight" if name in network.weights else "input", name, variable)
        for name, variable in variables.items()
        if name not in network.weights or variable in used
    ] + outputs
    for port in network.ports_of("input"):
        port.is_state = port.tensor in network.states
    enforce_requirements(network, results)
    if len({port.name for port in network.ports}) < len(network.ports) - len(network.states):
        raise Refusal("two of its inputs and outputs have the same name; rename one")
    for port in network.ports_of("input", "output"):
        port.name += "" if port.is_state else network.suffix


def check_shared(networks: Sequence[Network]) -> None:
    """All shapes have the same state and weight ports."""
    shapes: dict[str, Sizes] = {}
    for port in (port for network in networks for port in network.ports):
        if shapes.setdefault(port.name, port.value.shape) != port.value.shape:
            raise Refusal(
                f"state '{port.name}' is shared, so it can't be both "
                f"{list(shapes[port.name])} and {list(port.value.shape)}"
            )


def build(models: Sequence[Model], options: Options) -> list[Network]:
    """Gives a network for each set of shapes. A sample must fit one of them."""
    prepared = [prepare(x, options, suffix) for x, suffix in zip(models, options.shape_sets())]
    for number, complaint in prepared[0][1].items():
        if all(number in complaints for _, complaints in prepared):
            raise Refusal(complaint)
    networks = [network for network, _ in prepared]
    for network in networks:
        complete(network, options)
    check_shared(networks)
    return networks
