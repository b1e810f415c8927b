"""Convolutions, matrix products, pools, resizing and recurrent layers."""

import struct

import numpy as np
from builder import INHERITED, options, quantisation, schema

from .registry import BYTES, FLOAT, INT8, INTEGERS, case, family

VALID = schema.Padding.VALID
ACTIVATIONS = schema.ActivationFunctionType
WEIGHTED = (*INTEGERS, "float16", "dynamic")


def window(table, stride=(1, 1), **fields):
    return options(table, strideH=stride[0], strideW=stride[1], **fields)


def convolve(net, x, depth, filters, kernel=(3, 3), **fields):
    weights = net.weights(filters, *kernel, depth)
    bias = net.bias(filters, x, weights)
    return net.op("CONV_2D", x, weights, bias, options=window("Conv2D", **fields))


def convolve_depthwise(net, x, filters, **fields):
    weights = net.weights(1, 3, 3, filters, axis=3)
    bias = net.bias(filters, x, weights)
    chosen = window("DepthwiseConv2D", **fields)
    return net.op("DEPTHWISE_CONV_2D", x, weights, bias, options=chosen)


def connect(net, x, depth, units, axis=None, biased=True, **fields):
    weights = net.weights(units, depth, axis=axis)
    bias = net.bias(units, x, weights) if biased else None
    return net.op("FULLY_CONNECTED", x, weights, bias, options=options("FullyConnected", **fields))


WINDOWS = {
    "same": {},
    "strided": {"stride": (2, 3), "fusedActivationFunction": ACTIVATIONS.RELU},
    "valid": {"padding": VALID, "stride": (2, 1), "fusedActivationFunction": ACTIVATIONS.RELU6},
}
DILATED = {"dilated": {"dilationHFactor": 2, "dilationWFactor": 3}}


@family(WEIGHTED, WINDOWS | DILATED)
def conv(net, **fields):
    convolve(net, net.input(2, 8, 11, 4), 4, 6, (3, 2), **fields)


@case((*INT8, "int4"))
def conv_clamped_to_one(net):
    convolve(net, net.input(1, 5, 5, 4), 4, 6, fusedActivationFunction=ACTIVATIONS.RELU_N1_TO_1)


@case(INT8)
def conv_grouped(net):
    convolve(net, net.input(1, 6, 7, 6), 2, 9)


@family(WEIGHTED, WINDOWS | DILATED | {"multiplied": {"multiplier": 2}})
def depthwise(net, multiplier=1, **fields):
    x = net.input(1, 8, 11, 4)
    convolve_depthwise(net, x, 4 * multiplier, depthMultiplier=multiplier, **fields)


@case()
def conv_3d(net):
    chosen = window("Conv3D", (2, 1), strideD=1, dilationWFactor=2)
    weights = net.weights(2, 3, 3, 2, 4, axis=4)
    net.op("CONV_3D", net.input(1, 4, 6, 7, 2), weights, net.normal(4), options=chosen)


@family(
    (*INTEGERS, "float16"),
    {
        "same": {"size": (8, 10)},
        "odd": {"size": (7, 9), "fusedActivationFunction": ACTIVATIONS.RELU},
        "valid": {"size": (9, 12), "padding": VALID},
        "valid-with-margin": {"size": (10, 13), "padding": VALID},
    },
)
def transpose_conv(net, size, **fields):
    x, weights = net.input(1, 4, 5, 3), net.weights(5, 3, 4, 3)
    chosen = window("TransposeConv", (2, 2), **fields)
    net.op("TRANSPOSE_CONV", [1, *size, 5], weights, x, net.bias(5, x, weights), options=chosen)


@family(FLOAT, {"same": {"padding": 1, "size": (8, 10)}, "valid": {"padding": 2, "size": (10, 12)}})
def mediapipe_transpose_conv(net, padding, size):
    x, weights = net.input(1, 4, 5, 3), net.weights(2, 4, 4, 3)
    net.operator(
        "Convolution2DTransposeBias",
        [x, weights, net.bias(2, x, weights)],
        [net.result(shape=(1, *size, 2))],
        customOptions=list(struct.pack("<3i", padding, 2, 2)),
    )


@family(
    WEIGHTED,
    {
        "flattening": {"fusedActivationFunction": ACTIVATIONS.RELU},
        "keeping": {"keepNumDims": True, "biased": False},
    },
)
def fully_connected(net, **fields):
    connect(net, net.input(2, 3, 16), 16, 7, **fields)


@case(("int8", "int4", "dynamic"))
def fully_connected_by_channel(net):
    connect(net, net.input(3, 16), 16, 8, axis=0)


def sparse_level(dense_size=0, segments=None, indices=None):
    level = schema.DimensionMetadataT(denseSize=dense_size)
    if segments is not None:
        level.format = schema.DimensionType.SPARSE_CSR
        level.arraySegmentsType = schema.SparseIndexVector.Int32Vector
        level.arraySegments = schema.Int32VectorT(segments.astype(np.int32))
        level.arrayIndicesType = schema.SparseIndexVector.Uint8Vector
        level.arrayIndices = schema.Uint8VectorT(indices.astype(np.uint8))
    return level


