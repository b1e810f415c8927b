"""Quantised operators. Products are summed exactly and rounded once, as CPU libraries do."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx.helper import tensor_dtype_to_np_dtype
from tinygrad import Tensor, dtypes
from tinygrad.dtype import DType

from ..compiler.packing import Packed
from ..compiler.tensors import as_computed, collapsed, divide, filled, round_even, sizes, tensor
from ..values import Array, Sizes, Unsupported
from .movement import along_axis, repeat_each
from .recurrent import lstm
from .reductions import matmul
from .registry import MICROSOFT, Kind, operator, tinygrad_operator
from .windows import average_pool, conv, filters_last

EXACT_IN_FLOATS = 1 << 24


def spread_over(values: Tensor | Array, x: Tensor, axis: int, block_size: int = 0) -> Tensor:
    """A scale or zero point for the whole tensor, for each position on an axis, or for blocks."""
    result = collapsed(values)
    if result.numel() == 1:
        return result.reshape(())
    if block_size:
        return repeat_each(result, axis % x.ndim, block_size, sizes(x)[axis])
    return along_axis(result, axis, x.ndim) if result.ndim == 1 else result


def centred(
    x: Tensor, zero: Tensor | Array | None, axis: int, dtype: DType, block_size: int = 0
) -> Tensor:
    if zero is None:
        return x.cast(dtype)
    return x.cast(dtype) - spread_over(zero, x, axis, block_size).cast(dtype)


def ends_of(x: Tensor | Array, zero: Tensor | Array | None) -> tuple[float, float]:
    """Of what remains when the zero point is taken off."""

    def of(value: Tensor | Array) -> tuple[float, float]:
        if isinstance(value, Tensor):
            return value.dtype.min, value.dtype.max
        return value.min().item(), value.max().item()

    least, most = (0, 0) if zero is None else of(zero)
    return of(x)[0] - most, of(x)[1] - least


def largest_sum(
    x: Tensor,
    x_zero: Tensor | Array | None,
    weights: Tensor | Array,
    weights_zero: Tensor | Array | None,
    summed: Sizes,
) -> float:
    """No part of a sum over these axes of the weights is further from zero, in any order."""
    low, high = ends_of(x, x_zero)
    if isinstance(weights, Tensor) or isinstance(weights_zero, Tensor):
        count = math.prod(int(weights.shape[axis]) for axis in summed)
        return count * max(high, -low) * max(map(abs, ends_of(weights, weights_zero)))
    zero = np.array(0) if weights_zero is None else weights_zero
    if zero.ndim == 1 and -2 not in summed:
        zero = zero.reshape(-1, *[1] * (weights.ndim - 1))
    steps = weights.astype(np.int16) - zero
    above, below = (np.maximum(sign * steps, 0).sum(summed) for sign in (1, -1))
    return float(np.maximum(high * above - low * below, high * below - low * above).max())


def as_factor(x: Tensor, zero: Tensor | Array | None, axis: int, largest: float) -> Tensor:
    """These GPUs multiply and add floats in fewer instructions than integers."""
    return centred(x, zero, axis, dtypes.float if largest <= EXACT_IN_FLOATS else dtypes.int)


def saturated(steps: Tensor, zero: Tensor, dtype: DType) -> Tensor:
    return (round_even(steps) + zero.float()).maximum(dtype.min).minimum(dtype.max).cast(dtype)


@operator(Kind.POINTWISE, "QuantizeLinear", domain=MICROSOFT)
@operator(Kind.POINTWISE, "QuantizeLinear")
def quantize(
    x: Tensor,
    scale: Tensor | Array,
    zero: Tensor | Array | None = None,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    saturate: int = 1,
    precision: int = 0,
) -> Tensor:
    if zero is None:
        zero = np.zeros((), tensor_dtype_to_np_dtype(output_dtype) if output_dtype else np.uint8)
    offset = spread_over(zero, x, axis, block_size)
    steps = divide(x.float(), spread_over(scale, x, axis, block_size).float())
    return saturated(steps, offset, offset.dtype)


@operator(Kind.POINTWISE, "DequantizeLinear", domain=MICROSOFT)
@operator(Kind.POINTWISE, "DequantizeLinear")
def dequantize(
    x: Tensor,
    scale: Tensor | Array,
    zero: Tensor | Array | None = None,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Tensor:
    steps = centred(x, zero, axis, dtypes.int, block_size).float()
    return as_computed(steps * spread_over(scale, x, axis, block_size))


@operator(Kind.HEAVY, "DynamicQuantizeLinear")
def quantize_dynamically(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    lowest, highest = x.min().minimum(0).contiguous(), x.max().maximum(0)
    width = divide(highest - lowest, filled((), 255, dtypes.float))
    scale = width.eq(0).where(1.0, width).contiguous()
    zero = quantize(-lowest, scale).contiguous()
    return quantize(x, scale, zero), scale, zero


@operator(Kind.HEAVY, "ConvInteger")
def conv_integer(
    x: Tensor,
    weights: Tensor | Array,
    x_zero: Tensor | Array | None = None,
    weights_zero: Tensor | Array | None = None,
    **layout: Any,
) -> Tensor:
    largest = largest_sum(x, x_zero, weights, weights_zero, tuple(range(1, weights.ndim)))
    weights = as_factor(filters_last(weights, layout.get("group", 1), x), weights_zero, 0, largest)
    return conv(as_factor(x, x_zero, 1, largest), weights, **layout).int()


@operator(Kind.HEAVY, "MatMulInteger")
def matmul_integer(
    a: Tensor,
    b: Tensor | Array,
    a_zero: Tensor | Array | None = None,
    b_zero: Tensor | Array | None = None,
) -> Tensor:
    matrix = b.reshape(-1, 1) if b.ndim == 1 else b
    largest = largest_sum(a, a_zero, matrix, b_zero, (-2,))
    return matmul(
        as_factor(a, a_zero, -2, largest), as_factor(tensor(b), b_zero, -1, largest)
    ).int()


@operator(Kind.HEAVY, "MatMulNBits", domain=MICROSOFT)
def matmul_packed(
    a: Tensor,
    b: Array,
    scales: Array,
    zeros: Array | None = None,
    groups: Array | None = None,
    bias: Tensor | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: int = 4,
    accuracy_level: int = 0,
) -> Tensor:
    """`accuracy_level` allows a CPU to round a, which is not done here."""
    if bits not in (4, 8) or groups is not None:
        raise Unsupported("only weights of 4 or 8 bits, with their blocks in order, are supported")

    def columns(values: Array) -> Array:
        rows = values.reshape(N, -1)
        is_packed = bits == 4 and values.dtype == np.uint8
        return (np.stack([rows & 15, rows >> 4], 2).reshape(N, -1) if is_packed else rows).T

    blocks = -(-K // block_size)
    middle = np.full((blocks, 1), 1 << bits - 1) if zeros is None else columns(zeros)[:blocks]
    product = matmul(a, Packed(columns(b), columns(scales), middle, bits).widened()[:K])
    return product if bias is None else product + bias


def requantized(
    sums: Tensor,
    axis: int,
    x_scale: Tensor | Array,
    weights_scale: Tensor | Array,
    scale: Tensor | Array,
    zero: Tensor,
) -> Tensor:
    """The weights may have a scale for each position on this axis of the sums."""
    given = (x_scale, weights_scale, scale)
    known = [item.astype(np.float32) for item in given if isinstance(item, np.ndarray)]
    if len(known) == len(given) and known[0].size == 1:
        factor = spread_over(np.asarray(known[0] * known[1] / known[2]), sums, axis)
    else:
        product = spread_over(x_scale, sums, -2) * spread_over(weights_scale, sums, axis)
        factor = divide(product, spread_over(scale, sums, -2))
    return saturated(sums.float() * factor, spread_over(zero, sums, -2), zero.dtype)


@operator(Kind.HEAVY, "QLinearConv")
def conv_quantized(
    x: Tensor,
    x_scale: Tensor | Array,
    x_zero: Tensor | Array,
    weights: Tensor | Array,
    weights_scale: Tensor | Array,
    weights_zero: Tensor | Array,
    scale: Tensor | Array,
    zero: Tensor,
    bias: Tensor | None = None,
    **layout: Any,
) -> Tensor:
    sums = conv_integer(x, weights, x_zero, weights_zero, **layout)
    sums = sums if bias is None else sums + along_axis(bias, 1, x.ndim)
    return requantized(sums, 1, x_scale, weights_scale, scale, zero)


@operator(Kind.HEAVY, "QLinearMatMul")
def matmul_quantized(
    a: Tensor,
    a_scale: Tensor | Array,
    a_zero: Tensor | Array,
    b: Tensor | Array,
    b_scale: Tensor | Array,
    b_zero: Tensor | Array,
    scale: Tensor | Array,
    zero: Tensor,
) -> Tensor:
    return requantized(matmul_integer(a, b, a_zero, b_zero), -1, a_scale, b_scale, scale, zero)


@operator(Kind.HEAVY, "QGemm", domain=MICROSOFT)
def gemm_quantized(
    a: Tensor,
    a_scale: Tensor | Array,
    a_zero: Tensor | Array,
    b: Tensor | Array,
    b_scale: Tensor | Array,
    b_zero: Tensor | Array,
    bias: Tensor | None = None,
    scale: Tensor | Array | None = None,
    zero: Tensor | None = None,
    alpha: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    sums = matmul_integer(a.T if transA else a, b.T if transB else b, a_zero, b_zero)
    sums = sums if bias is None else sums + bias
    if scale is None or zero is None:
        return sums.float() * (tensor(a_scale) * alpha * spread_over(b_scale, sums, 1))
    scaled = a_scale * alpha if isinstance(a_scale, Tensor) else np.asarray(a_scale * alpha)
    return requantized(sums, 1, scaled, b_scale, scale, zero)


def zero_like(x: Tensor, zero: Tensor | None) -> Tensor:
    return filled((), 0, x.dtype) if zero is None else zero


def add_through_floats(name: str, kind: Kind, function: Callable[..., Tensor]) -> None:
    """ONNX Runtime's quantiser writes these, for operators with one input."""

    @operator(kind, name, domain=MICROSOFT)
    def through_floats(
        x: Tensor,
        x_scale: Tensor,
        x_zero: Tensor | None,
        scale: Tensor,
        zero: Tensor | None = None,
        channels_last: int = 0,
        **attributes: Any,
    ) -> Tensor:
        real = dequantize(x, x_scale, x_zero)
        real = real.permute(0, x.ndim - 1, *range(1, x.ndim - 1)) if channels_last else real
        result = quantize(function(real, **attributes), scale, zero_like(x, zero))
        return result.permute(0, *range(2, x.ndim), 1) if channels_last else result


