"""Gradients of convolutions and pools, which are convolutions themselves."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from ...graph.steps import OWN_OPSET, Call
from ...operators.windows import Slide, slides
from ...reference import evaluate
from ...values import Array, Unsupported, tensor_value
from ..terms import Term, integers
from .registry import Node, rule

LAYOUT = ("auto_pad", "ceil_mode", "dilations", "pads", "strides")


def slides_of(node: Node, image: Term, window: Sequence[int]) -> list[Slide]:
    given = node.step.attributes()
    return slides(image.shape[2:], window, **{x: given[x] for x in LAYOUT if x in given})


def overhang(axis: Slide) -> int:
    """How far the last window passes the end of the image. It is negative if it stops short."""
    return (axis.count - 1) * axis.stride + axis.reach - axis.before - axis.length


def layout_of(axes: Sequence[Slide]) -> dict[str, Any]:
    return {
        "strides": [axis.stride for axis in axes],
        "dilations": [axis.dilation for axis in axes],
        "pads": [axis.before for axis in axes] + [max(overhang(axis), 0) for axis in axes],
    }


def image_gradient(dy: Term, weights: Term, group: int, axes: Sequence[Slide]) -> Term:
    pads = [x.reach - 1 - x.before for x in axes] + [x.reach - 1 - overhang(x) for x in axes]
    if any(axis.stride > 1 for axis in axes) or min(pads) < 0:
        missed = [max(-overhang(axis), 0) for axis in axes]
        return dy.apply(
            "ConvTranspose", weights, group=group, output_padding=missed, **layout_of(axes)
        )
    # Conv has the faster kernels.
    filters, depth, *window = weights.shape
    by_channel = weights.reshape(group, filters // group, depth, -1).swap(1, 2)
    flipped = by_channel.apply("Slice", *integers([-1, -math.prod(window) - 1, 3, -1])[:, None])
    turned, dilations = flipped.reshape(group * depth, -1, *window), [x.dilation for x in axes]
    return dy.apply("Conv", turned, group=group, dilations=dilations, pads=pads)


def weight_gradient(image: Term, dy: Term, group: int, axes: Sequence[Slide]) -> Term:
    """dy slides over the image, and the batch takes the place of the channels."""
    batch, channels, *lengths = image.shape
    depth, layout = channels // group, layout_of(axes)
    layout["strides"], layout["dilations"] = layout["dilations"], layout["strides"]
    turned = image.reshape(batch, group, depth, -1).swap(0, 2).reshape(depth, -1, *lengths)
    sums = turned.apply("Conv", dy.swap(0, 1), group=group, **layout).swap(0, 1)
    return sums.cut([0] * sums.ndim, [*sums.shape[:2], *(axis.size for axis in axes)])


def bias_gradient(dy: Term) -> Term:
    return dy.sum([0, *range(2, dy.ndim)]).reshape(-1)


@rule("Conv", 3)
def conv(node: Node, at: int) -> Term:
    if at == 2:
        return bias_gradient(node.dy)
    weights, group = node.input(1), node.setting("group", 1)
    axes = slides_of(node, node.x, weights.shape[2:])
    if at:
        return weight_gradient(node.x, node.dy, group, axes)
    return image_gradient(node.dy, weights, group, axes)


@rule("ConvTranspose", 3)
def conv_transpose(node: Node, at: int) -> Term:
    if node.setting("output_shape") or node.setting("auto_pad", "").startswith("SAME"):
        raise Unsupported("it has no gradient with output_shape or auto_pad; give it pads")
    if at == 2:
        return bias_gradient(node.dy)
    weights, group = node.input(1), node.setting("group", 1)
    axes = slides_of(node, node.y, weights.shape[2:])
    for axis, count in zip(axes, node.x.shape[2:]):
        axis.count = count
    if at:
        return weight_gradient(node.dy, node.x, group, axes)
    sums = node.dy.apply("Conv", weights, group=group, **layout_of(axes))
    return sums.cut([0] * sums.ndim, node.x.shape)


def spread_over(node: Node, dy: Term, taps: Array, axes: Sequence[Slide]) -> Term:
    """Each plane by itself. dy has a channel for each of the taps' patterns."""
    weights = dy.like(taps.astype(np.float32).reshape(-1, 1, *(axis.size for axis in axes)))
    planes = dy.reshape(-1, weights.shape[0], *node.y.shape[2:])
    return image_gradient(planes, weights, 1, axes).reshape(*node.x.shape)


def tap_places(axes: Sequence[Slide]) -> Array:
    """Gives [taps, windows], with each one's place in the flattened plane, or -1 for padding."""
    places = np.zeros((1, 1), np.int32)
    for axis in axes:
        own, outer = axis.positions().T[None, :, None, :], places[:, None, :, None]
        is_inside = (outer >= 0) & (own >= 0) & (own < axis.length)
        joined = np.where(is_inside, outer * axis.length + own, -1)
        places = joined.reshape(len(places) * axis.size, -1).astype(np.int32)
    return places


@rule("AveragePool")
def average_pool(node: Node, _: int) -> Term:
    """What it makes of a plane of ones tells each window's divisor."""
    axes = slides_of(node, node.x, node.setting("kernel_shape"))
    ones, places = np.ones((1, 1, *node.x.shape[2:]), np.float32), tap_places(axes)
    averages = np.asarray(evaluate(Call(node.step.node, node.step.opset, [ones]), {})[0])
    counts = np.maximum((places >= 0).sum(0), 1).reshape(averages.shape)
    shared = node.dy * (averages / counts).astype(np.float32)
    return spread_over(node, shared, np.ones(len(places)), axes)


@rule("MaxPool")
def max_pool(node: Node, _: int) -> Term:
    """The first of a window's largest elements gets its gradient."""
    axes = slides_of(node, node.x, node.setting("kernel_shape"))
    attributes: dict[str, Any] = node.step.attributes() | {"storage_order": 0}
    pool = helper.make_node("MaxPool", [], ["largest", "place"], **attributes)
    found = tensor_value(node.tracer.run_call(Call(pool, OWN_OPSET, [node.x.value]))[1])
    planes, places = math.prod(node.x.shape[:2]), tap_places(axes)
    starts = np.arange(planes, dtype=np.int32).reshape(-1, 1, 1) * math.prod(node.x.shape[2:])
    chosen = Term(node.tracer, found).apply("Cast", to=TensorProto.INT32).reshape(planes, 1, -1)
    by_tap = node.dy.reshape(planes, 1, -1).where((chosen - starts).equals(places))
    return spread_over(node, by_tap, np.eye(len(places)), axes)
