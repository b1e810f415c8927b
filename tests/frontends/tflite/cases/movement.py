"""Operators that only move elements, whose quantised results must be exact."""

import numpy as np
from builder import INHERITED, options, schema

from .registry import BYTES, FLOAT, INT8, INTEGERS, case, family


def move(net, kind, *operands, **details):
    return net.op(kind, *operands, span=INHERITED, **details)


def indices(net, *shape, below, dtype=np.int32):
    return net.input(*shape, low=0, high=below, dtype=dtype)


@case(INTEGERS, steps=0)
def reshapes(net):
    x = net.input(2, 1, 3, 1, 4)
    move(net, "RESHAPE", x, [4, -1])
    move(net, "RESHAPE", x, options=options("Reshape", newShape=[-1, 2, 2]))
    move(net, "SQUEEZE", x, options=options("Squeeze"))
    move(net, "SQUEEZE", x, options=options("Squeeze", squeezeDims=[-2]))
    move(net, "EXPAND_DIMS", x, [-1])
    move(net, "TRANSPOSE", x, [4, 0, 3, 2, 1])


@case(INTEGERS, steps=0)
def joins(net):
    x, y = net.input(2, 3, 4), net.input(2, 3, 4)
    move(net, "CONCATENATION", x, y, x, options=options("Concatenation", axis=-2))
    for axis in (0, -1):
        move(net, "PACK", x, y, options=options("Pack", valuesCount=2, axis=axis))


@case(("uint8",))
def concatenation_of_other_scales(net):
    parts = net.input(2, 3), net.input(2, 5, low=0, high=9)
    net.op("CONCATENATION", *parts, options=options("Concatenation", axis=1))


@case(INTEGERS, steps=0)
def splits(net):
    x = net.input(2, 6, 3)
    move(net, "SPLIT", np.int32(1), x, options=options("Split", numSplits=3), count=3)
    move(net, "SPLIT_V", x, [1, -1, 2], [-2], options=options("SplitV", numSplits=3), count=3)
    move(net, "UNPACK", x, options=options("Unpack", num=3, axis=-1), count=3)


MARGINS = [[0, 0], [2, 1], [0, 3], [1, 0]]


@case(INTEGERS, steps=0)
def pads(net):
    x = net.input(1, 3, 4, 2)
    move(net, "PAD", x, MARGINS)
    move(net, "PADV2", x, MARGINS, net.reals([1.5], like=x))


@case(INT8, steps=0)
def mirror_pads(net):
    x = net.input(1, 3, 4, 2)
    for mode in (schema.MirrorPadMode.REFLECT, schema.MirrorPadMode.SYMMETRIC):
        move(net, "MIRROR_PAD", x, MARGINS, options=options("MirrorPad", mode=mode))


@case(BYTES, steps=0)
def space_and_depth(net):
    x = net.input(2, 4, 6, 8)
    move(net, "SPACE_TO_DEPTH", x, options=options("SpaceToDepth", blockSize=2))
    move(net, "DEPTH_TO_SPACE", x, options=options("DepthToSpace", blockSize=2))


@case(BYTES, steps=0)
def space_and_batch(net):
    move(net, "SPACE_TO_BATCH_ND", net.input(2, 5, 7, 3), [2, 3], [[1, 0], [0, 2]])
    move(net, "SPACE_TO_BATCH_ND", net.input(2, 5, 3), [4], [[1, 2]])
    move(net, "BATCH_TO_SPACE_ND", net.input(12, 2, 3, 2), [2, 3], [[1, 0], [0, 2]])
    move(net, "BATCH_TO_SPACE_ND", net.input(4, 3, 2), [2], [[0, 1]])


@case(INT8, steps=0)
def repeats(net):
    x = net.input(2, 1, 3)
    move(net, "TILE", x, [2, 3, 1])
    move(net, "BROADCAST_TO", x, [4, 2, 5, 3])
    move(net, "REVERSE_V2", x, [-1])


@case(INTEGERS, steps=0)
def slices(net):
    x = net.input(4, 5, 6)
    move(net, "SLICE", x, [1, 0, 2], [2, -1, 3])
    move(net, "SLICE", x, np.int64([0, 4, 0]), np.int64([4, 1, -1]))


