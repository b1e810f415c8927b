"""The steps from a model's file to a checked container."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from . import Refusal, model, network
from .accuracy import Accuracy, is_quantized_model
from .checking import Checker
from .compiler.carry import carry_state
from .compiler.kernels import Scheduling
from .compiler.lower import lower
from .compiler.plan import Buffer, Plan
from .files import deliver, would_overwrite
from .limits import memory_limit
from .network import Entry, Network, Port
from .options import Options
from .reference import ReferenceFailure
from .rounding import round_weights
from .training.stored import load_weights
from .trials import Trial, make_trials
from .tuning import improve
from .values import Array, Variable
from .workspace import Workspace, show_progress

VECTOR_SEED = 1


def blank(port: Port) -> Array:
    zeros = np.zeros(port.value.shape, port.value.dtype)
    return port.index_range.made_safe(zeros) if port.index_range else zeros


def compile_entry(net: Network, scheduling: Scheduling, constants: dict[bytes, Buffer]) -> Plan:
    ports = net.ports_of("input", "weight")
    with memory_limit("compiling it", net.model.size):
        return lower(
            net.steps,
            {port.name: port.value for port in ports if isinstance(port.value, Variable)},
            {port.name: port.value for port in net.ports_of("output")},
            scheduling,
            net.checked,
            constants=constants,
        )


def compile_entries(
    nets: list[Network], scheduling: Scheduling, work: Workspace, searches: bool
) -> list[Plan]:
    constants: dict[bytes, Buffer] = {}
    plans = [compile_entry(net, scheduling, constants) for net in nets]
    improve(plans, scheduling, work, searches)
    for plan in plans:
        carry_state(plan)
        # A capture leaves out a buffer that no job uses, and the objects would then disagree.
        reads_any = any(x.contents is not None for kernel in plan.kernels for x in kernel.buffers)
        plan.shared = list(constants.values()) if len(nets) > 1 and reads_any else []
    return plans


def record_object(entry: Entry, plan: Plan, weights: Mapping[str, Array], work: Workspace) -> Path:
    """The recording runs on zeros, so that it can hold nothing of a sample."""
    ports = entry.ports_of("input", "weight")
    return work.record(entry, plan, {x.name: weights.get(x.tensor, blank(x)) for x in ports})


def test_vector(nets: list[Network], trials: list[list[Trial]], work: Workspace) -> str | None:
    """grlink's own draw may fail a check, and a sample must stay out of the container."""
    inputs: dict[str, Array] = {}
    for net, own in zip(nets, trials):
        accepted = next((trial for trial in own if not trial.has_sample), None)
        if net.checked and not accepted:
            return None
        if net.checked and accepted:
            inputs |= {port.name: accepted.inputs[port.tensor] for port in net.ports_of("input")}
    return work.write_inputs(inputs) if inputs else str(VECTOR_SEED)


def list_ports(nets: Sequence[Entry]) -> None:
    for port in {port.name: port for net in nets for port in net.ports}.values():
        role = "state" if port.is_state else port.role
        print(f"{role:6} {port.name} {port.value.dtype}{list(port.value.shape)}", flush=True)


@contextmanager
def naming_model(options: Options) -> Iterator[None]:
    try:
        yield
    except (Refusal, ReferenceFailure) as refusal:
        name = "standard input" if options.model == "-" else options.model
        raise Refusal(*(f"{name}: {line}" for line in refusal.args)) from refusal


def take_weights(loaded: model.Model, options: Options) -> None:
    if any(would_overwrite(options.destination(), str(x)) for x in loaded.data_files):
        raise Refusal("the output would overwrite its external data")
    if loaded.tflite and (options.loaded or options.trained):
        raise Refusal("--train and --load need an ONNX model")
    load_weights(loaded.proto.graph, options.loaded)


def load_models(options: Options) -> list[model.Model]:
    models = model.load(options.model, list(options.shape_sets().values()))
    for loaded in models:
        take_weights(loaded, options)
    return models


def write_model(options: Options, work: Workspace) -> None:
    """Its open dimensions stay open."""
    with naming_model(options):
        loaded = model.read(options.model)
        take_weights(loaded, options)
    result = work.folder / "model.onnx"
    result.write_bytes(loaded.proto.SerializeToString())
    deliver(result, options.output)


def record(options: Options, work: Workspace) -> None:
    with naming_model(options):
        models = load_models(options)
        size = sum(loaded.size for loaded in models)
        with memory_limit("working out its constants", size):
            originals = [round_weights(x, options.bits) if options.bits else None for x in models]
            nets = network.build(models, options)
        scheduling = Scheduling(work.find_gpu(), options.fp16, options.bits)
        show_progress("running the reference")
        with memory_limit("running it on the CPU", size):
            references, trials = zip(*map(make_trials, nets))
        show_progress("compiling")
        plans = compile_entries(nets, scheduling, work, options.tune)
        recorded = [record_object(net, plan, net.weights, work) for net, plan in zip(nets, plans)]
        container = work.link(recorded, test_vector(nets, list(trials), work))
        for net, reference, own, original in zip(nets, references, trials, originals):
            checker = Checker(net, Accuracy(net.steps, options), scheduling, work, reference)
            for trial in own:
                checker.check(container, trial, original)
            if options.fp16 or options.bits or is_quantized_model(net.steps):
                checker.report_errors()
    if options.check:
        list_ports(nets)
    else:
        deliver(recorded[0] if options.output.endswith(".gro") else container, options.output)
