"""Chooses each kernel's tile and workgroup.

tinygrad's own rules suit GPUs with far more registers, and their kernels spill on ours.
"""

import itertools
import math
from contextlib import suppress

from tinygrad import dtypes
from tinygrad.codegen.opt import KernelOptError, Opt, OptOps
from tinygrad.codegen.opt.postrange import Scheduler
from tinygrad.uop.ops import AxisType, GroupOp, Ops, UOp

from .glsl import WORKGROUP_SIZE

VECTOR_WIDTH = 4
TILE_SIDES = (1, 2, 3, 4, 5, 7, 8)
MOST_SUMS = 16  # in one thread's tile
FEWEST_THREADS = 256  # that tiling may leave
SHORT_LOOP = 5  # rounds; unrolled whole
MOST_UNROLLED = 64  # products in a loop's body
REPEATED_OPERATIONS = 64  # that a tile may always have outside its loops
TILE_FOR_ONE_ROUND = 4  # further such operations, for each round of its loops
LONG_REDUCTION = 512  # elements; worth sharing among a workgroup
FEWEST_LANES = 16  # in a workgroup, below which padding wastes less


def length(axis: UOp) -> int:
    return int(axis.vmax) + 1


def largest_divisor(number: int, limit: int) -> int:
    return next(divisor for divisor in range(min(number, limit), 0, -1) if number % divisor == 0)


def thread_count(kernel: Scheduler) -> int:
    return math.prod(map(length, kernel.ranges_of(AxisType.GLOBAL)))


def apply(kernel: Scheduler, op: OptOps, axis: UOp, amount: int) -> None:
    position = kernel.rngs.index(axis)
    if op is OptOps.UNROLL:
        position = kernel.unrollable_dims.index(position)
    elif op is OptOps.GROUP:
        position = kernel.axes_of(AxisType.REDUCE).index(position)
    kernel.apply_opt(Opt(op, position, amount))


def is_contiguous(access: UOp, axis: UOp) -> bool:
    """Whether steps along the axis can be one vector load."""
    index = access.src[1]
    return axis in index.get_idx().split_uop(Ops.ADD) and axis not in index.get_valid().ranges


def loads_for_each_sum(loads: list[UOp], tile: dict[UOp, int]) -> float:
    total = 0.0
    for load in loads:
        sides = {axis: side for axis, side in tile.items() if axis in load.ranges}
        is_vector = any(
            side % VECTOR_WIDTH == 0 and is_contiguous(load, axis) for axis, side in sides.items()
        )
        # A vector takes about as long as two single loads.
        total += math.prod(sides.values()) / (2 if is_vector else 1)
    return total / math.prod(tile.values())


def worthwhile_tile(kernel: Scheduler) -> int:
    """Code outside the loops is repeated for each result of a tile, which only the loops repay."""
    inner = {x for reduction in kernel.reduceops for x in reduction.backward_slice}
    outer = sum(
        x.op in GroupOp.Elementwise and x.dtype not in dtypes.weaks and x not in inner
        for x in kernel.ast.backward_slice
    )
    rounds = math.prod(map(length, kernel.ranges_of(AxisType.REDUCE)))
    return max(rounds * TILE_FOR_ONE_ROUND, REPEATED_OPERATIONS) // max(outer, 1)


def choose_tile(kernel: Scheduler, loads: list[UOp]) -> dict[UOp, int]:
    """The tile of results, on up to two axes, that needs the fewest loads for each."""
    most = min(MOST_SUMS, thread_count(kernel) // FEWEST_THREADS, worthwhile_tile(kernel))
    sides = [
        (axis, side)
        for axis in reversed(kernel.ranges_of(AxisType.GLOBAL))
        for side in TILE_SIDES
        if length(axis) % side == 0
    ]
    tiles = [dict(pair) for count in (1, 2) for pair in itertools.combinations(sides, count)]
    fitting = [tile for tile in tiles if math.prod(tile.values()) <= most]
    return min(
        fitting,
        default={},
        key=lambda tile: (loads_for_each_sum(loads, tile), math.prod(tile.values())),
    )


def unroll(kernel: Scheduler, loops: list[UOp], loads: list[UOp]) -> None:
    for loop in reversed(loops):
        is_vector = length(loop) % VECTOR_WIDTH == 0 and any(is_contiguous(x, loop) for x in loads)
        amount = length(loop) if length(loop) <= SHORT_LOOP else VECTOR_WIDTH if is_vector else 1
        if amount == 1 or kernel.upcast_size() * amount > MOST_UNROLLED:
            return
        apply(kernel, OptOps.UNROLL, loop, amount)


def share_reduction(kernel: Scheduler, loops: list[UOp]) -> bool:
    """With few results, a whole workgroup works on each."""
    if thread_count(kernel) >= WORKGROUP_SIZE or math.prod(map(length, loops)) < LONG_REDUCTION:
        return False
    loop = max(loops, key=lambda axis: largest_divisor(length(axis), WORKGROUP_SIZE))
    lanes = largest_divisor(length(loop), WORKGROUP_SIZE)
    if lanes > 1 and len(kernel.reduceops) == 1:
        apply(kernel, OptOps.GROUP, loop, lanes)
    return bool(kernel.group_for_reduces)


def choose_workgroup(kernel: Scheduler) -> dict[UOp, int]:
    """Inner axes come first, so that neighbouring threads use neighbouring addresses."""
    room, chosen = WORKGROUP_SIZE, {}
    for axis in reversed(kernel.ranges_of(AxisType.GLOBAL)):
        if (lanes := largest_divisor(length(axis), room)) > 1:
            chosen[axis] = lanes
            room //= lanes
    return chosen


def form_workgroups(kernel: Scheduler) -> None:
    axes = kernel.ranges_of(AxisType.GLOBAL)
    longest = max(axes, key=length, default=None)
    is_poor = math.prod(choose_workgroup(kernel).values()) < FEWEST_LANES
    if longest is not None and is_poor and length(longest) > WORKGROUP_SIZE:
        with suppress(KernelOptError):
            apply(kernel, OptOps.PADTO, longest, WORKGROUP_SIZE)
    for axis, lanes in choose_workgroup(kernel).items():
        apply(kernel, OptOps.LOCAL, axis, lanes)


def tile(kernel: Scheduler) -> Scheduler:
    loops = kernel.ranges_of(AxisType.REDUCE)
    if not share_reduction(kernel, loops):
        loads = [x for x in kernel.bufs if not loops or any(loop in x.ranges for loop in loops)]
        chosen = choose_tile(kernel, loads)
        if not loops:
            chosen = {axis: side for axis, side in chosen.items() if side == VECTOR_WIDTH}
        for axis, side in list(chosen.items())[: 2 if loops else 1]:
            if side > 1:
                apply(kernel, OptOps.UPCAST, axis, side)
        unroll(kernel, loops, loads)
        form_workgroups(kernel)
    return kernel