@case()
def slice_from_an_input(net):
    move(net, "SLICE", net.input(5, 6), indices(net, 2, below=3), [2, 4])


def strided(begin, end, strides, **masks):
    return {"bounds": (begin, end, strides), **masks}


@family(
    INT8,
    {
        "plain": strided([1, -4, 0], [3, 99, -1], [1, 2, 3]),
        "backwards": strided([-1, 3, 5], [-99, 0, 1], [-1, -2, -3]),
        "masks": strided([2, 2, 2], [3, 3, 3], [1, -1, -1], beginMask=0b011, endMask=0b110),
        "shrink": strided([-1, 1, 2], [0, 4, 3], [1, 1, 1], shrinkAxisMask=0b101),
        "short": strided([1], [3], [1]),
        "ellipsis": strided([1, 0, 2], [3, 0, 5], [1, 1, 2], ellipsisMask=0b010),
        "new-axis": strided([0, 0, 1], [0, 0, 4], [1, 1, 1], ellipsisMask=1, newAxisMask=0b010),
        "offset": strided([1, 1, 2], [2, 3, 3], [1, 1, 1], offset=True),
    },
    steps=0,
)
def strided_slice(net, bounds, **masks):
    move(
        net, "STRIDED_SLICE", net.input(4, 5, 6), *bounds, options=options("StridedSlice", **masks)
    )


@case(INT8, steps=0)
def gathers(net):
    x = net.input(2, 5, 4, 3)
    move(net, "GATHER", x, [[3, 0], [1, 1]], options=options("Gather", axis=-2))
    move(net, "GATHER", x, indices(net, 3, below=5), options=options("Gather", axis=1))
    for axis in (1, 2):
        chosen = options("Gather", axis=axis, batchDims=1)
        move(net, "GATHER", x, indices(net, 2, 3, below=4, dtype=np.int64), options=chosen)
    move(net, "GATHER_ND", x, indices(net, 3, 2, below=2))


@case((*FLOAT, "dynamic"))
def embedding_lookup(net):
    for axis in (None, 0):
        net.op("EMBEDDING_LOOKUP", indices(net, 5, below=9), net.weights(9, 4, axis=axis))


@case()
def one_hot(net):
    x, values = indices(net, 2, 3, below=6), (np.float32(4), np.float32(-1))
    for axis in (-1, 1):
        net.op("ONE_HOT", x, np.int32(5), *values, options=options("OneHot", axis=axis))


@case()
def scatter_nd(net):
    net.op("SCATTER_ND", indices(net, 6, 1, below=4), net.input(6, 3), [5, 3])


@case()
def dynamic_update_slice(net):
    starts = indices(net, 3, below=6)
    net.op("DYNAMIC_UPDATE_SLICE", net.input(2, 6, 5), net.input(2, 2, 3), starts)


@case()
def shape_arithmetic(net):
    """As converters write a flatten that leaves the batch open."""
    whole = {"dtype": np.int32}
    x = net.input(1, 3, 4)
    net.graph.tensors[x].shapeSignature = [-1, 3, 4]
    shape = net.op("SHAPE", x, options=options("Shape", outType=schema.TensorType.INT32), **whole)
    first = options("StridedSlice", shrinkAxisMask=1)
    batch = net.op("STRIDED_SLICE", shape, [0], [1], [1], options=first, **whole)
    size = net.op("REDUCE_PROD", shape, [0], options=options("Reducer"), **whole)
    flat = net.op("PACK", batch, size, options=options("Pack", valuesCount=2), **whole)
    row = net.op("RESHAPE", x, flat)
    ramp = net.op("CAST", net.op("RANGE", np.int32(0), size, np.int32(1), **whole))
    net.op("ADD", row, ramp, options=options("Add"))
    wide = net.op("BROADCAST_ARGS", shape, [2, 1, 1], **whole)
    net.op("MAXIMUM", net.op("FILL", wide, np.float32(0.5)), x)
    net.op("MINIMUM", net.op("ZEROS_LIKE", x), x)
    net.op("RANK", x, **whole)