def softmax_of_opset(x: Tensor, opset: int, axis: int = -1) -> Tensor:
    return x.softmax(axis) if opset >= 13 else x.flatten(axis).softmax(-1).reshape(x.shape)


add_through_floats("QLinearSigmoid", Kind.POINTWISE, Tensor.sigmoid)
add_through_floats("QLinearLeakyRelu", Kind.POINTWISE, tinygrad_operator("LeakyRelu"))
add_through_floats("QLinearSoftmax", Kind.REDUCTION, softmax_of_opset)
add_through_floats(
    "QLinearGlobalAveragePool", Kind.REDUCTION, tinygrad_operator("GlobalAveragePool")
)
add_through_floats("QLinearAveragePool", Kind.HEAVY, average_pool)


def add_binary(name: str, function: Callable[[Tensor, Tensor], Tensor]) -> None:
    @operator(Kind.POINTWISE, name, domain=MICROSOFT)
    def binary(
        a: Tensor,
        a_scale: Tensor,
        a_zero: Tensor | None,
        b: Tensor,
        b_scale: Tensor,
        b_zero: Tensor | None,
        scale: Tensor,
        zero: Tensor | None = None,
    ) -> Tensor:
        real = function(dequantize(a, a_scale, a_zero), dequantize(b, b_scale, b_zero))
        return quantize(real, scale, zero_like(a, zero))


