"""The steps from a function to a checked container."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from tinygrad import Tensor, dtypes

from ..onnx import Refusal
from ..onnx.accuracy import Accuracy
from ..onnx.compiler.kernels import Scheduling
from ..onnx.compiler.plan import Buffer, Plan
from ..onnx.files import deliver
from ..onnx.main import check_writable
from ..onnx.network import ENTRY, Entry, Port, make_port
from ..onnx.options import Options
from ..onnx.record import VECTOR_SEED, record_object
from ..onnx.samples import spelled_as_port
from ..onnx.trials import SEED, SEEDED_COUNT
from ..onnx.tuning import improve
from ..onnx.values import Array, Variable
from ..onnx.workspace import Workspace
from .capture import capture, for_the_gpu
from .lowering import lower_capture, outline
from .subject import Function, Subject, borrowing
from .tools import workspace

Example: TypeAlias = Mapping[str, ArrayLike | Tensor]
Arrays: TypeAlias = dict[str, Array]


@dataclass
class Call:
    """On the CPU. The state is among both."""

    inputs: Arrays
    results: Arrays


def port_for(role: str, name: object, values: Array) -> Port:
    if not isinstance(name, str) or not name or spelled_as_port(name) != name:
        raise Refusal(f"a port can't be called {name!r}")
    return make_port(role, name, Variable(values.shape, values.dtype))


def arrays_of(example: Example) -> Arrays:
    """A float64, which NumPy makes by default, becomes a float32."""
    arrays = {}
    for name, given in example.items():
        values = given.numpy() if isinstance(given, Tensor) else np.asarray(given)
        values = values.astype(np.float32) if values.dtype.name == "float64" else values
        arrays[name] = values.astype(port_for("input", name, values).value.dtype.name)
    return arrays


def varied(values: Array, random: np.random.Generator) -> Array:
    """Its own elements are surely in the function's domain, but a blank would show nothing."""
    if values.dtype.kind == "f" and (values == values.flat[0]).all():
        return np.asarray(random.uniform(0, 1, values.shape), values.dtype)
    return random.permutation(values.reshape(-1)).reshape(values.shape)


def inputs_of_calls(inputs: Example | Sequence[Example]) -> list[Arrays]:
    if isinstance(inputs, Mapping):
        first, random = arrays_of(inputs), np.random.default_rng(SEED)
        others = range(SEEDED_COUNT - 1)
        return [first, *({name: varied(x, random) for name, x in first.items()} for _ in others)]
    calls = list(map(arrays_of, inputs))
    if len({frozenset((name, x.shape, x.dtype) for name, x in c.items()) for c in calls}) != 1:
        raise Refusal("a list of inputs needs examples with equal names, shapes and types")
    return calls + calls[-1:] * (SEEDED_COUNT - len(calls))


def run_on_cpu(subject: Subject, calls: Sequence[Arrays]) -> Iterator[Call]:
    for inputs in calls:
        before = subject.values()
        outputs = subject.run(inputs)
        names = [*inputs, *outputs, *before]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Refusal(f"two of its inputs, outputs and state are called '{twice}'; rename one")
        yield Call(inputs | before, outputs | subject.values())


def compile_call(subject: Subject, inputs: Arrays, scheduling: Scheduling) -> tuple[Plan, bool]:
    """Also says whether it computes in float16."""
    homes = {name: home.base for name, home in subject.homes.items()}
    name, constants = getattr(subject.function, "__name__", "function"), dict[bytes, Buffer]()
    captures = [capture(subject, inputs) for _ in range(2)]
    plan, again = (lower_capture(x, homes, scheduling, constants, name) for x in captures)
    if outline(plan) != outline(again):
        raise Refusal(
            "it does other work on each call, so it depends on something that Python changes; "
            "make that an input, or a tensor in `state`"
        )
    if not plan.outputs:
        raise Refusal("it returns nothing and changes no state")
    return plan, any(u.dtype == dtypes.half for x in captures[0].calls for u in x.toposort())


def entry_for(name: str, plan: Plan, call: Call, inputs: Arrays) -> Entry:
    """State that is only read is a weight."""
    ports = [
        port_for("input" if x in inputs or x in plan.outputs else "weight", x, call.inputs[x])
        for x in plan.inputs
    ]
    ports += [port_for("output", x, call.results[x]) for x in plan.outputs]
    for port in ports:
        port.is_state = port.name in plan.inputs and port.name in plan.outputs
    return Entry(name=name, ports=ports)


def check(
    entry: Entry, container: Path, calls: Sequence[Call], accuracy: Accuracy, work: Workspace
) -> None:
    """Each replay starts from the CPU's state, so that no difference builds up."""
    for number, call in enumerate(calls, 1):
        replayed = work.replay(entry, container, call.inputs)
        for name, expected in call.results.items():
            actual = replayed.get(name, call.inputs.get(name))
            if actual is None:
                raise Refusal(f"it returns '{name}' only on some calls")
            if found := accuracy.compare(expected, expected, actual):
                raise Refusal(
                    f"on call {number}, '{name}' differs from the CPU's: {found.text}"
                    + ("; if that is acceptable, raise `tolerance`" if found.option else "")
                )
    for port in entry.ports_of("output"):
        if all(np.isnan(call.results[port.name]).all() for call in calls):
            raise Refusal(f"'{port.name}' is always NaN; give inputs that are like the real ones")


def record(
    function: Function,
    *,
    inputs: Example | Sequence[Example] = MappingProxyType({}),
    state: Mapping[str, Tensor] = MappingProxyType({}),
    gpu: str | None = None,
    output: str | os.PathLike[str],
    entry: str = ENTRY,
    tolerance: float | None = None,
    tune: bool = False,
) -> None:
    """Writes a container that does what one call of `function(**inputs)` does.

    `inputs` has an example of each, and `state` the tensors that the function changes. The
    container is compared with the function on three calls or more, and a Refusal says why there
    is none. docs/guide/tinygrad.md is the manual.
    """
    check_writable(path := os.fspath(output))
    examples = inputs_of_calls(inputs)
    with workspace(gpu) as work:
        scheduling = Scheduling(work.find_gpu())
        with borrowing(function, state) as subject:
            calls = list(run_on_cpu(subject, examples[:1]))
            plan, has_halves = compile_call(subject, examples[0], scheduling)
            # These also replace any tensor of the capture's that the function has kept.
            calls += run_on_cpu(subject, examples[1:])
        described = entry_for(entry, plan, calls[0], examples[0])
        with for_the_gpu():
            improve([plan], scheduling, work, tune)
        first_state = {name: calls[0].inputs[name] for name in subject.state}
        recorded = record_object(described, plan, first_state, work)
        container = work.link([recorded], str(VECTOR_SEED))
        accuracy = Accuracy([], Options(tolerance=tolerance, steps=None, fp16=has_halves))
        check(described, container, calls, accuracy, work)
        deliver(recorded if path.endswith(".gro") else container, path)
