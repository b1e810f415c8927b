"""Turns one of tinygrad's kernels into a shader."""

from dataclasses import dataclass
from functools import cache
from typing import cast
from unittest.mock import patch

from tinygrad import dtypes
from tinygrad.codegen import full_rewrite_to_sink, line_rewrite, pm_linearize_cleanups
from tinygrad.codegen.late.linearizer import linearize
from tinygrad.helpers import Target as TargetName
from tinygrad.renderer import Estimates
from tinygrad.uop.ops import ProgramInfo, UOp

from ..limits import check_kernel_work
from ..values import Sizes
from . import glsl, tiling
from .tensors import DEVICE, WrittenKernel

TARGET = glsl.Target(TargetName(DEVICE))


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
    with patch("tinygrad.codegen.opt.heuristic.hand_coded_optimizations", tiling.tile):
        sink = full_rewrite_to_sink(ast, TARGET)
    uops = line_rewrite(linearize(sink), pm_linearize_cleanups)
    check_kernel_work(int(Estimates.from_uops(tuple(uops)).ops))
    info = ProgramInfo.from_sink(sink)
    source = glsl.render(uops, cast(Sizes, info.local_size), info.globals, packed)
    return Shader(source, cast(Sizes, info.global_size), info.globals)


def is_narrow(buffer: UOp) -> bool:
    return buffer.dtype.itemsize < dtypes.int32.itemsize
