"""Slices, gathers and scatters."""

import numpy as np

from .graph import Value, constant, int64s
from .model import MAX_COMPUTED_ELEMENTS, require
from .step import Step, Translator


def _positions(count: int) -> Value:
    require(0 <= count <= MAX_COMPUTED_ELEMENTS, f"an axis can't have {count} elements")
    return int64s(np.arange(count))


def _along(step: Step, vector: Value, axis: int, rank: int) -> Value:
    return step.reshape(vector, [vector.size if i == axis else 1 for i in range(rank)])


def _element(step: Step, vector: Value, position: int) -> Value:
    return step.cast(step.take(vector, {0: range(position, position + 1)}), np.int64)


def _slice(step: Step) -> Value:
    value, begin, sizes = step.input(0), step.input(1, rank=1), step.integers(2)
    require(begin.size == len(sizes) == value.rank, "it needs a start and a size for each axis")
    if begin.data is None:
        return _slice_from_variable(step, value, begin, sizes)
    ranges = {}
    for axis, (start, size) in enumerate(zip(step.integers(1), sizes, strict=True)):
        stop = value.shape[axis] if size == -1 else start + size
        require(0 <= start <= stop <= value.shape[axis], "it reaches outside its input")
        ranges[axis] = range(start, stop)
    return step.take(value, ranges)


def _slice_from_variable(step: Step, value: Value, begin: Value, sizes: list[int]) -> Value:
    require(-1 not in sizes, "the shape of its result depends on the data")
    for axis, size in enumerate(sizes):
        if size != value.shape[axis]:
            indices = step.emit("Add", _positions(size), _element(step, begin, axis))
            value = step.move("Gather", value, indices, axis=axis)
    return value


def _strided_slice(step: Step) -> Value:
    options, value = step.options("StridedSlice"), step.input(0)
    entries = list(zip(step.integers(1), step.integers(2), step.integers(3), strict=True))
    ranges: dict[int, range] = {}
    shape: list[int] = []
    axis = 0
    for position, (begin, end, stride) in enumerate(entries):
        bit = 1 << position
        if options.ellipsisMask & bit:
            later = range(position + 1, len(entries))
            resume = value.rank - sum(not options.newAxisMask >> i & 1 for i in later)
            shape += value.shape[axis:resume]
            axis = resume
        elif options.newAxisMask & bit:
            shape.append(1)
        else:
            whole = range(value.shape[axis])
            start = None if options.beginMask & bit else begin
            stop = None if options.endMask & bit else end + begin * options.offset
            if options.shrinkAxisMask & bit:
                ranges[axis] = range(whole[start or 0], whole[start or 0] + 1)
            else:
                ranges[axis] = whole[start:stop:stride]
                shape.append(len(ranges[axis]))
            axis += 1
    return step.reshape(step.take(value, ranges), [*shape, *value.shape[axis:]])


def _reverse(step: Step) -> Value:
    value = step.input(0)
    axes = [value.axis(axis) for axis in step.integers(1)]
    return step.take(value, {axis: range(value.shape[axis])[::-1] for axis in axes})


def _indices(step: Step, position: int) -> Value:
    indices = step.input(position)
    return indices if indices.dtype == np.int32 else step.cast(indices, np.int64)


def _gather(step: Step) -> Value:
    options, value, indices = step.options("Gather"), step.input(0), _indices(step, 1)
    axis = value.axis(options.axis)
    batch = options.batchDims + (indices.rank if options.batchDims < 0 else 0)
    if batch == 0:
        return step.move("Gather", value, indices, axis=axis)
    require(0 < batch <= min(axis, indices.rank), "its batch_dims is not valid")
    # GatherND indexes the axis that follows the batch, so the axes between step aside.
    between = range(batch, axis)
    front = step.transpose(value, [*range(batch), axis, *between, *range(axis + 1, value.rank)])
    tuples = step.reshape(step.cast(indices, np.int64), [*indices.shape, 1])
    picked = step.move("GatherND", front, tuples, batch_dims=batch)
    rest = indices.rank + len(between)
    order = [*range(batch), *range(indices.rank, rest), *range(batch, indices.rank)]
    return step.transpose(picked, [*order, *range(rest, picked.rank)])


def _gather_nd(step: Step) -> Value:
    return step.move("GatherND", step.input(0), step.cast(step.input(1), np.int64))


def _embedding_lookup(step: Step) -> Value:
    rows = step.move("Gather", step.input(1), _indices(step, 0), axis=0)
    return step.real(rows) if step.result.dtype.kind == "f" else rows


def _one_hot(step: Step) -> Value:
    indices, axis = step.cast(step.input(0), np.int64), step.options("OneHot").axis
    spaced = step.emit("Unsqueeze", indices, int64s([axis]))
    classes = _along(step, _positions(step.integer(1)), spaced.axis(axis), spaced.rank)
    return step.select(step.emit("Equal", spaced, classes), step.input(2), step.input(3))


def _scatter_nd(step: Step) -> Value:
    indices, updates = step.cast(step.input(0), np.int64), step.input(1)
    zeros = step.emit("Expand", constant(0, updates.dtype), int64s(step.integers(2)))
    return step.emit("ScatterND", zeros, indices, updates, reduction="add")


def _dynamic_update_slice(step: Step) -> Value:
    value, starts = step.input(0), step.input(2, rank=1)
    update = step.input(1, rank=value.rank)
    covered = constant(True)
    for axis, (whole, part) in enumerate(zip(value.shape, update.shape, strict=True)):
        require(part <= whole, "its update is larger than its input")
        if part < whole:
            start = step.clip(_element(step, starts, axis), 0, whole - part)
            offsets = step.emit("Sub", _positions(whole), start)
            nearest = step.clip(offsets, 0, part - 1)
            update = step.move("Gather", update, nearest, axis=axis)
            inside = _along(step, step.emit("Equal", offsets, nearest), axis, value.rank)
            covered = step.emit("And", covered, inside)
    return step.select(covered, update, value)


TRANSLATORS: dict[str, Translator] = {
    "DYNAMIC_UPDATE_SLICE": _dynamic_update_slice,
    "EMBEDDING_LOOKUP": _embedding_lookup,
    "GATHER": _gather,
    "GATHER_ND": _gather_nd,
    "ONE_HOT": _one_hot,
    "REVERSE_V2": _reverse,
    "SCATTER_ND": _scatter_nd,
    "SLICE": _slice,
    "STRIDED_SLICE": _strided_slice,
}
