"""A kernel's loops and loads, as plain numbers."""

import math
from dataclasses import dataclass

from tinygrad import dtypes
from tinygrad.codegen.opt.postrange import Scheduler
from tinygrad.uop.ops import AxisType, GroupOp, Ops, UOp

from ..values import Sizes

# This stands for the stride of an axis that an index depends on in some other way.
SCATTERED = 1_000_003


@dataclass(frozen=True)
class Access:
    """Each stride is in elements, for an axis and then for a loop."""

    strides: Sizes
    element_size: int
    # The positions of the axes and loops that its guard depends on.
    guards: frozenset[int]
    offset: int


@dataclass(frozen=True)
class Nest:
    axes: Sizes
    loops: Sizes
    # Without loops, these are all the loads.
    loads: tuple[Access, ...]
    stores: tuple[Access, ...]
    # For one result: in each round of its loops, and outside them.
    inner_operations: int
    outer_operations: int
    # Whether it has one reduction, over all its loops.
    is_plain: bool


def length(axis: UOp) -> int:
    return int(axis.vmax) + 1


def describe_access(access: UOp, ranges: list[UOp]) -> Access:
    index = access.src[1]
    strides, offset = dict.fromkeys(ranges, 0), 0
    for term in index.get_idx().split_uop(Ops.ADD):
        if term.op is Ops.CONST:
            offset += int(term.vmin)
        elif term in strides:
            strides[term] += 1
        elif term.op is Ops.MUL and term.src[0] in strides and term.src[1].op is Ops.CONST:
            strides[term.src[0]] += int(term.src[1].vmin)
        else:
            for position, axis in enumerate(ranges):
                strides[axis] += SCATTERED * (position + 1) * (axis in term.ranges)
    guards = frozenset(at for at, axis in enumerate(ranges) if axis in index.get_valid().ranges)
    return Access(tuple(strides.values()), access.src[0].dtype.itemsize, guards, offset)


def describe(kernel: Scheduler) -> Nest:
    axes, loops = kernel.ranges_of(AxisType.GLOBAL), kernel.ranges_of(AxisType.REDUCE)
    targets = {x.src[0] for x in kernel.ast.backward_slice if x.op is Ops.STORE}
    inner = {x for reduction in kernel.reduceops for x in reduction.backward_slice}
    operations = [
        x
        for x in kernel.ast.backward_slice
        if x.op in GroupOp.Elementwise and x.dtype not in (*dtypes.weaks, dtypes.bool)
    ]
    return Nest(
        tuple(map(length, axes)),
        tuple(map(length, loops)),
        tuple(
            describe_access(x, axes + loops)
            for x in kernel.bufs
            if x not in targets and (not loops or any(loop in x.ranges for loop in loops))
        ),
        tuple(describe_access(x, axes + loops) for x in kernel.bufs if x in targets),
        sum(x in inner and x.op is not Ops.WHERE and x.op is not Ops.CAST for x in operations),
        sum(x not in inner for x in operations),
        len(kernel.reduceops) == 1
        and not any(x.op is Ops.STAGE for x in kernel.ast.backward_slice)
        and math.prod(map(length, kernel.reduceops[0].ended_ranges))
        == math.prod(map(length, loops)),
    )
