"""Each loss takes a model's output, and gives its mean over the batch and the target's port."""

from collections.abc import Callable

import numpy as np

from .. import Refusal
from ..graph.steps import Step
from ..indices import IndexRange
from ..network import Port
from ..values import Variable, tensor_value
from . import PREFIX
from .rules.reductions import softmax_axes
from .rules.registry import Node
from .terms import Term

TARGET = f"{PREFIX}target"
IMAGE_RANK = 4
# It fills the unused places of a last batch.
IGNORED = -1


def producer(output: Term, *op_types: str) -> Node | None:
    """Looks through any change of shape."""
    builder, value = output.tracer.builder, output.value
    while reshaping := builder.producer(value, "Flatten", "Reshape", "Squeeze", "Unsqueeze"):
        value = tensor_value(reshaping.inputs[0])
    found = builder.producer(value, *op_types)
    return Node(output.tracer, found, []) if isinstance(found, Step) else None


def scores_of(output: Term) -> tuple[Term, int]:
    """With the axis of the classes. A model's own softmax is left out, since the loss has one."""
    if not (last := producer(output, "Softmax", "LogSoftmax")):
        return output, 1 if output.ndim == IMAGE_RANK else output.ndim - 1
    first, *others = softmax_axes(last)
    return (last.x.reshape(*last.x.shape[:first], -1) if others else last.x), first


def mean_of(terms: Term) -> Term:
    return terms.mean(range(terms.ndim)).reshape()


def cross_entropy(output: Term) -> tuple[Term, Port]:
    scores, axis = scores_of(output)
    if not scores.ndim or scores.shape[axis] < 2:
        raise Refusal(f"cross-entropy needs two classes or more, but it gives {list(scores.shape)}")
    before, classes, after = scores.shape[:axis], scores.shape[axis], scores.shape[axis + 1 :]
    target = Variable((*before, *after), np.dtype(np.int32))
    labels = Term(output.tracer, target).reshape(*before, 1, *after)
    hits = labels.equals(np.arange(classes, dtype=np.int32).reshape(-1, *[1] * len(after)))
    counted = mean_of((labels > IGNORED).as_floats()).apply("Max", 1 / np.prod(labels.shape))
    loss = -mean_of(scores.apply("LogSoftmax", axis=axis).where(hits).sum([axis])) / counted
    domain = IndexRange(IGNORED, classes - 1, 0, classes - 1)
    return loss, Port("input", TARGET, TARGET, target, domain)


def binary_cross_entropy(output: Term) -> tuple[Term, Port]:
    last, target = producer(output, "Sigmoid"), Variable(output.shape, np.dtype(np.float32))
    scores = last.x.reshape(*output.shape) if last else output
    loss = mean_of(scores.apply("Softplus") - scores * Term(output.tracer, target))
    return loss, Port("input", TARGET, TARGET, target, IndexRange(0, 1, 0, 1))


def mean_squared_error(output: Term) -> tuple[Term, Port]:
    target = Variable(output.shape, np.dtype(np.float32))
    error = output - Term(output.tracer, target)
    return mean_of(error * error), Port("input", TARGET, TARGET, target)


LOSSES: dict[str, Callable[[Term], tuple[Term, Port]]] = {
    "cross-entropy": cross_entropy,
    "binary-cross-entropy": binary_cross_entropy,
    "mse": mean_squared_error,
}
