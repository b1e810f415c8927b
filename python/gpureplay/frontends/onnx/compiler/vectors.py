"""Counts a vector's index in vectors, which saves Mesa a shift for each load."""

from typing import cast

from tinygrad.uop.ops import Ops, PatternMatcher, UOp, UPat, graph_rewrite


def number(u: UOp) -> int | None:
    return int(u.src[0].val) if u.op is Ops.CAST and u.src[0].op is Ops.CONST else None


def literal_like(u: UOp, value: int) -> UOp:
    return UOp(Ops.CAST, u.dtype, (UOp.const(value),), u.dtype)


def divided(u: UOp, width: int) -> UOp | None:
    """Gives nothing unless each term is plainly a multiple."""
    if (value := number(u)) is not None:
        return None if value % width else literal_like(u, value // width)
    if u.op is Ops.ADD:
        left, right = (divided(x, width) for x in u.src)
        return None if left is None or right is None else u.replace(src=(left, right))
    if u.op not in (Ops.MUL, Ops.SHL) or (factor := number(u.src[1])) is None:
        return None
    factor = 1 << factor if u.op is Ops.SHL else factor
    if factor % width:
        return None
    return cast(UOp, u.src[0].alu(Ops.MUL, literal_like(u, factor // width)))


def count_in_vectors(access: UOp) -> UOp | None:
    index, width = access.src[1], access.max_numel()
    quotient = divided(index, width) if width > 1 and index.op is Ops.ADD else None
    if quotient is None:
        return None
    whole = quotient.alu(Ops.MUL, literal_like(index, width))
    return access.replace(src=(access.src[0], whole, *access.src[2:]))


RULES = PatternMatcher([(UPat(Ops.SHRINK, name="access"), count_in_vectors)])


def factor_indices(sink: UOp) -> UOp:
    return cast(UOp, graph_rewrite(sink, RULES, walk=True))
