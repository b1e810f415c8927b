"""Expands sparse weights, in which each level of a tree of indices is dense or compressed."""

import math
from typing import Any

import numpy as np

from .model import MAX_COMPUTED_ELEMENTS, Array, Shape
from .schema import generated


def densify(values: Array, shape: Shape, sparsity: Any) -> Array:
    """Raises ValueError or IndexError if the indices don't describe a tensor of this shape."""
    if math.prod(shape) > MAX_COMPUTED_ELEMENTS or sparsity.DimMetadataLength() > 2 * len(shape):
        raise ValueError("a sparse tensor is too large")
    layout = generated.SparsityParametersT.InitFromObj(sparsity)
    order = [int(level) for level in layout.traversalOrder]
    blocked_axes = [] if layout.blockMap is None else [int(axis) for axis in layout.blockMap]
    if sorted(order) != list(range(len(shape) + len(blocked_axes))):
        raise ValueError("a sparse tensor's order is not a permutation")

    # A blocked axis has two levels: which block, and the place within it.
    extents = list(shape)
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    for axis in blocked_axes:
        block = layout.dimMetadata[order.index(len(extents))].denseSize
        if block < 1 or extents[axis] % block:
            raise ValueError("a sparse tensor's blocks don't divide it")
        extents.append(block)
        strides.append(strides[axis])
        extents[axis] //= block
        strides[axis] *= block

    offsets: Array = np.zeros(1, np.int64)
    for level, metadata in zip(order, layout.dimMetadata, strict=True):
        offsets = _descend(offsets, metadata, extents[level], strides[level])
    dense = np.zeros(math.prod(shape), values.dtype)
    dense[offsets] = values
    return dense.reshape(shape)


def _descend(offsets: Array, metadata: Any, extent: int, stride: int) -> Array:
    """From the offsets of one level's entries in the dense tensor, those of their children."""
    if metadata.format == generated.DimensionType.DENSE:
        if offsets.size * extent > MAX_COMPUTED_ELEMENTS:
            raise ValueError("a sparse tensor is too large")
        return np.add.outer(offsets, np.arange(extent) * stride).ravel()
    counts: Array = np.diff(np.asarray(metadata.arraySegments.values, np.int64))
    indices = np.asarray(metadata.arrayIndices.values, np.int64)
    if counts.sum() != indices.size or np.any((indices < 0) | (indices >= extent)):
        raise ValueError("a sparse tensor's indices are out of range")
    return np.asarray(np.repeat(offsets, counts) + indices * stride)