add_binary("QLinearAdd", Tensor.add)
add_binary("QLinearMul", Tensor.mul)


@operator(Kind.HEAVY, "QLinearConcat", domain=MICROSOFT)
def concat_quantized(scale: Tensor, zero: Tensor, *triples: Tensor, axis: int) -> Tensor:
    parts = [dequantize(*triples[at : at + 3]) for at in range(0, len(triples), 3)]  # type: ignore
    return quantize(Tensor.cat(*parts, dim=axis), scale, zero)


@operator(Kind.POINTWISE, "QLinearWhere", domain=MICROSOFT)
def where_quantized(
    condition: Tensor,
    a: Tensor,
    a_scale: Tensor,
    a_zero: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero: Tensor,
    scale: Tensor,
    zero: Tensor,
) -> Tensor:
    real = condition.where(dequantize(a, a_scale, a_zero), dequantize(b, b_scale, b_zero))
    return quantize(real, scale, zero)


@operator(Kind.HEAVY, "DynamicQuantizeLSTM", domain=MICROSOFT)
def lstm_quantized(
    x: Tensor, weights: Tensor, recurrence: Tensor, *others: Tensor, **options: Any
) -> list[Tensor]:
    """Only the weights are quantised here, where ONNX Runtime also rounds each step's input."""

    def real(stored: Tensor, scale: Tensor, zero: Tensor) -> Tensor:
        shape = (stored.shape[0], 1, -1)
        return dequantize(stored, scale.reshape(shape), zero.reshape(shape)).transpose(1, 2)

    matrices = real(weights, *others[5:7]), real(recurrence, *others[7:9])
    bias, lengths, hidden, cell, peepholes = others[:5]
    return lstm(x, *matrices, bias, lengths, hidden, cell, peepholes, **options)
