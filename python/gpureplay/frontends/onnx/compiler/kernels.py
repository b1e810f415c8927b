"""Turns one of tinygrad's kernels into a shader."""

import math
from dataclasses import dataclass
from functools import cache
from typing import cast
from unittest.mock import patch

from tinygrad import dtypes
from tinygrad.codegen import full_rewrite_to_sink, line_rewrite, pm_linearize_cleanups
from tinygrad.codegen.late.linearizer import linearize
from tinygrad.codegen.simplify import pm_simplify_ranges, simplify_merge_adjacent
from tinygrad.helpers import Target as TargetName
from tinygrad.renderer import Estimates
from tinygrad.uop.ops import Ops, PatternMatcher, ProgramInfo, UOp, UPat

from ..limits import check_kernel_work
from ..values import Sizes
from . import glsl, tiling
from .tensors import DEVICE, WrittenKernel

TARGET = glsl.Target(TargetName(DEVICE))


def round_count(loop_end: UOp) -> int:
    return math.prod(map(tiling.length, loop_end.ended_ranges))


def merge_loops(u: UOp) -> UOp | None:
    """tinygrad can merge one loop into two others, which repeats a sum over a broadcast axis."""
    merged = simplify_merge_adjacent(u)
    is_sound = merged is not None and merged.op is u.op and round_count(merged) == round_count(u)
    return merged if is_sound else None


SIMPLIFY_LOOPS = PatternMatcher(
    [(UPat((Ops.END, Ops.REDUCE), name="u"), merge_loops), *pm_simplify_ranges.patterns[1:]]
)


@dataclass(frozen=True)
class Shader:
    source: str
    groups: Sizes
    # Which of the kernel's arguments go to each binding.
    slots: tuple[int, ...]


@cache
def compile_kernel(ast: UOp, packed: frozenset[int]) -> Shader:
    if isinstance(ast.arg, WrittenKernel):
        source = glsl.render_written(ast.arg, [buffer.dtype for buffer in ast.src])
        return Shader(source, (ast.arg.groups, 1, 1), tuple(range(len(ast.src))))
    # tinygrad has no hook for a back end's own rules.
    with (
        patch("tinygrad.codegen.opt.heuristic.hand_coded_optimizations", tiling.tile),
        patch("tinygrad.codegen.pm_simplify_ranges", SIMPLIFY_LOOPS),
    ):
        sink = full_rewrite_to_sink(ast, TARGET)
    uops = line_rewrite(linearize(sink), pm_linearize_cleanups)
    check_kernel_work(int(Estimates.from_uops(tuple(uops)).ops))
    info = ProgramInfo.from_sink(sink)
    source = glsl.render(uops, cast(Sizes, info.local_size), info.globals, packed)
    return Shader(source, cast(Sizes, info.global_size), info.globals)


def is_narrow(buffer: UOp) -> bool:
    return buffer.dtype.itemsize < dtypes.int32.itemsize
