"""Reductions, running sums and matrix products."""

import math
from collections.abc import Callable

from tinygrad import Tensor, dtypes

from ..compiler.tensors import (
    in_aligned_rows,
    inner_axis,
    is_computed,
    largest,
    sizes,
    stored_as,
    tensor,
)
from ..values import Array
from .registry import Kind, borrow, operator

borrow(Kind.REDUCTION, "GlobalAveragePool")

SHORTEST_SHARED_SEARCH = 256  # elements
# From so many rows and columns on, it pays to rearrange a product's second operand.
ROWS_WORTH_A_COPY = 48
# The same for its first operand, if that has so many rows.
COLUMNS_WORTH_A_COPY, SHORTEST_COPIED = 128, 12


@operator(Kind.REDUCTION, "GlobalMaxPool")
def global_max_pool(x: Tensor) -> Tensor:
    return largest(x, range(2, x.ndim), keepdim=True)


def mean(x: Tensor, axes: list[int]) -> Tensor:
    count = math.prod(sizes(x)[axis] for axis in axes)
    return x.sum(axes).div(count, rounding_mode=None if x.is_floating_point() else "trunc")


def log_sum_exp(x: Tensor, axes: list[int]) -> Tensor:
    largest = x.float().max(axes, keepdim=True)
    shift = largest.isinf().where(0.0, largest)
    return ((x - shift).exp().sum(axes, keepdim=True).log() + shift).sum(axes)


def add_reduction(name: str, function: Callable[[Tensor, list[int]], Tensor]) -> None:
    @operator(Kind.REDUCTION, name)
    def reduce(
        x: Tensor, axes: list[int] | None = None, keepdims: int = 1, noop_with_empty_axes: int = 0
    ) -> Tensor:
        named = axes or ([] if noop_with_empty_axes else range(x.ndim))
        distinct = sorted({axis % x.ndim for axis in named})
        result = function(x, distinct)
        kept = [1 if axis in distinct else size for axis, size in enumerate(x.shape)]
        return result.reshape(kept) if keepdims else result


add_reduction("ReduceL1", lambda x, axes: x.abs().sum(axes))
add_reduction("ReduceL2", lambda x, axes: x.float().square().sum(axes).sqrt())
add_reduction("ReduceLogSum", lambda x, axes: x.sum(axes).log())
add_reduction("ReduceLogSumExp", log_sum_exp)
add_reduction("ReduceMax", largest)
add_reduction("ReduceMean", mean)
add_reduction(
    "ReduceMin", lambda x, axes: -largest(-x, axes) if x.is_floating_point() else x.min(axes)
)
add_reduction("ReduceProd", Tensor.prod)
add_reduction("ReduceSum", Tensor.sum)
add_reduction("ReduceSumSquare", lambda x, axes: x.square().sum(axes))


@operator(Kind.REDUCTION, "GlobalLpPool")
def global_lp_pool(x: Tensor, p: float = 2) -> Tensor:
    return x.abs().pow(p).sum(tuple(range(2, x.ndim)), keepdim=True).pow(1 / p)


def positions_along(x: Tensor, axis: int) -> Tensor:
    return Tensor.arange(x.shape[axis]).reshape(-1, *[1] * (x.ndim - axis % x.ndim - 1))


def position_of(x: Tensor, extreme: Tensor, axis: int, keepdims: int, is_last: int) -> Tensor:
    found, positions = x.eq(extreme), positions_along(x, axis)
    if is_last:
        return found.where(positions, 0).max(axis, keepdim=bool(keepdims))
    return found.where(positions, x.shape[axis] - 1).min(axis, keepdim=bool(keepdims))


