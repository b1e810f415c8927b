"""Resize. Each axis is resampled in turn, by tables of taps that are worked out beforehand."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from tinygrad import Tensor

from ..compiler.tensors import sizes as sizes_of
from ..limits import check_tensor_size
from ..values import Array, Unsupported
from .indexing import take
from .movement import along_axis, repeat_each
from .registry import Kind, operator

Numbers = TypeVar("Numbers", Array, Tensor)


@dataclass
class Stretch:
    """What happens to one axis. `roi` is the part of the input that is used, from 0 to 1."""

    length: int
    result: int
    scale: float
    roi: tuple[float, float] = (0.0, 1.0)

    def sources(self, mode: str) -> Array:
        """Where each result lies in the input; in float32, so that ties fall as on a CPU."""
        at, scale = np.arange(self.result, dtype=np.float32), np.float32(self.scale)
        last = np.float32(self.length - 1)
        centres: Array = (at + 0.5) / scale - 0.5
        match mode:
            case "half_pixel":
                return centres
            case "pytorch_half_pixel":
                return centres if self.result > 1 else 0 * at
            case "half_pixel_symmetric":
                return centres + self.length / 2 * (1 - self.result / (self.length * self.scale))
            case "asymmetric":
                return at / scale
            case "tf_half_pixel_for_nn":
                return (at + 0.5) / scale
            case "align_corners":
                return at * last / max(self.result - 1, 1)
            case "tf_crop_and_resize":
                start, end = np.float32(self.roi[0]), np.float32(self.roi[1])
                if self.result == 1:
                    return 0 * at + (start + end) / 2 * last
                return start * last + at * (end - start) * last / (self.result - 1)
        raise Unsupported(f"the coordinate transformation '{mode}' is not known")


ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def nearest(x: Tensor, axis: int, indices: Array) -> Tensor:
    times = int((indices == 0).sum())
    if times and (indices == np.arange(indices.size) // times).all():
        return repeat_each(x, axis, times, indices.size)
    return take(x, axis, indices)


def cubic_weight(distance: Numbers, a: float) -> tuple[Numbers, Numbers]:
    """Keys's kernel, for distances under 1 and for those from 1 to 2."""
    return (
        ((a + 2) * distance - (a + 3)) * distance * distance + 1,
        ((distance - 5) * distance + 8) * distance * a - 4 * a,
    )


def filter_taps(
    sources: Array, length: int, width: float, cubic: float | None, exclude_outside: int
) -> tuple[Array, Array]:
    """For each result, the indices and weights of a filter that is stretched by `width`."""
    radius = math.ceil(width * (1 if cubic is None else 2))
    indices = np.floor(sources).astype(np.int64)[:, None] + np.arange(1 - radius, 1 + radius)
    distance = np.abs(indices - sources[:, None]) / width
    if cubic is None:
        weights = np.maximum(1 - distance, 0)
    else:
        weights = np.select([distance < 1, distance < 2], cubic_weight(distance, cubic))
    if exclude_outside:
        weights *= (indices >= 0) & (indices < length)
    totals = weights.sum(1, keepdims=True)
    return indices.clip(0, length - 1), weights / np.where(totals, totals, 1)


def stretches(
    x: Tensor, axes: list[int], scales: list[float] | None, sizes: list[int] | None, policy: str
) -> list[Stretch]:
    lengths = [sizes_of(x)[axis] for axis in axes]
    if not sizes:
        return [
            Stretch(length, int(np.float32(length) * np.float32(scale)), scale)
            for length, scale in zip(lengths, scales or (), strict=True)
        ]
    ratios = [size / length for size, length in zip(sizes, lengths, strict=True)]
    if policy == "stretch":
        return [Stretch(*values) for values in zip(lengths, sizes, ratios)]
    scale = min(ratios) if policy == "not_larger" else max(ratios)
    return [Stretch(length, int(length * scale + 0.5), scale) for length in lengths]


@operator(Kind.HEAVY, "Resize", since=11)
def resize(
    x: Tensor,
    roi: list[float] | None = None,
    scales: list[float] | None = None,
    sizes: list[int] | None = None,
    antialias: int = 0,
    axes: list[int] | None = None,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
) -> Tensor:
    axes = [axis % x.ndim for axis in axes or range(x.ndim)]
    crops = coordinate_transformation_mode == "tf_crop_and_resize"
    plan = stretches(x, axes, scales, sizes, keep_aspect_ratio_policy)
    check_tensor_size([stretch.result for stretch in plan])
    inside = []
    for index, (axis, stretch) in enumerate(zip(axes, plan)):
        if crops and roi:
            stretch.roi = (roi[index], roi[len(axes) + index])
        if (stretch.result, stretch.scale, stretch.roi) == (stretch.length, 1, (0, 1)):
            continue
        sources = stretch.sources(coordinate_transformation_mode)
        if crops:
            inside.append(
                along_axis((sources >= 0) & (sources <= stretch.length - 1), axis, x.ndim)
            )
        if mode == "nearest":
            rounded = ROUNDINGS[nearest_mode](sources).astype(np.int64)
            x = nearest(x, axis, rounded.clip(0, stretch.length - 1))
            continue
        indices, weights = filter_taps(
            sources,
            stretch.length,
            max(1 / stretch.scale, 1) if antialias else 1,
            cubic_coeff_a if mode == "cubic" else None,
            exclude_outside,
        )
        taps = take(x, axis, indices).float()
        shares = along_axis(weights.ravel(), axis, x.ndim).unflatten(0, weights.shape)
        x = (taps * shares).sum(axis + 1)
    for is_inside in inside:
        x = is_inside.where(x, extrapolation_value)
    return x


@operator(Kind.HEAVY, "Resize", "Upsample")
def upsample(x: Tensor, scales: list[float], mode: str = "nearest") -> Tensor:
    for axis, scale in enumerate(scales):
        x = resize(
            x,
            scales=[scale],
            axes=[axis],
            coordinate_transformation_mode="asymmetric",
            mode="nearest" if mode == "nearest" else "linear",
            nearest_mode="ceil" if scale < 1 else "floor",
        )
    return x
