"""Ranks the ways to run a kernel, by a quick likeness of the model's estimate.

tinygrad's own rules suit GPUs with far more registers, and their kernels spill on ours.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from ..values import Sizes
from .glsl import WORKGROUP_SIZE
from .gpu import Gpu
from .nest import Access, Nest

VECTOR_WIDTH = 4
LINE_SIZE = 64
TILE_SIDES = (2, 3, 4, 5, 6, 7, 8, 12)
MOST_SUMS = 48  # in one thread's tile
MOST_SUMS_IF_NESTED = 16
MOST_UNROLLED = 192  # products in a loop's body
MOST_WASTE = 1.25  # of a padded axis
MOST_PADDING = 0.07  # of an axis, to fill workgroups
FINALISTS = 4  # tiles, whose workgroups are compared too
SHORTEST_WORTH_COMPARING_US = 300
US_FOR_CODE = 0.06  # that each further operation must save, since it takes time to compile
SHORT_LOOP = 7  # rounds; it may be unrolled whole
REPEATED_OPERATIONS = 64  # that a tile may always have outside its loops
TILE_FOR_ONE_ROUND = 12  # further such operations, for each round of its loops
SHORTEST_SHARE = 16  # rounds of a loop, for each thread that shares it
QUEUED_WORDS = 16  # that loads can hold outside the registers, where Mesa starts them all first
SHARING_THREADS = (4, 8, 16, 32, 64)
# Instructions, as Mesa compiles them.
FOR_A_LOAD, FOR_A_GUARD, FOR_A_ROUND, FOR_A_THREAD = 4, 2, 8, 30


@dataclass(frozen=True)
class Schedule:
    """For each axis, the results of a thread; and for each loop, the rounds that are unrolled."""

    sides: Sizes
    unrolled: Sizes
    # So many threads share the longest loop, and then add up their sums.
    sharing: int = 1
    # For each axis, the threads of a workgroup.
    workgroup: Sizes = ()


def divisors(number: int, limit: int) -> list[int]:
    return [divisor for divisor in range(1, min(number, limit) + 1) if number % divisor == 0]


def tile_counts(nest: Nest, schedule: Schedule) -> Sizes:
    return tuple(-(-size // side) for size, side in zip(nest.axes, schedule.sides))


def shared_loop(nest: Nest) -> int:
    return nest.loops.index(max(nest.loops))


@cache
def touched(steps: tuple[tuple[int, int], ...], offset: int | None) -> tuple[int, int]:
    """Gives the number of elements that the steps reach, and of the loads that get them.

    A vector starts at a multiple of its width, counting from `offset`, or anywhere without one.
    """
    places = {offset or 0}
    for stride, count in steps:
        places = {place + stride * step for place in places for step in range(count)}
    loads, end = 0, -math.inf
    for place in sorted(places):
        if place >= end:
            widths = (
                (VECTOR_WIDTH, 2)
                if offset is None
                else (VECTOR_WIDTH,) * (place % VECTOR_WIDTH == 0)
            )
            whole = (width for width in widths if all(place + i in places for i in range(width)))
            loads, end = loads + 1, place + next(whole, 1)
    return len(places), loads


@dataclass
class Traffic:
    """Of one thread, in one round."""

    elements: int
    loads: int
    # For each load of a warp.
    lines: float
    is_guarded: bool
    element_size: int


def traffic(nest: Nest, schedule: Schedule, access: Access, gpu: Gpu) -> Traffic:
    counts, sizes = schedule.sides + schedule.unrolled, nest.axes + nest.loops
    is_aligned = all(
        count == size or stride * math.gcd(count, size) % VECTOR_WIDTH == 0
        for stride, count, size in zip(access.strides, counts, sizes)
    )
    steps = tuple(step for step in zip(access.strides, counts) if step[0] and step[1] > 1)
    # Neighbours that have guards of their own can't be loaded together.
    is_split = any(
        abs(access.strides[at]) < VECTOR_WIDTH and counts[at] > 1 for at in access.guards
    )
    if is_aligned:
        elements, loads = touched(steps, access.offset % VECTOR_WIDTH)
    else:
        elements, loads = touched(steps, None)
        loads = (
            loads if gpu.joins_loads and not is_split and access not in nest.stores else elements
        )
    lanes = [at for at, size in enumerate(nest.axes) if size > counts[at]][-1:]
    lanes = [len(nest.axes) + shared_loop(nest)] if schedule.sharing > 1 and not lanes else lanes
    span = sum(abs(access.strides[at]) * counts[at] for at in lanes) * access.element_size
    overhang = 0 if is_aligned or elements == loads else 1
    merged = min(1 + (gpu.merged_lanes - 1) * span / LINE_SIZE, gpu.merged_lanes) + overhang
    # Threads that are far apart also push each other's lines out of the cache.
    crowding = math.sqrt(min(max(span / (4 * VECTOR_WIDTH), 1), VECTOR_WIDTH))
    lines = merged * crowding * gpu.warp_width / gpu.merged_lanes
    return Traffic(elements, loads, lines, bool(access.guards), access.element_size)


def registers(nest: Nest, schedule: Schedule, gpu: Gpu) -> int:
    """The operand with the most elements passes through a few registers, and the others stay."""
    sums = math.prod(schedule.sides)
    if schedule.unrolled == nest.loops:
        # With no loop left, a result is stored before the next is begun.
        loads = [traffic(nest, schedule, access, gpu) for access in nest.loads]
        return min(sums, VECTOR_WIDTH) + sum(load.elements for load in loads)
    if not gpu.loads_first:
        # Only a window that slides over its operand keeps it from one round to the next.
        slides = (size <= SHORT_LOOP for size in nest.loops)
        kept = tuple(amount if keeps else 1 for amount, keeps in zip(schedule.unrolled, slides))
        schedule = replace(schedule, unrolled=kept)
    loads = [traffic(nest, schedule, access, gpu) for access in nest.loads]
    words = sorted(-(-load.elements * load.element_size // 4) for load in loads) or [0]
    passing = min(words[-1], VECTOR_WIDTH)
    if gpu.loads_first and sum(words) > QUEUED_WORDS:
        passing = words[-1] + VECTOR_WIDTH * len(words)
    guards = sum(min(load.loads, 8) for load in loads if load.is_guarded)
    return sums + sum(words[:-1]) + passing + guards


def cycles(nest: Nest, schedule: Schedule, gpu: Gpu) -> float:
    """It is infinite if the kernel would probably spill."""
    loads = [traffic(nest, schedule, access, gpu) for access in nest.loads]
    stores = [traffic(nest, schedule, access, gpu) for access in nest.stores]
    sums, unrolled = math.prod(schedule.sides), math.prod(schedule.unrolled)
    if sums * unrolled > 1 and registers(nest, schedule, gpu) > gpu.free_registers:
        return math.inf

    def issues(items: list[Traffic]) -> float:
        return sum(x.loads * (FOR_A_LOAD + FOR_A_GUARD * x.is_guarded) for x in items)

    def accesses(items: list[Traffic]) -> float:
        return sum(
            x.loads * x.lines / gpu.warp_width + x.elements * x.element_size / gpu.access_bytes
            for x in items
        )

    rounds = math.prod(nest.loops) / unrolled / schedule.sharing
    body = sums * unrolled * max(nest.inner_operations, 1) + issues(loads) + FOR_A_ROUND
    rest = FOR_A_THREAD + sums * nest.outer_operations + issues(stores)
    shared = sums * schedule.sharing * (schedule.sharing > 1)
    thread_issues = rounds * body + rest + shared * FOR_A_LOAD
    thread_accesses = rounds * accesses(loads) + 2 * accesses(stores) + shared / gpu.warp_width * 2
    threads = math.prod(tile_counts(nest, schedule)) * schedule.sharing
    lone = thread_issues * gpu.issue_latency + rounds * gpu.load_latency
    return math.hypot(
        threads * thread_issues / gpu.lanes / gpu.cores,
        threads * thread_accesses / gpu.sustained / gpu.cores,
        max(threads / gpu.resident_threads, 1) * lone,
    )


def code_size(nest: Nest, schedule: Schedule) -> int:
    """In operations. A guarded load takes the compiler as long as several."""
    guarded = 1 + 2 * any(load.guards for load in nest.loads)
    products = math.prod(schedule.unrolled) * max(nest.inner_operations, 1) * guarded
    return math.prod(schedule.sides) * (products + nest.outer_operations)


def tiles(nest: Nest) -> Iterator[Sizes]:
    """Code outside the loops is repeated for each result of a tile, which only the loops repay."""
    rounds = math.prod(nest.loops)
    most = min(
        MOST_SUMS if nest.is_plain else MOST_SUMS_IF_NESTED if nest.loops else VECTOR_WIDTH,
        max(rounds * TILE_FOR_ONE_ROUND, REPEATED_OPERATIONS) // max(nest.outer_operations, 1),
    )
    sides = [
        (at, side)
        for at, size in enumerate(nest.axes)
        for side in TILE_SIDES
        if size % side == 0
        or (nest.is_plain and side < size and -(-size // side) * side <= size * MOST_WASTE)
    ]
    for count in range(3 if nest.loops else 2):
        for chosen in map(dict, itertools.combinations(sides, count)):
            if len(chosen) == count and (math.prod(chosen.values()) <= most or not count):
                yield tuple(chosen.get(at, 1) for at in range(len(nest.axes)))


def unrollings(nest: Nest) -> Iterator[Sizes]:
    """Inner loops come first, and only the outermost of them may be unrolled in part."""
    amounts = [1] * len(nest.loops)
    yield tuple(amounts)
    for at, size in reversed(list(enumerate(nest.loops))):
        for amount in (2, VECTOR_WIDTH):
            if size % amount == 0 and size > amount:
                yield (*amounts[:at], amount, *amounts[at + 1 :])
        if size > SHORT_LOOP:
            return
        amounts[at] = size
        yield tuple(amounts)


def sharings(nest: Nest, schedule: Schedule, gpu: Gpu) -> Iterator[Schedule]:
    yield schedule
    threads = math.prod(tile_counts(nest, schedule))
    is_even = all(size % side == 0 for size, side in zip(nest.axes, schedule.sides))
    if (
        not (nest.is_plain and is_even)
        or threads >= gpu.resident_threads
        or math.prod(schedule.sides) > 8
    ):
        return
    at = shared_loop(nest)
    rounds = nest.loops[at] // schedule.unrolled[at]
    for sharing in {divisors(rounds, most)[-1] for most in SHARING_THREADS} - {1}:
        if math.prod(nest.loops) >= sharing * SHORTEST_SHARE:
            yield replace(schedule, sharing=sharing)


def workgroups(counts: Sizes, room: int, may_pad: bool) -> Iterator[Sizes]:
    """Up to three axes have several threads."""
    if not counts:
        yield ()
        return
    for lanes in range(1, min(counts[-1], room) + 1):
        padding = -counts[-1] % lanes
        if padding and (not may_pad or lanes < 4 or padding > counts[-1] * MOST_PADDING):
            continue
        for outer in workgroups(counts[:-1], room // lanes, may_pad):
            if sum(x > 1 for x in outer) + (lanes > 1) <= 3:
                yield (*outer, lanes)


@cache
def best_workgroup(nest: Nest, schedule: Schedule, gpu: Gpu) -> tuple[float, Sizes]:
    """Warps should be full, and have neighbours on the inner axis; and no core should idle.

    The number is the factor by which the workgroup falls short of that.
    """
    counts, room = tile_counts(nest, schedule), WORKGROUP_SIZE // schedule.sharing
    threads = math.prod(counts) * schedule.sharing
    inner = max((at for at, count in enumerate(counts) if count > 1), default=None)

    def bytes_for_each_thread(workgroup: Sizes) -> float:
        sides = [lanes * side for lanes, side in zip(workgroup, schedule.sides)]
        shared = (
            math.prod(side for side, stride in zip(sides, load.strides) if stride)
            * load.element_size
            for load in nest.loads
        )
        return sum(shared) / math.prod(workgroup)

    def waste(workgroup: Sizes) -> tuple[float, int]:
        size = math.prod(workgroup) * schedule.sharing
        groups = math.prod(-(-count // lanes) for count, lanes in zip(counts, workgroup))
        shares = -(-groups // gpu.groups_in_share)
        busiest = min(-(-shares // gpu.cores) * gpu.groups_in_share, groups)
        lanes = busiest * gpu.cores * -(-size // gpu.warp_width) * gpu.warp_width
        neighbours = gpu.merged_lanes if inner is None else min(workgroup[inner], gpu.merged_lanes)
        scattered = 1 + (gpu.merged_lanes / neighbours - 1) / 8
        unshared = 1 + bytes_for_each_thread(workgroup) / alone / 8
        return round(lanes / threads * scattered * unshared, 2), -size

    alone = max(bytes_for_each_thread((1,) * len(counts)), 1)
    chosen = min(workgroups(counts, room, schedule.sharing == 1), key=waste)
    return waste(chosen)[0], chosen


def with_workgroup(nest: Nest, schedule: Schedule, gpu: Gpu) -> Schedule:
    return replace(schedule, workgroup=best_workgroup(nest, replace(schedule, unrolled=()), gpu)[1])


def first_axis(nest: Nest) -> int | None:
    """Workgroups that run together should differ in an axis that the largest operand lacks."""

    def size(load: Access) -> int:
        return math.prod(n for n, stride in zip(nest.axes + nest.loops, load.strides) if stride)

    largest = max(nest.loads, key=size, default=None)
    lacking = [at for at in range(len(nest.axes)) if largest and not largest.strides[at]]
    return lacking[-1] if lacking and nest.is_plain else None


@cache
def ranked(nest: Nest, gpu: Gpu) -> list[Schedule]:
    """The best comes first. None has its workgroup yet."""
    costs = {
        shared: cycles(nest, shared, gpu) + code_size(nest, shared) * US_FOR_CODE * gpu.clock_mhz
        for sides in tiles(nest)
        for unrolled in unrollings(nest)
        if math.prod(sides + unrolled) <= MOST_UNROLLED
        for shared in sharings(nest, Schedule(sides, unrolled), gpu)
    }
    order = sorted((x for x in costs if costs[x] < math.inf), key=costs.__getitem__)
    if costs[order[0]] < SHORTEST_WORTH_COMPARING_US * gpu.clock_mhz:
        return order
    finalists = list(dict.fromkeys(replace(x, unrolled=()) for x in order))[:FINALISTS]
    wastes = {x: best_workgroup(nest, x, gpu)[0] for x in finalists}
    return sorted(
        order, key=lambda x: costs[x] * wastes.get(replace(x, unrolled=()), max(wastes.values()))
    )
