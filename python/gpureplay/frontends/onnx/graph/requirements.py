"""What steps require of integer operands. The reference stops where a kernel can't."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..values import Array, Variable
from .steps import Step

ALONG_AN_AXIS = {"Gather", "GatherElements", "Scatter", "ScatterElements"}
# The port that gives the first node whose requirement is not met, and its value if there is none.
CHECK_PORT, NO_NODE = "failed_node", -1
ALL_MET = np.array([NO_NODE], np.int32)


@dataclass
class Requirement:
    """Each element lies between the ends, which broadcast against it, or else outside them."""

    step: Step
    operand: Variable
    low: Array
    high: Array
    is_excluded: bool = False

    def holds_between(self, least: Array, most: Array) -> bool:
        if self.is_excluded:
            return bool(((most < self.low) | (least > self.high)).all())
        return bool(((least >= self.low) & (most <= self.high)).all())


def allowed_range(step: Step, counts_back: bool) -> tuple[int, int | Array, int | Array] | None:
    """The operand's position, and its ends."""
    source, second = [*step.inputs, None, None][:2]
    if source is None or second is None:
        return None
    attributes, name = step.attributes(), step.op_type
    if name in ALONG_AN_AXIS:
        length = source.shape[attributes.get("axis", 0)]
        return 1, -length * counts_back, length - 1
    if name in ("GatherND", "ScatterND"):
        lengths = np.array(source.shape[attributes.get("batch_dims", 0) :][: second.shape[-1]])
        return 1, -lengths * counts_back, lengths - 1
    if name == "ArrayFeatureExtractor":
        return 1, 0, source.shape[-1] - 1
    if name == "MaxUnpool":
        return 1, 0, math.prod(step.variable_outputs()[0].shape) - 1
    if name == "ReverseSequence":
        return 1, 0, source.shape[attributes.get("time_axis", 0)]
    if name == "RoiAlign":
        return 2, 0, source.shape[0] - 1
    if name in ("LSTM", "GRU", "RNN", "DynamicQuantizeLSTM"):
        return 4, 0, source.shape[attributes.get("layout", 0)]
    if name == "Attention":
        return 6, 0, second.shape[-2]
    if name == "TensorScatter" and attributes.get("mode", "linear") == "linear":
        axis = attributes.get("axis", -2)
        return 2, 0, source.shape[axis] - second.shape[axis]
    return None


def requirement_of(step: Step, counts_back: bool) -> Requirement | None:
    is_division = step.op_type in ("Div", "Mod")
    position, low, high = (
        (1, 0, 0) if is_division else allowed_range(step, counts_back) or (len(step.inputs), 0, 0)
    )
    operand = step.inputs[position] if position < len(step.inputs) else None
    if not isinstance(operand, Variable) or operand.dtype.kind not in "iu":
        return None
    return Requirement(step, operand, np.array(low), np.array(high), is_division)


def requirements_of(steps: Sequence[Step], counts_back: bool) -> list[Requirement]:
    """`counts_back` says that a negative index counts from the end, as in ONNX but not TFLite."""
    return [found for step in steps if (found := requirement_of(step, counts_back))]


def distinct(requirements: Sequence[Requirement]) -> list[Requirement]:
    """Every layer of a decoder asks the same of the position, and the first is named for it."""
    firsts: dict[object, Requirement] = {}
    for x in requirements:
        ends = ((end.shape, end.tobytes()) for end in (x.low, x.high))
        firsts.setdefault((x.operand, *ends, x.is_excluded, x.step.branches), x)
    return list(firsts.values())