@operator(Kind.REDUCTION, "ArgMax")
def arg_max(x: Tensor, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Tensor:
    # Both passes must see the same bits, and two kernels may round one formula differently.
    x = x.contiguous()
    top = x.max(axis, keepdim=True)
    # Threads can share a kernel's loop only if it has no other.
    top = top.contiguous() if sizes(x)[axis] >= SHORTEST_SHARED_SEARCH else top
    return position_of(x, top, axis, keepdims, select_last_index)


@operator(Kind.REDUCTION, "ArgMin")
def arg_min(x: Tensor, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Tensor:
    return arg_max(-x if x.is_floating_point() else ~x, axis, keepdims, select_last_index)


def hardmax(x: Tensor, axis: int) -> Tensor:
    return positions_along(x, axis).eq(arg_max(x, axis)).cast(x.dtype)


def add_versions(name: str, along: Callable[[Tensor, int], Tensor]) -> None:
    @operator(Kind.REDUCTION, name)
    def over_trailing_axes(x: Tensor, axis: int = 1) -> Tensor:
        return along(x.reshape(math.prod(sizes(x)[:axis]), -1), 1).reshape(x.shape)

    @operator(Kind.REDUCTION, name, since=13)
    def over_one_axis(x: Tensor, axis: int = -1) -> Tensor:
        return along(x, axis)


add_versions("Softmax", Tensor.softmax)
add_versions("LogSoftmax", Tensor.log_softmax)
add_versions("Hardmax", hardmax)


def add_running(name: str, accumulate: Callable[[Tensor, int], Tensor], identity: int) -> None:
    @operator(Kind.HEAVY, name)
    def running(x: Tensor, axis: int, exclusive: int = 0, reverse: int = 0) -> Tensor:
        line = (x.flip(axis) if reverse else x).transpose(axis, -1)
        if exclusive:
            line = line.pad((1, -1), value=identity)
        result = accumulate(line, -1).transpose(axis, -1)
        return result.flip(axis) if reverse else result


add_running("CumSum", Tensor.cumsum, 0)
add_running("CumProd", Tensor.cumprod, 1)


@operator(Kind.HEAVY, "Einsum")
def einsum(*operands: Tensor, equation: str) -> Tensor:
    """tinygrad does not broadcast an axis of 1, so they are expanded first."""
    terms = equation.replace(" ", "").partition("->")[0].split(",")
    labels: list[list[str | int]] = []
    for term, x in zip(terms, operands, strict=True):
        before, _, after = term.partition("...")
        labels.append([*before, *range(len(before + after) - x.ndim, 0), *after])
    longest: dict[str | int, int] = {}
    for names, x in zip(labels, operands):
        longest |= {
            name: size for name, size in zip(names, sizes(x)) if size > longest.get(name, 0)
        }
    expanded = [x.expand([longest[name] for name in names]) for names, x in zip(labels, operands)]
    return Tensor.einsum(equation, *expanded)


@operator(Kind.HEAVY, "MatMul")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    """As a sum of outer products, in which a load gets four of a's rows or four of b's columns."""
    if min(a.ndim, b.ndim) < 2:
        return a @ b
    if a.ndim > b.ndim == 2:
        return matmul(a.flatten(0, -2), b).reshape(*a.shape[:-1], b.shape[-1])
    rows, columns = sizes(a)[-2], sizes(b)[-1]
    if min(rows, columns) >= ROWS_WORTH_A_COPY and is_computed(b):
        b = in_aligned_rows(b) if columns % 4 or inner_axis(b) == b.ndim - 2 else b
    if rows >= SHORTEST_COPIED and columns >= COLUMNS_WORTH_A_COPY and is_computed(a):
        a = in_aligned_rows(a.transpose(-1, -2)).transpose(-1, -2)
    return a @ b


@operator(Kind.HEAVY, "Gemm")
def gemm(
    a: Tensor,
    b: Tensor | Array,
    c: Tensor | None = None,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    def scaled(x: Tensor, factor: float) -> Tensor:
        return x if factor == 1 else (x.cast(dtypes.float) * factor).cast(x.dtype)

    b = stored_as(b, (1, 0)) if transB else tensor(b)
    a = a.transpose(-1, -2) if transA and a.ndim > 1 else a
    product = scaled(matmul(a, b.T if transB else b), alpha)
    return product if c is None or not beta else product + scaled(c, beta)
