"""Follows a list whose length depends on the input, which a recording pads to its longest.

Only steps that treat its rows apart, and keep them in order, may read it.
"""

import math
from dataclasses import replace
from typing import Any

from ..compiler.tensors import placeholder, sizes
from ..operators.registry import Kind
from ..values import Rows, Unsupported, Variable
from .steps import Step

KEEP_ROWS = {
    "Concat",
    "Flatten",
    "Gather",
    "GatherND",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
}
MIX_ROWS = {"BatchNormalization", "DepthToSpace", "Pad", "SpaceToDepth", "Tile", "Trilu"}

REASON = "it would read the padding of a list whose length depends on the input"


def lengthened(variable: Variable, by: int) -> Variable:
    if not variable.rows:
        return variable
    return replace(
        variable,
        shape=tuple(
            size + by * (axis == variable.rows.axis) for axis, size in enumerate(variable.shape)
        ),
    )


def sliced_span(step: Step, source: Variable, rows: Rows) -> slice | None:
    """What a Slice takes of the rows, if it does not take them all."""
    names = ("starts", "ends", "axes", "steps")
    given: dict[str, Any] = step.attributes() or dict(zip(names, step.inputs[1:]))
    count = len(given["starts"])
    axes = range(count) if given.get("axes") is None else given["axes"]
    steps = [1] * count if given.get("steps") is None else given["steps"]
    spans = zip(axes, map(slice, given["starts"], given["ends"], steps))
    return next((span for axis, span in spans if axis % source.ndim == rows.axis), None)


def picks_rows(step: Step, rows: Rows) -> bool:
    """Whether a gather chooses among the rows of the list."""
    source, indices = [*step.inputs, None][:2]
    if not isinstance(source, Variable) or source.rows is not rows or indices is None:
        return False
    if step.op_type == "GatherND":
        return bool(rows.axis < step.attributes().get("batch_dims", 0) + indices.shape[-1])
    return step.op_type == "Gather" and step.attributes().get("axis", 0) % source.ndim == rows.axis


def follow(step: Step) -> None:
    """Finds the list's axis in each output, by tracing the step again with a longer list."""
    padded = [(x, x.rows) for x in step.variable_inputs() if x.rows]
    if not padded:
        return
    source, rows = padded[0]
    treats_rows_apart = step.op_type in KEEP_ROWS or (
        step.operator.kind is Kind.POINTWISE and step.op_type not in MIX_ROWS
    )
    if (
        not treats_rows_apart
        or any(other.count is not rows.count for _, other in padded)
        or picks_rows(step, rows)
    ):
        raise Unsupported(REASON)
    if step.op_type == "Slice" and (span := sliced_span(step, source, rows)):
        if (span.start, span.step) != (0, 1) or span.stop < 0:
            raise Unsupported(REASON)
        for shortened in step.variable_outputs():
            shortened.rows = rows
        return
    try:
        longer = step.trace(lambda x: placeholder(lengthened(x, 1)))
    except (AssertionError, IndexError, RuntimeError, ValueError) as error:
        raise Unsupported(REASON) from error
    length = source.shape[rows.axis]
    for output, result in zip(step.outputs, longer):
        if not isinstance(output, Variable) or result is None:
            continue
        changes = [
            (axis, old, new)
            for axis, (old, new) in enumerate(zip(output.shape, sizes(result)))
            if old != new
        ]
        if (
            len(changes) != 1
            or changes[0][1:] != (length, length + 1)
            or result.ndim != output.ndim
        ):
            raise Unsupported(REASON)
        axis = changes[0][0]
        if step.op_type in ("Flatten", "Reshape") and (
            math.prod(output.shape[:axis]) != math.prod(source.shape[: rows.axis])
        ):
            raise Unsupported(REASON)
        output.rows = Rows(axis, rows.count)
