"""Operators that sample an image at places which the GPU computes."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from tinygrad import Tensor

from ..compiler.tensors import round_even, sizes, tensor
from ..values import Unsupported
from .indexing import pick
from .movement import along_axis
from .registry import Kind, operator
from .resize import cubic_weight
from .windows import slides

# Along one axis: a whole-numbered position, still as a float, and its weight.
Tap: TypeAlias = tuple[Tensor, Tensor]


def nearest_taps(at: Tensor) -> list[Tap]:
    return [(round_even(at), at.const_like(1))]


def linear_taps(at: Tensor) -> list[Tap]:
    low = at.floor()
    return [(low, 1 - (at - low)), (low + 1, at - low)]


def cubic_taps(at: Tensor) -> list[Tap]:
    low = at.floor()
    return [
        (low + step, cubic_weight((low + step - at).abs(), -0.75)[step in (-1, 2)])
        for step in (-1, 0, 1, 2)
    ]


TAPS: dict[str, Callable[[Tensor], list[Tap]]] = {
    "nearest": nearest_taps,
    "linear": linear_taps,
    "bilinear": linear_taps,
    "cubic": cubic_taps,
    "bicubic": cubic_taps,
}


def weighted_corners(image: Tensor, taps: Sequence[list[Tap]]) -> Tensor:
    """From [n, c, ...] and taps of [n, p] for each axis, gives [n, p, corner, c]; 0 outside."""
    positions, weights = [], []
    for corner in itertools.product(*taps):
        flat, weight = corner[0][0].const_like(0).int(), corner[0][1].const_like(1)
        for (at, share), length in zip(corner, sizes(image)[2:]):
            flat = flat * length + at.clip(0, length - 1).int()
            weight = ((at > -1) & (at < length)).where(weight * share, 0.0)
        positions.append(flat)
        weights.append(weight)
    table, shares = (Tensor.stack(*items, dim=2).contiguous() for items in (positions, weights))
    picked = pick(image.flatten(2).transpose(1, 2), table.flatten(1))
    return picked.unflatten(1, sizes(table)[1:]).float() * shares.unsqueeze(3)


def reflected(at: Tensor, low: float, high: float) -> Tensor:
    if high == low:
        return at.const_like(low)
    period = 2 * (high - low)
    within = (at - low) - ((at - low) / period).floor() * period
    return low + within.minimum(period - within)


@operator(Kind.HEAVY, "GridSample")
def grid_sample(
    x: Tensor,
    grid: Tensor,
    align_corners: int = 0,
    mode: str = "linear",
    padding_mode: str = "zeros",
) -> Tensor:
    points = grid.reshape(grid.shape[0], -1, grid.shape[-1])
    margin = 0 if align_corners else 0.5

    def taps_along(axis: int, length: int) -> list[Tap]:
        def kept_inside(at: Tensor) -> Tensor:
            if padding_mode == "reflection":
                at = reflected(at, -margin, length - 1 + margin)
            return at if padding_mode == "zeros" else at.clip(0, length - 1)

        at = (points[..., -1 - axis] + 1) * ((length - 1) / 2 + margin) - margin
        if TAPS[mode] is cubic_taps:
            return [(round_even(kept_inside(tap)), weight) for tap, weight in cubic_taps(at)]
        return TAPS[mode](kept_inside(at))

    taps = [taps_along(axis, length) for axis, length in enumerate(sizes(x)[2:])]
    return weighted_corners(x, taps).sum(2).transpose(1, 2).reshape(*x.shape[:2], *grid.shape[1:-1])


@operator(Kind.HEAVY, "RoiAlign", since=16)
def roi_align(
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    mode: str = "avg",
    coordinate_transformation_mode: str = "half_pixel",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
) -> Tensor:
    if not sampling_ratio:
        raise Unsupported("with a sampling_ratio of 0, the number of samples depends on the input")
    is_centred = coordinate_transformation_mode == "half_pixel"
    corners = rois * spatial_scale - (0.5 if is_centred else 0)
    shape = (sizes(rois)[0], output_height, output_width, sampling_ratio, sampling_ratio)

    def flat(values: Tensor) -> Tensor:
        return values.expand(shape).reshape(1, -1)

    def taps_along(axis: int) -> list[Tap]:
        start, end = (along_axis(corners[:, column - axis], 0, len(shape)) for column in (1, 3))
        extent = end - start if is_centred else (end - start).maximum(1)
        bins = along_axis(np.arange(shape[1 + axis], dtype=np.float32), 1 + axis, len(shape))
        within = along_axis(
            (np.arange(sampling_ratio) + 0.5) / sampling_ratio, 3 + axis, len(shape)
        )
        at, length = flat(start + (bins + within) * (extent / shape[1 + axis])), sizes(x)[2 + axis]
        is_near = (at >= -1) & (at <= length)
        return [
            (tap, is_near.where(weight, 0.0)) for tap, weight in linear_taps(at.clip(0, length - 1))
        ]

    image = flat(along_axis(batch_indices.float(), 0, len(shape)))
    samples = weighted_corners(
        x.transpose(0, 1).unsqueeze(0), [nearest_taps(image), taps_along(0), taps_along(1)]
    )
    cells = samples.reshape(*shape[:3], -1, x.shape[1])
    pooled = cells.max(3) if mode == "max" else cells.sum(3) / sampling_ratio**2
    return pooled.permute(0, 3, 1, 2)


@operator(Kind.HEAVY, "RoiAlign")
def roi_align_at_corners(x: Tensor, rois: Tensor, batch_indices: Tensor, **options: Any) -> Tensor:
    return roi_align(
        x, rois, batch_indices, coordinate_transformation_mode="output_half_pixel", **options
    )


@operator(Kind.HEAVY, "DeformConv")
def deformable_conv(
    x: Tensor,
    weights: Tensor,
    offsets: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    group: int = 1,
    offset_group: int = 1,
    kernel_shape: Sequence[int] = (),
    **layout: Any,
) -> Tensor:
    axes = slides(sizes(x)[2:], sizes(weights)[2:], **layout)
    batch, rank, window = sizes(x)[0], len(axes), math.prod(sizes(weights)[2:])
    shifts = offsets.reshape(batch * offset_group, window, rank, -1)
    # The rows of this table are the window's taps, and its columns the places of the window.
    grid = np.indices([axis.size for axis in axes] + [axis.count for axis in axes])
    resting = [
        axis.positions()[grid[rank + index], grid[index]].reshape(window, -1)
        for index, axis in enumerate(axes)
    ]
    taps = [
        linear_taps((shifts[:, :, index] + tensor(places.astype(np.float32))).flatten(1))
        for index, places in enumerate(resting)
    ]
    columns = weighted_corners(x.reshape(batch * offset_group, -1, *x.shape[2:]), taps).sum(2)
    if mask is not None:
        columns = columns * mask.reshape(batch * offset_group, -1, 1)
    columns = columns.transpose(1, 2).contiguous().reshape(batch, group, -1, shifts.shape[3])
    result = weights.reshape(group, -1, columns.shape[2]) @ columns
    result = result.reshape(batch, -1, *[axis.count for axis in axes])
    return result if bias is None else result + along_axis(bias, 1, x.ndim)
