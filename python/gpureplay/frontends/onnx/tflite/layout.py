"""Operators that reshape, join, split or pad tensors, and those that tell their shapes."""

import math
from itertools import accumulate, pairwise

import numpy as np

from .graph import Value, constant, int64s
from .model import MAX_COMPUTED_ELEMENTS, require
from .schema import name_of
from .step import Step, Translator, fused_activation


def _reshape(step: Step) -> Value:
    value, given = step.input(0), step.optional(1)
    if given is not None and given.rank == 1:
        shape = step.integers(1)
    else:
        stored = step.options("Reshape").newShape
        shape = [] if stored is None else [int(size) for size in stored]
        # Early converters wrote a scalar's shape as [0].
        shape = [] if shape == [0] else shape
    if -1 in shape:
        shape[shape.index(-1)] = value.size // -math.prod(shape)
    return step.reshape(value, shape)


def _squeeze(step: Step) -> Value:
    value, listed = step.input(0), step.options("Squeeze").squeezeDims
    axes = [] if listed is None else [value.axis(int(axis)) for axis in listed]
    axes = axes or [axis for axis, size in enumerate(value.shape) if size == 1]
    return step.reshape(value, [size for axis, size in enumerate(value.shape) if axis not in axes])


def _with_axis(step: Step, value: Value, axis: int) -> Value:
    return step.move("Unsqueeze", value, int64s([axis]))


def _transpose(step: Step) -> Value:
    value = step.input(0)
    return step.transpose(value, [value.axis(axis) for axis in step.integers(1)])


def _concatenation(step: Step) -> Value:
    options = step.options("Concatenation")
    require(fused_activation(options) == "NONE", "a fused activation is not supported")
    return step.emit("Concat", *map(step.requantised, step.inputs()), axis=options.axis)


def _pack(step: Step) -> Value:
    axis = step.options("Pack").axis
    parts = [_with_axis(step, value, axis) for value in step.inputs()]
    return step.emit("Concat", *parts, axis=axis)


def _parts(step: Step, value: Value, axis: int, sizes: list[int]) -> list[Value]:
    require(min(sizes) >= 0 and sum(sizes) == value.shape[axis], "its parts don't add up")
    return [step.take(value, {axis: range(*ends)}) for ends in pairwise([0, *accumulate(sizes)])]


