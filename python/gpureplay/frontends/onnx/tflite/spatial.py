"""Pools, resizing and local response normalisation, on images with channels last."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .graph import ABSENT, Value, int64s
from .model import Array, require
from .step import Step, Translator
from .windows import is_same, window_pads

_MAX_IMAGE_SIDE = 2**20


def _planes(step: Step) -> Value:
    return step.real(step.channels_first(step.input(0, rank=4)))


def _image(step: Step, planes: Value) -> Value:
    return step.channels_last(step.stored_as(planes, step.result))


def _slide(kind: str, step: Step, planes: Value) -> Value:
    options = step.options("Pool2D")
    kernel = [options.filterHeight, options.filterWidth]
    strides = [options.strideH, options.strideW]
    pads = window_pads(is_same(options.padding), planes.shape[2:], kernel, strides)
    return step.emit(kind, planes, kernel_shape=kernel, strides=strides, pads=pads)


def _root_mean_square(step: Step, planes: Value) -> Value:
    return step.emit("Sqrt", _slide("AveragePool", step, step.emit("Mul", planes, planes)))


def _pool(reduce: Callable[[Step, Value], Value], step: Step) -> Value:
    return step.channels_last(step.finish(reduce(step, _planes(step)), step.options("Pool2D")))


def _new_sizes(step: Step) -> list[int]:
    sizes = step.integers(1)
    valid = len(sizes) == 2 and all(0 < size <= _MAX_IMAGE_SIDE for size in sizes)
    require(valid, "its new size is not valid")
    return sizes


def _resize_bilinear(step: Step) -> Value:
    options = step.options("ResizeBilinear")
    require(
        not (options.alignCorners and options.halfPixelCenters),
        "align_corners and half_pixel_centers exclude each other",
    )
    mode = "half_pixel" if options.halfPixelCenters else "asymmetric"
    planes = _planes(step)
    resized = step.emit(
        "Resize",
        planes,
        ABSENT,
        ABSENT,
        int64s([*planes.shape[:2], *_new_sizes(step)]),
        mode="linear",
        coordinate_transformation_mode="align_corners" if options.alignCorners else mode,
    )
    return _image(step, resized)


def _nearest_sources(old: int, new: int, align_corners: bool, half_pixel: bool) -> Array:
    """In float32, as LiteRT has it, since ONNX's Resize may settle a tie the other way."""
    shrink = 1 if align_corners and new > 1 else 0
    scale = np.float32(old - shrink) / np.float32(new - shrink)
    places = (np.arange(new, dtype=np.float32) + np.float32(0.5 * half_pixel)) * scale
    sources = np.floor(places.astype(np.float64) + 0.5 * align_corners)
    return np.asarray(np.minimum(sources, old - 1), np.int64)


def _resize_nearest(step: Step) -> Value:
    options = step.options("ResizeNearestNeighbor")
    image = step.input(0, rank=4)
    for axis, new in enumerate(_new_sizes(step), start=1):
        before, old, after = image.shape[:axis], image.shape[axis], image.shape[axis + 1 :]
        sources = _nearest_sources(old, new, options.alignCorners, options.halfPixelCenters)
        if new % old == 0 and np.array_equal(sources, np.arange(new) // (new // old)):
            # Plain repetition needs no table of indices.
            spaced = step.reshape(image, [*before, old, 1, *after])
            repeated = step.move("Expand", spaced, int64s([*before, old, new // old, *after]))
            image = step.reshape(repeated, [*before, new, *after])
        else:
            image = step.move("Gather", image, int64s(sources), axis=axis)
    return image


def _local_response_normalization(step: Step) -> Value:
    options = step.options("LocalResponseNormalization")
    require(options.radius >= 0, "its radius is negative")
    size = 2 * options.radius + 1
    # ONNX divides alpha by the size of the window.
    attributes = {"alpha": options.alpha * size, "beta": options.beta, "bias": options.bias}
    return _image(step, step.emit("LRN", _planes(step), size=size, **attributes))


TRANSLATORS: dict[str, Translator] = {
    "AVERAGE_POOL_2D": partial(_pool, partial(_slide, "AveragePool")),
    "L2_POOL_2D": partial(_pool, _root_mean_square),
    "LOCAL_RESPONSE_NORMALIZATION": _local_response_normalization,
    "MAX_POOL_2D": partial(_pool, partial(_slide, "MaxPool")),
    "RESIZE_BILINEAR": _resize_bilinear,
    "RESIZE_NEAREST_NEIGHBOR": _resize_nearest,
}