@family(FLOAT, {"scattered": {"block": 1}, "blocks": {"block": 4}})
def densify(net, block):
    rows, columns = 6, 16
    kept = net.random.random((rows, columns // block)) < 0.4
    segments = np.concatenate([[0], kept.sum(axis=1).cumsum()])
    levels = [sparse_level(rows), sparse_level(0, segments, kept.nonzero()[1])]
    sparsity = schema.SparsityParametersT([0, 1], None, levels)
    if block > 1:
        sparsity = schema.SparsityParametersT([0, 1, 2], [1], [*levels, sparse_level(block)])
    values = net.normal(kept.sum() * block)
    stored = net.tensor((rows, columns), np.float32, data=values, sparsity=sparsity)
    weights = net.expanded("DENSIFY", stored)
    chosen = options("FullyConnected")
    net.op("FULLY_CONNECTED", net.input(2, columns), weights, None, options=chosen)


@family(
    (*INT8, "int16"),
    {
        "plain": {"left": (2, 3, 5), "right": (2, 5, 4)},
        "adjoint": {"left": (2, 1, 5, 3), "right": (3, 4, 5), "adjX": True, "adjY": True},
    },
)
def batch_matmul(net, left, right, **fields):
    chosen = options("BatchMatMul", **fields)
    net.op("BATCH_MATMUL", net.input(*left), net.input(*right), options=chosen)


def pool(net, kind, x, size=(3, 2), **fields):
    chosen = window("Pool2D", filterHeight=size[0], filterWidth=size[1], **fields)
    return net.op(kind, x, options=chosen, span=INHERITED)


@family(INTEGERS, WINDOWS)
def pools(net, **fields):
    x = net.input(2, 8, 11, 3)
    for kind in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
        pool(net, kind, x, **fields)


@case()
def l2_pool(net):
    pool(net, "L2_POOL_2D", net.input(1, 7, 8, 3), stride=(2, 2))


CENTRES = {"plain": {}, "corners": {"alignCorners": True}, "half": {"halfPixelCenters": True}}
SIZES = ([8, 12], [7, 15], [3, 4], [1, 9])


@family(BYTES, CENTRES)
def resize_bilinear(net, **fields):
    x, chosen = net.input(1, 4, 6, 3), options("ResizeBilinear", **fields)
    for size in SIZES:
        net.op("RESIZE_BILINEAR", x, size, options=chosen, span=INHERITED)


@family(INT8, CENTRES | {"both": CENTRES["corners"] | CENTRES["half"]}, steps=0)
def resize_nearest(net, **fields):
    x, chosen = net.input(1, 4, 6, 3), options("ResizeNearestNeighbor", **fields)
    for size in SIZES:
        net.op("RESIZE_NEAREST_NEIGHBOR", x, size, options=chosen, span=INHERITED)


@case()
def local_response_normalization(net):
    chosen = options("LocalResponseNormalization", radius=2, bias=1.5, alpha=0.3, beta=0.75)
    net.op("LOCAL_RESPONSE_NORMALIZATION", net.input(1, 3, 4, 8), options=chosen)


def unidirectional_lstm(net, coupled=False, extras=False, **fields):
    depth, cells = 5, 8
    width = 6 if extras else cells
    x = net.input(*((4, 2) if fields.get("timeMajor") else (2, 4)), depth)

    def each_gate(make, count=4):
        return [-1 if coupled and gate == 0 else make(gate) for gate in range(count)]

    def vectors(count):
        return each_gate(lambda _: net.constant(net.normal(cells)), count)

    weights = each_gate(lambda _: net.weights(cells, depth, axis=None))
    recurrent = each_gate(lambda _: net.weights(cells, width, axis=None))
    biases = each_gate(lambda gate: net.bias(cells, x, weights[gate]))
    projection = [-1, -1]
    if extras:
        projection = [net.weights(width, cells, axis=None), net.constant(net.normal(width))]
    hidden = net.covering(-1, 1)
    cell = (np.int16, quantisation(2**-12)) if net.quantised else (np.float32,)
    states = [
        net.tensor((2, width), net.dtype, hidden, isVariable=True),
        net.tensor((2, cells), *cell, isVariable=True),
    ]
    peepholes, norms = (vectors(3), vectors(4)) if extras else ([-1] * 3, [-1] * 4)
    inputs = [x, *weights, *recurrent, *peepholes, *biases, *projection, *states, *norms]
    # The integer kernel takes the hidden state's scale from the last of five spare tensors.
    spares = [net.tensor((0,), np.int8, hidden) for _ in range(5)] if net.quantised else None
    chosen = options(
        "UnidirectionalSequenceLSTM", fusedActivationFunction=ACTIVATIONS.TANH, **fields
    )
    outputs = [net.result(parameters=hidden)]
    net.operator("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, chosen, intermediates=spares)


@family(
    (*INT8, "dynamic"),
    {"clipped": {"cellClip": 0.4}, "time-major": {"timeMajor": True}, "coupled": {"coupled": True}},
    steps=2,
)
def lstm(net, **details):
    unidirectional_lstm(net, **details)


@case()
def lstm_with_peepholes_projection_and_norms(net):
    unidirectional_lstm(net, extras=True, projClip=0.8)


@family((*FLOAT, "dynamic"), {"batch-major": {}, "time-major": {"timeMajor": True}})
def rnn(net, **fields):
    x = net.input(3, 3, 5)
    weights, recurrent = net.weights(6, 5, axis=None), net.weights(6, 6, axis=None)
    state = net.tensor((3, 6), np.float32, isVariable=True)
    chosen = options("SequenceRNN", fusedActivationFunction=ACTIVATIONS.TANH, **fields)
    bias = net.bias(6, x, weights)
    net.op("UNIDIRECTIONAL_SEQUENCE_RNN", x, weights, recurrent, bias, state, options=chosen)
