"""Applies a schedule to one of tinygrad's kernels."""

import math
from typing import cast

from tinygrad.codegen.opt import Opt, OptOps
from tinygrad.codegen.opt.postrange import Scheduler
from tinygrad.uop.ops import AxisType, Ops, UOp, graph_rewrite, remove_all_tags

from .nest import Nest, length
from .schedules import VECTOR_WIDTH, Schedule, shared_loop
from .workgroups import first_axis


def current(kernel: Scheduler, axis: UOp) -> UOp:
    """Each change to an axis makes a new one with the same name."""
    return cast(UOp, next(x for x in kernel.rngs if x.arg == axis.arg))


def apply(kernel: Scheduler, op: OptOps, axis: UOp, amount: int) -> None:
    if amount == 1:
        return
    position = kernel.rngs.index(current(kernel, axis))
    if op is OptOps.UNROLL:
        position = kernel.unrollable_dims.index(position)
    elif op is OptOps.GROUP:
        position = kernel.axes_of(AxisType.REDUCE).index(position)
    kernel.apply_opt(Opt(op, position, amount))


def with_guard(store: UOp, guard: UOp) -> UOp:
    target, *rest = store.src
    memory, index = target.src
    guarded = index.get_idx().valid(guard & index.get_valid())
    return store.replace(src=(target.replace(src=(memory, guarded)), *rest))


def cover_unevenly(kernel: Scheduler, axis: UOp, side: int, lanes: int) -> None:
    """A tile that would pass the axis's end moves back, and stores only what no other does.

    tinygrad's own padding would put a guard on every load.
    """
    size, unit = length(axis), math.gcd(length(axis), side, VECTOR_WIDTH)
    tiles = UOp.range(-(-size // (side * lanes)) * lanes, *axis.arg, dtype=axis.dtype, tag=1)
    within = UOp.range(side, next(kernel.opt_range), AxisType.UPCAST, dtype=axis.dtype)
    start = (tiles * (side // unit)).minimum((size - side) // unit) * unit
    whole, rest = divmod(size, side)
    is_new = tiles < (within < side - rest).where(tiles.const_like(whole), whole + 1)
    # The tag tells the new axis from the old one, whose name and perhaps length it has.
    moved = kernel.ast.substitute({axis: start + within})
    stores = [x for x in moved.backward_slice if x.op is Ops.STORE]
    guarded = moved.substitute({store: with_guard(store, is_new) for store in stores})
    kernel.ast = graph_rewrite(guarded, remove_all_tags)


def tile(kernel: Scheduler, nest: Nest, schedule: Schedule) -> Scheduler:
    axes, loops = kernel.ranges_of(AxisType.GLOBAL), kernel.ranges_of(AxisType.REDUCE)
    for axis, side, lanes in zip(axes, schedule.sides, schedule.workgroup):
        if length(axis) % (side * lanes):
            cover_unevenly(kernel, axis, side, lanes)
        else:
            apply(kernel, OptOps.UPCAST, axis, side)
    for loop, amount in reversed(list(zip(loops, schedule.unrolled))):
        apply(kernel, OptOps.UNROLL, loop, amount)
    for axis, lanes in reversed(list(zip(axes, schedule.workgroup))):
        apply(kernel, OptOps.LOCAL, axis, lanes)
    if schedule.sharing > 1:
        apply(kernel, OptOps.GROUP, loops[shared_loop(nest)], schedule.sharing)
    first, left = first_axis(nest), kernel.ranges_of(AxisType.GLOBAL)
    moving = [x for x in left[:-1] if first is not None and x.arg == axes[first].arg]
    if moving:
        kernel.apply_opt(
            Opt(OptOps.SWAP, kernel.rngs.index(moving[0]), kernel.rngs.index(left[-1]))
        )
    return kernel
