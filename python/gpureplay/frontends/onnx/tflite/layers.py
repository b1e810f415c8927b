"""Convolutions and matrix products.

Operands are rearranged before they are dequantised, and results after they are quantised. That
leaves DequantizeLinear, the product and QuantizeLinear adjacent, for the compiler to fuse.
"""

import struct
from collections.abc import Sequence
from typing import Any

from .graph import Value
from .model import require
from .step import Step, Translator
from .windows import is_same, window_pads


def _operands(step: Step, data: Value, weights: Value, bias: Value | None) -> list[Value]:
    operands = [step.real(data), step.real(weights)]
    if bias is not None:
        operands.append(step.real_bias(step.reshape(bias, [bias.size]), data, weights))
    return operands


def _bias(step: Step, position: int, channels: int) -> Value | None:
    bias = step.optional(position)
    require(bias is None or bias.size == channels, f"its bias must have {channels} elements")
    return bias


def _convolve(step: Step, weights: Value, options: Any, axes: str) -> Value:
    """The weights are in ONNX's order. `axes` has the options' letter for each spatial axis."""
    data = step.channels_first(step.input(0, rank=weights.rank))
    strides = [getattr(options, f"stride{axis}") for axis in axes]
    dilations = [getattr(options, f"dilation{axis}Factor") for axis in axes]
    require(min(dilations) > 0, "its dilations must be positive")
    filters, depth, *kernel = weights.shape
    groups, rest = divmod(data.shape[1], depth)
    require(groups and not rest and filters % groups == 0, "its weights don't fit its input")
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations, strict=True)]
    result = step.emit(
        "Conv",
        *_operands(step, data, weights, _bias(step, 2, filters)),
        kernel_shape=kernel,
        strides=strides,
        dilations=dilations,
        group=groups,
        pads=window_pads(is_same(options.padding), data.shape[2:], spans, strides),
    )
    return step.channels_last(step.finish(result, options))


def _conv_2d(step: Step) -> Value:
    weights = step.channels_first(step.input(1, rank=4))
    return _convolve(step, weights, step.options("Conv2D"), "HW")


def _depthwise_conv_2d(step: Step) -> Value:
    weights = step.transpose(step.input(1, rank=4), [3, 0, 1, 2])
    return _convolve(step, weights, step.options("DepthwiseConv2D"), "HW")


def _conv_3d(step: Step) -> Value:
    weights = step.transpose(step.input(1, rank=5), [4, 3, 0, 1, 2])
    return _convolve(step, weights, step.options("Conv3D"), "DHW")


def _spread(
    step: Step, data: Value, bias_at: int, shape: Sequence[int], same: bool, strides: list[int]
) -> Value:
    """A transposed convolution, whose pads are those of the convolution that it reverses."""
    weights = step.transpose(step.input(1, rank=4), [3, 0, 1, 2])
    depth, filters, *kernel = weights.shape
    require(depth == data.shape[3], "its weights don't fit its input")
    sizes = shape[1:3]
    before = window_pads(same, sizes, kernel, strides)[:2]
    excess = [
        (data.shape[1 + axis] - 1) * strides[axis] + kernel[axis] - before[axis] - sizes[axis]
        for axis in range(2)
    ]
    missing = [max(-count, 0) for count in excess]
    require(missing[0] < strides[0] and missing[1] < strides[1], "its output shape is too large")
    return step.emit(
        "ConvTranspose",
        *_operands(step, step.channels_first(data), weights, _bias(step, bias_at, filters)),
        kernel_shape=kernel,
        strides=strides,
        pads=before + [max(count, 0) for count in excess],
        output_padding=missing,
    )


def _transpose_conv(step: Step) -> Value:
    options = step.options("TransposeConv")
    strides = [options.strideH, options.strideW]
    data = step.input(2, rank=4)
    result = _spread(step, data, 3, step.integers(0), is_same(options.padding), strides)
    return step.channels_last(step.finish(result, options))


def _mediapipe_transpose_conv(step: Step) -> Value:
    """Its options are a C structure, in which SAME is 1 and VALID is 2."""
    padding, stride_w, stride_h = struct.unpack_from("<3i", step.operator.custom_options)
    data = step.input(0, rank=4)
    result = _spread(step, data, 2, step.result.shape, is_same(padding - 1), [stride_h, stride_w])
    return step.channels_last(result)


def _fully_connected(step: Step) -> Value:
    options = step.options("FullyConnected")
    require(options.weightsFormat == 0, "shuffled weights are not supported")
    data, weights = step.input(0), step.input(1, rank=2)
    units, depth = weights.shape
    rows = step.reshape(data, [data.size // depth, depth])
    product = step.emit("Gemm", *_operands(step, rows, weights, _bias(step, 2, units)), transB=1)
    result = step.finish(product, options)
    return step.reshape(result, [*data.shape[:-1], units]) if options.keepNumDims else result


def _batch_matmul(step: Step) -> Value:
    options = step.options("BatchMatMul")
    operands = []
    for position, adjoint in enumerate([options.adjX, options.adjY]):
        value = step.input(position)
        *batch, rows, columns = range(value.rank)
        operands.append(step.transpose(value, [*batch, columns, rows]) if adjoint else value)
    return step.emit("MatMul", *map(step.real, operands))


TRANSLATORS: dict[str, Translator] = {
    "BATCH_MATMUL": _batch_matmul,
    "CONV_2D": _conv_2d,
    "CONV_3D": _conv_3d,
    "Convolution2DTransposeBias": _mediapipe_transpose_conv,
    "DEPTHWISE_CONV_2D": _depthwise_conv_2d,
    "FULLY_CONNECTED": _fully_connected,
    "TRANSPOSE_CONV": _transpose_conv,
}