def _split(step: Step) -> list[Value]:
    value, count = step.input(1), len(step.operator.outputs)
    axis = value.axis(step.integer(0))
    return _parts(step, value, axis, [value.shape[axis] // count] * count)


def _split_v(step: Step) -> list[Value]:
    value, sizes = step.input(0), step.integers(1)
    axis = value.axis(step.integer(2))
    if -1 in sizes:
        sizes[sizes.index(-1)] = value.shape[axis] - sum(sizes) - 1
    return _parts(step, value, axis, sizes)


def _unpack(step: Step) -> list[Value]:
    value = step.input(0)
    axis = value.axis(step.options("Unpack").axis)
    shape = value.shape[:axis] + value.shape[axis + 1 :]
    parts = _parts(step, value, axis, [1] * len(step.operator.outputs))
    return [step.reshape(part, shape) for part in parts]


def _margins(step: Step, position: int, count: int) -> list[list[int]]:
    """How many elements go before and after each of `count` axes."""
    margins = step.known(position)
    require(margins.shape == (count, 2) and margins.min() >= 0, "its padding is not valid")
    return [[int(before), int(after)] for before, after in margins]


def _zero(value: Value) -> Value:
    return constant(value.quantisation.zero[0] if value.quantisation else 0, value.dtype)


def _padded(step: Step, value: Value, margins: list[list[int]], filler: Value) -> Value:
    pads = int64s(np.transpose(margins).ravel())
    # ONNX Runtime's Pad lacks int16.
    dtype = np.dtype(np.int32) if value.dtype == np.int16 else value.dtype
    padded = step.emit("Pad", step.cast(value, dtype), pads, step.cast(filler, dtype))
    return step.cast(padded, value.dtype)


def _pad(step: Step) -> Value:
    value, filler = step.input(0), step.optional(2)
    filler = _zero(value) if filler is None else step.reshape(filler, [])
    return _padded(step, value, _margins(step, 1, value.rank), filler)


def _mirror_pad(step: Step) -> Value:
    value = step.input(0)
    # REFLECT does not repeat the element at the edge, and SYMMETRIC does.
    edge = int(name_of("MirrorPadMode", step.options("MirrorPad").mode) == "REFLECT")
    for axis, (before, after) in enumerate(_margins(step, 1, value.rank)):
        last = value.shape[axis] - 1 - edge
        require(max(before, after) <= last + 1, "its padding is wider than its input")
        if before or after:
            head = range(before - 1 + edge, edge - 1, -1)
            runs = (head, range(value.shape[axis]), range(last, last - after, -1))
            parts = [step.take(value, {axis: run}) for run in runs if run]
            value = step.emit("Concat", *parts, axis=axis)
    return value


def _shuffle(step: Step, value: Value, split: list[int], order: list[int]) -> Value:
    return step.transpose(step.reshape(value, split), order)


def _space_to_depth(step: Step) -> Value:
    value, block = step.input(0, rank=4), step.options("SpaceToDepth").blockSize
    require(block > 0, "its block size must be positive")
    batch, height, width, depth = value.shape
    rows, columns = height // block, width // block
    moved = _shuffle(step, value, [batch, rows, block, columns, block, depth], [0, 1, 3, 2, 4, 5])
    return step.reshape(moved, [batch, rows, columns, depth * block**2])


def _depth_to_space(step: Step) -> Value:
    value, block = step.input(0, rank=4), step.options("DepthToSpace").blockSize
    require(block > 0, "its block size must be positive")
    batch, rows, columns, channels = value.shape
    depth = channels // block**2
    moved = _shuffle(step, value, [batch, rows, columns, block, block, depth], [0, 1, 3, 2, 4, 5])
    return step.reshape(moved, [batch, rows * block, columns * block, depth])


def _blocks(step: Step) -> list[int]:
    blocks = step.integers(1)
    valid = len(blocks) == step.input(0).rank - 2 and min(blocks) > 0
    require(valid, "its block shape is not valid")
    return blocks


def _space_to_batch(step: Step) -> Value:
    value, blocks = step.input(0), _blocks(step)
    padded = _padded(step, value, [[0, 0], *_margins(step, 2, len(blocks)), [0, 0]], _zero(value))
    batch, *sizes, depth = padded.shape
    pairs = [(size // block, block) for size, block in zip(sizes, blocks, strict=True)]
    last = 2 * len(blocks) + 1
    split = [batch, *(size for pair in pairs for size in pair), depth]
    moved = _shuffle(step, padded, split, [*range(2, last, 2), 0, *range(1, last, 2), last])
    return step.reshape(moved, [batch * math.prod(blocks), *(pair[0] for pair in pairs), depth])


def _batch_to_space(step: Step) -> Value:
    value, blocks = step.input(0), _blocks(step)
    count = len(blocks)
    images, *sizes, depth = value.shape
    batch = images // math.prod(blocks)
    interleaved = [axis for i in range(count) for axis in (count + 1 + i, i)]
    order = [count, *interleaved, 2 * count + 1]
    moved = _shuffle(step, value, [*blocks, batch, *sizes, depth], order)
    whole = step.reshape(moved, [batch, *np.multiply(sizes, blocks).tolist(), depth])
    crops = enumerate(_margins(step, 2, count), start=1)
    return step.take(whole, {axis: range(a, whole.shape[axis] - b) for axis, (a, b) in crops})


def _broadcast(step: Step, value: Value, shape: list[int]) -> Value:
    return step.move("Expand", value, int64s(shape))


def _zeros_like(step: Step) -> Value:
    value = step.input(0)
    return _broadcast(step, constant(0, value.dtype), list(value.shape))


def _range(step: Step) -> Value:
    start, limit, delta = (step.known(position).item() for position in range(3))
    count = math.ceil((limit - start) / delta)
    require(0 <= count <= MAX_COMPUTED_ELEMENTS, f"it can't have {count} elements")
    return constant(start + np.arange(count) * delta, step.result.dtype)


def _broadcast_args(step: Step) -> Value:
    return constant(np.broadcast_shapes(step.integers(0), step.integers(1)), step.result.dtype)


TRANSLATORS: dict[str, Translator] = {
    "BATCH_TO_SPACE_ND": _batch_to_space,
    "BROADCAST_ARGS": _broadcast_args,
    "BROADCAST_TO": lambda step: _broadcast(step, step.input(0), step.integers(1)),
    "CONCATENATION": _concatenation,
    "DEPTH_TO_SPACE": _depth_to_space,
    "EXPAND_DIMS": lambda step: _with_axis(step, step.input(0), step.integer(1)),
    "FILL": lambda step: _broadcast(step, step.input(1), step.integers(0)),
    "MIRROR_PAD": _mirror_pad,
    "PACK": _pack,
    "PAD": _pad,
    "PADV2": _pad,
    "RANGE": _range,
    "RANK": lambda step: constant(step.input(0).rank, step.result.dtype),
    "RESHAPE": _reshape,
    "SHAPE": lambda step: constant(step.input(0).shape, step.result.dtype),
    "SPACE_TO_BATCH_ND": _space_to_batch,
    "SPACE_TO_DEPTH": _space_to_depth,
    "SPLIT": _split,
    "SPLIT_V": _split_v,
    "SQUEEZE": _squeeze,
    "TILE": lambda step: step.move("Tile", step.input(0), int64s(step.integers(1))),
    "TRANSPOSE": _transpose,
    "UNPACK": _unpack,
    "ZEROS_LIKE": _zeros_like,
}
