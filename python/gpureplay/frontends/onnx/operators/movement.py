"""Operators that rearrange elements by a fixed rule."""

import math

import numpy as np
from tinygrad import Tensor

from ..compiler.tensors import filled, sizes, tensor
from ..values import Array, Sizes
from .indexing import take
from .registry import Kind, borrow, operator

borrow(Kind.POINTWISE, "DepthToSpace Expand Reshape Tile Transpose")


def shaped_like(x: Tensor) -> Array:
    """An array with no storage, so that NumPy can work out a shape."""
    return np.broadcast_to(np.False_, sizes(x))


@operator(Kind.POINTWISE, "Flatten")
def flatten(x: Tensor, axis: int = 1) -> Tensor:
    return x.reshape(math.prod(sizes(x)[:axis]), math.prod(sizes(x)[axis:]))


@operator(Kind.POINTWISE, "Squeeze")
def squeeze(x: Tensor, axes: list[int] | None = None) -> Tensor:
    return x.reshape(np.squeeze(shaped_like(x), tuple(axes) if axes else None).shape)


@operator(Kind.POINTWISE, "Unsqueeze")
def unsqueeze(x: Tensor, axes: list[int]) -> Tensor:
    return x.reshape(np.expand_dims(shaped_like(x), tuple(axes)).shape)


@operator(Kind.HEAVY, "Concat")
def concat(*parts: Tensor, axis: int) -> Tensor:
    return Tensor.cat(*[part for part in parts if 0 not in part.shape], dim=axis)


@operator(Kind.POINTWISE, "Split")
def split_up(
    x: Tensor,
    split: list[int] | None = None,
    axis: int = 0,
    num_outputs: int = 0,
    *,
    output_count: int,
) -> tuple[Tensor, ...]:
    return x.split(split or math.ceil(sizes(x)[axis] / output_count), axis)


@operator(Kind.POINTWISE, "Slice")
def slice_out(
    x: Tensor,
    starts: list[int],
    ends: list[int],
    axes: list[int] | None = None,
    steps: list[int] | None = None,
) -> Tensor:
    spans = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes or range(x.ndim), starts, ends, steps or [1] * x.ndim):
        # Going backwards from before the start, ONNX takes the first element and Python none.
        spans[axis] = slice(max(start, -sizes(x)[axis]), end, step)
    return x[tuple(spans)]


def pad_with(x: Tensor, widths: list[tuple[int, int]], value: Tensor | Array | float) -> Tensor:
    if not isinstance(value, Tensor) and not np.any(value):
        return x.pad(widths)
    filler = value if isinstance(value, Tensor) else filled((), np.asarray(value).item(), x.dtype)
    return x.const_like(1).bool().pad(widths).where(x.pad(widths), filler.reshape(()))


@operator(Kind.POINTWISE, "Pad")
def pad(
    x: Tensor,
    pads: list[int],
    value: Tensor | Array | float = 0.0,
    axes: list[int] | None = None,
    mode: str = "constant",
) -> Tensor:
    widths = [(0, 0)] * x.ndim
    for axis, before, after in zip(axes or range(x.ndim), pads, pads[len(pads) // 2 :]):
        widths[axis] = (before, after)
    added = [(max(before, 0), max(after, 0)) for before, after in widths]
    removed = [(min(before, 0), min(after, 0)) for before, after in widths]
    if mode == "constant":
        return pad_with(x, added, value).pad(removed)
    x = x.pad(removed)
    for axis, width in enumerate(added):
        if any(width):
            x = take(x, axis, np.pad(np.arange(sizes(x)[axis]), width, mode))  # type: ignore
    return x


@operator(Kind.POINTWISE, "SpaceToDepth")
def space_to_depth(x: Tensor, blocksize: int, mode: str = "DCR") -> Tensor:
    channels = "(c y x)" if mode == "CRD" else "(y x c)"
    return x.rearrange(f"n c (h y) (w x) -> n {channels} h w", y=blocksize, x=blocksize)


@operator(Kind.POINTWISE, "Trilu")
def triangle(x: Tensor, k: Tensor | None = None, upper: int = 1) -> Tensor:
    rows, columns = sizes(x)[-2:]
    diagonal = Tensor.arange(columns) - Tensor.arange(rows).unsqueeze(1)
    limit = 0 if k is None else k.reshape(()).clip(-rows, columns).int()
    return (diagonal >= limit if upper else diagonal <= limit).where(x, x.const_like(0))


def repeat_each(x: Tensor, axis: int, times: int, length: int) -> Tensor:
    """Repeats each element along an axis, and keeps the first `length`."""
    shape: Sizes = sizes(x)
    return x.repeat_interleave(times, axis).shrink_to(*shape[:axis], length, *shape[axis + 1 :])


def along_axis(values: Tensor | Array, axis: int, rank: int) -> Tensor:
    """Shapes a vector so that it broadcasts along one axis of a tensor of this rank."""
    return tensor(values).reshape(-1, *[1] * (rank - axis % rank - 1))
