"""Gradients of reductions, normalisations and matrix products."""

import math
from collections.abc import Sequence

from ...values import Unsupported
from ..terms import Term
from .registry import Node, rule

EPSILON = 1e-5
# Before this opset, a softmax spans its axis and all that follow.
ONE_AXIS_SINCE = 13


def reduced_axes(node: Node) -> list[int]:
    rank = node.x.ndim
    if node.step.op_type.startswith("Global"):
        return list(range(2, rank))
    unnamed = () if node.setting("noop_with_empty_axes") else range(rank)
    return sorted({axis % rank for axis in node.setting("axes", position=1) or unnamed})


def with_axes(node: Node, reduced: Term) -> Term:
    axes = reduced_axes(node)
    return reduced.reshape(*(1 if at in axes else size for at, size in enumerate(node.x.shape)))


@rule("ReduceSum")
def total(node: Node, _: int) -> Term:
    return with_axes(node, node.dy).expand(node.x.shape)


@rule("ReduceMean GlobalAveragePool")
def mean(node: Node, _: int) -> Term:
    share = math.prod(node.y.shape) / math.prod(node.x.shape)
    return with_axes(node, node.dy * share).expand(node.x.shape)


@rule("ReduceL2")
def length(node: Node, _: int) -> Term:
    return node.x * with_axes(node, (node.dy / node.y).where(node.y > 0))


@rule("ReduceMax ReduceMin GlobalMaxPool")
def extreme(node: Node, _: int) -> Term:
    """Elements that tie share the gradient."""
    wins = node.x.equals(with_axes(node, node.y)).as_floats()
    return wins * (with_axes(node, node.dy) / wins.sum(reduced_axes(node)))


def softmax_axes(node: Node) -> Sequence[int]:
    rank = node.x.ndim
    if node.step.opset >= ONE_AXIS_SINCE:
        return [node.setting("axis", -1) % rank]
    return range(node.setting("axis", 1) % rank, rank)


@rule("Softmax")
def softmax(node: Node, _: int) -> Term:
    return node.y * (node.dy - (node.dy * node.y).sum(softmax_axes(node)))


@rule("LogSoftmax")
def log_softmax(node: Node, _: int) -> Term:
    return node.dy - node.y.apply("Exp") * node.dy.sum(softmax_axes(node))


def inverse_root(node: Node, variance: Term) -> Term:
    return (variance + float(node.setting("epsilon", EPSILON))).apply("Sqrt").apply("Reciprocal")


def normalization(
    node: Node, at: int, scale: Term, groups: Sequence[int], axes: Sequence[int]
) -> Term:
    """In the shape `groups`, x is normalised over the axes; then it is scaled and shifted."""
    if at == 2:
        return node.dy
    x, is_centred = node.x.reshape(*groups), node.step.op_type != "RMSNormalization"
    x = x - x.mean(axes) if is_centred else x
    factor = inverse_root(node, (x * x).mean(axes))
    normal = x * factor
    if at == 1:
        return node.dy * normal.reshape(*node.x.shape)
    dy = (node.dy * scale).reshape(*groups)
    centred = dy - dy.mean(axes) if is_centred else dy
    return ((centred - normal * (dy * normal).mean(axes)) * factor).reshape(*node.x.shape)


@rule("LayerNormalization RMSNormalization", 3)
def layer_normalization(node: Node, at: int) -> Term:
    axes = range(node.setting("axis", -1) % node.x.ndim, node.x.ndim)
    return normalization(node, at, node.input(1), node.x.shape, axes)


def for_channels(node: Node, at: int, gradient: Term) -> Term:
    """Sums what belongs to a vector with an element for each channel."""
    if not at:
        return gradient
    stored = node.input(at)
    return gradient.summed_to(stored.along_channels(gradient.ndim).shape).reshape(*stored.shape)


@rule("InstanceNormalization GroupNormalization", 3)
def group_normalization(node: Node, at: int) -> Term:
    batch, channels, *_ = node.x.shape
    if node.input(1).shape != (channels,):
        raise Unsupported("it has a gradient only with a scale for each channel, as in opset 21")
    groups = batch, node.setting("num_groups", channels), -1
    scale = node.input(1).along_channels(node.x.ndim)
    return for_channels(node, at, normalization(node, at, scale, groups, [2]))


@rule("BatchNormalization", 3)
def batch_normalization(node: Node, at: int) -> Term:
    """Its statistics stay as they are."""
    if node.setting("training_mode"):
        raise Unsupported("it has no gradient in training mode; export in evaluation mode")
    scale, centre, variance = (node.input(x).along_channels(node.x.ndim) for x in (1, 3, 4))
    factor = inverse_root(node, variance)
    slope = 1 if at == 2 else (node.x - centre) * factor if at else scale * factor
    return for_channels(node, at, node.dy * slope)


def product_gradient(a: Term, b: Term, dy: Term, at: int) -> Term:
    if not at:
        return dy @ b.swap(-1, -2)
    if b.ndim == 2:
        # One product then sums over the batch too.
        a, dy = a.reshape(-1, a.shape[-1]), dy.reshape(-1, dy.shape[-1])
    return a.swap(-1, -2) @ dy


@rule("MatMul", 2)
def matmul(node: Node, at: int) -> Term:
    a, b, shape = node.x, node.input(1), node.y.shape
    if b.ndim == 1:
        b, shape = b.reshape(-1, 1), (*shape, 1)
    if a.ndim == 1:
        a, shape = a.reshape(1, -1), (*shape[:-1], 1, shape[-1])
    gradient = product_gradient(a, b, node.dy.reshape(*shape), at)
    return gradient.summed_to((a, b)[at].shape).reshape(*node.input(at).shape)


@rule("Gemm", 3)
def gemm(node: Node, at: int) -> Term:
    dy = node.dy * float(node.setting("beta" if at == 2 else "alpha", 1))
    if at == 2:
        return dy
    turned = [node.setting("transA"), node.setting("transB")]
    a, b = (node.input(x).swap(0, 1) if turned[x] else node.input(x) for x in range(2))
    gradient = product_gradient(a, b, dy, at)
    return gradient.swap(0, 1) if turned[at] else gradient
