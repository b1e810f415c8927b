"""The steps from a model's file to a checked container that trains it."""

from .. import Refusal, network, say
from ..accuracy import Accuracy
from ..checking import Checker
from ..compiler.kernels import Scheduling
from ..files import deliver
from ..limits import memory_limit
from ..model import Model
from ..network import Network
from ..options import Options
from ..record import (
    compile_entries,
    list_ports,
    load_models,
    naming_model,
    record_object,
    test_vector,
)
from ..trials import Trial, make_trials
from ..values import Array
from ..workspace import Workspace, show_progress
from .checking import StepChecker, with_targets
from .selection import chosen_weights
from .step import TrainingStep, training_step


def traced(model: Model, options: Options, weights: dict[str, Array]) -> Network:
    """These weights are ports."""
    net, _ = network.prepare(model, options, "")
    net.weights = dict(weights)
    network.complete(net, options)
    return net


def check_samples(models: list[Model], options: Options) -> None:
    complaints = [network.prepare(model, options, "")[1] for model in models]
    for number, complaint in complaints[0].items():
        if number in complaints[-1]:
            raise Refusal(complaint)


def build_step(
    model: Model, options: Options, weights: dict[str, Array]
) -> tuple[TrainingStep, list[Trial]]:
    """Weights that the loss does not vary with become constants again."""
    net = traced(model, options, weights)
    _, trials = make_trials(net)
    step = training_step(net, options)
    trained = {port.tensor: weights[port.tensor] for port in net.ports_of("weight")}
    if not trained:
        raise Refusal("the loss depends on none of the weights that --train names")
    if len(trained) == len(weights):
        return step, with_targets(step, trials)
    for name in (name for name in weights if name not in trained):
        say(f"warning: the loss has no gradient for '{name}', so it is not trained")
    return build_step(model, options, trained)


def record_training(options: Options, work: Workspace) -> None:
    with naming_model(options):
        models = load_models(options)
        check_samples(models, options)
        scheduling = Scheduling(work.find_gpu())
        show_progress("running the reference")
        with memory_limit("running it on the CPU", sum(model.size for model in models)):
            weights = chosen_weights(models[0].proto.graph, options.trained)
            step, step_trials = build_step(models[0], options, weights)
            infer = traced(models[-1], options, step.net.weights)
            reference, trials = make_trials(infer)
        show_progress("compiling")
        nets, entry = [step.net, infer], step.entry()
        step_plan, infer_plan = compile_entries(nets, scheduling, work, options.tune)
        step.add_updates(step_plan)
        recorded = [
            record_object(entry, step_plan, step.first_values(), work),
            record_object(infer, infer_plan, infer.weights, work),
        ]
        container = work.link(recorded, test_vector(nets, [step_trials, trials], work))
        checker = Checker(infer, Accuracy(infer.steps, options), scheduling, work, reference)
        for trial in trials:
            checker.check(container, trial, None)
        step_checker = StepChecker(step, Accuracy(step.net.steps, options), scheduling, work)
        for number, trial in enumerate(step_trials):
            step_checker.check(container, trial, number)
    if options.check:
        list_ports([infer, entry])
    else:
        deliver(container, options.output)
