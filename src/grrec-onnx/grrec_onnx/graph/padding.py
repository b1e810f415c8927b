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


def slices_rows(step: Step, source: Variable, rows: Rows) -> bool:
    given: dict[str, Any] = step.attributes() or dict(zip(("starts", "_", "axes"), step.inputs[1:]))
    axes = given.get("axes")
    return rows.axis in [
        axis % source.ndim for axis in (range(len(given["starts"])) if axes is None else axes)
    ]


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
        or (step.op_type == "Slice" and slices_rows(step, source, rows))
    ):
        raise Unsupported(REASON)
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
