"""Gradients of the operators that rearrange, repeat or interpolate elements."""

import math

import numpy as np
from onnx import TensorProto

from ...graph.steps import Call
from ...reference import evaluate
from ...values import Array, Unsupported, tensor_value
from ..terms import Term, integers
from .registry import Node, rule

rule("Expand")(lambda node, _: node.dy)
rule("Flatten Reshape Squeeze Unsqueeze")(lambda node, _: node.dy.reshape(*node.x.shape))


@rule("Transpose")
def transpose(node: Node, _: int) -> Term:
    return node.dy.permute(*np.argsort(node.setting("perm", range(node.x.ndim)[::-1])).tolist())


@rule("Concat", None)
def concat(node: Node, at: int) -> Term:
    axis, starts = node.setting("axis"), [0] * node.y.ndim
    starts[axis] = sum(node.input(earlier).shape[axis] for earlier in range(at))
    return node.dy.cut(starts, node.input(at).shape)


@rule("Split")
def split(node: Node, _: int) -> Term:
    first, *others = (
        gradient or node.x.like(np.zeros(tensor_value(part).shape, np.float32))
        for gradient, part in zip(node.gradients, node.step.outputs)
    )
    return first.apply("Concat", *others, axis=node.setting("axis", 0))


@rule("Tile")
def tile(node: Node, _: int) -> Term:
    pairs = [n for x, y in zip(node.x.shape, node.y.shape) for n in (y // x, x)]
    return node.dy.reshape(*pairs).sum(range(0, len(pairs), 2)).reshape(*node.x.shape)


@rule("DepthToSpace")
def depth_to_space(node: Node, _: int) -> Term:
    (batch, _, height, width), side = node.x.shape, node.setting("blocksize")
    order = (1, 3, 5) if node.setting("mode") == "CRD" else (3, 5, 1)
    blocks = node.dy.reshape(batch, -1, height, side, width, side)
    return blocks.permute(0, *order, 2, 4).reshape(*node.x.shape)


def sent_back(dy: Term, axis: int, shares: Term | Array) -> Term:
    """shares[i, j] is how much of x's place i on this axis went into y's place j."""
    before, after = dy.shape[:axis], dy.shape[axis + 1 :]
    lines = dy.reshape(math.prod(before), -1, math.prod(after))
    return (dy.like(shares) @ lines).reshape(*before, -1, *after)


@rule("Gather")
def gather(node: Node, _: int) -> Term:
    axis, shape = node.setting("axis", 0) % node.x.ndim, node.x.shape
    indices = node.input(1).apply("Cast", to=TensorProto.INT32).reshape(1, -1)
    places = np.arange(shape[axis], dtype=np.int32)[:, None]
    hits = (indices + shape[axis]).where(indices < 0, indices).equals(places)
    return sent_back(node.dy.reshape(*shape[:axis], -1, *shape[axis + 1 :]), axis, hits.as_floats())


@rule("Slice")
def slice_out(node: Node, _: int) -> Term:
    dy, rank = node.dy, node.x.ndim
    starts, ends = node.setting("starts", position=1), node.setting("ends", position=2)
    axes, steps = node.setting("axes", range(rank), 3), node.setting("steps", [1] * rank, 4)
    for axis, start, end, step in zip(axes, starts, ends, steps):
        length = node.x.shape[axis]
        taken = np.arange(length)[max(start, -length) : end : step]
        if step == 1:
            widths = integers([taken[0], length - 1 - taken[-1]])
            dy = dy.apply("Pad", widths, 0, integers([axis]))
        else:
            dy = sent_back(dy, axis % rank, np.equal.outer(range(length), taken).astype(np.float32))
    return dy


def shares_along(node: Node, axis: int) -> Array:
    """Asks the reference what becomes of ones at each place of the axis in turn."""
    rows = []
    for place in range(node.x.shape[axis]):
        probe = np.zeros(node.x.shape, np.float32)
        np.moveaxis(probe, axis, 0)[place] = 1
        call = Call(node.step.node, node.step.opset, [probe, *node.step.inputs[1:]])
        result = np.moveaxis(np.asarray(evaluate(call, {})[0]), axis, 0)
        rows.append(result.reshape(len(result), -1)[:, 0].copy())
    return np.array(rows)


def by_probing(node: Node, axes: list[int]) -> Term:
    """For an operator that takes weighted averages along each of these axes by itself."""
    if len(node.step.variable_inputs()) > 1:
        raise Unsupported("it has a gradient only if its other inputs are constants")
    dy = node.dy
    for axis in axes:
        dy = sent_back(dy, axis, shares_along(node, axis))
    return dy


@rule("Pad")
def pad(node: Node, _: int) -> Term:
    rank = node.x.ndim
    widths, axes = node.setting("pads", position=1), node.setting("axes", range(rank), 3)
    if node.setting("mode", "constant") == "constant":
        return node.dy.apply("Pad", -integers(widths), 0, integers(axes))
    pairs = zip(axes, widths, widths[len(widths) // 2 :])
    return by_probing(node, [axis % rank for axis, before, after in pairs if before or after])


@rule("Resize Upsample")
def resize(node: Node, _: int) -> Term:
    if node.setting("coordinate_transformation_mode") == "tf_crop_and_resize":
        raise Unsupported("it has no gradient with tf_crop_and_resize")
    # Even an axis that keeps its length moves a little, if its scale is not quite 1.
    is_spatial = [axis > 1 or x != y for axis, (x, y) in enumerate(zip(node.x.shape, node.y.shape))]
    return by_probing(node, np.flatnonzero(is_spatial).tolist())
