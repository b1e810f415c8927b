"""How far a result may be from the reference's."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from .graph.steps import Step
from .operators.registry import Kind
from .options import Options
from .values import Array, Variable

FLOAT32_TOLERANCE = 1e-3
# The reference rounds to float16 between some nodes, and we do so only at the outputs.
FLOAT16_TOLERANCE = 1e-2
# A tensor counts as at least this large, since the reference's Sigmoid, for one, is only right to
# about 1e-7 however small its result.
SMALLEST_MAGNITUDE = 1e-3
# A mask, such as -10000 or -1e9, lies at least this far out and this many times beyond the results.
SMALLEST_SENTINEL = 9e3
SENTINEL_GAP = 100
QUANTIZED_STEPS = 3
STEPS_IN_RANGE = 255

QUANTIZING = {
    "DynamicQuantizeLinear",
    "DynamicQuantizeLSTM",
    "QGemm",
    "QLinearAdd",
    "QLinearAveragePool",
    "QLinearConcat",
    "QLinearConv",
    "QLinearGlobalAveragePool",
    "QLinearLeakyRelu",
    "QLinearMatMul",
    "QLinearMul",
    "QLinearSigmoid",
    "QLinearSoftmax",
    "QLinearWhere",
    "QuantizeLinear",
}


@dataclass
class Difference:
    text: str
    # Of the elements.
    share: float
    # The option that would allow it, if any.
    option: str = ""


def is_quantized_model(steps: Sequence[Step]) -> bool:
    return any(step.op_type in QUANTIZING for step in steps)


def ordinary_magnitude(finite: Array) -> float:
    """The largest that is not a sentinel's."""
    magnitudes = np.abs(finite)
    is_large = magnitudes >= SMALLEST_SENTINEL
    below = [] if is_large.all() else [magnitudes[~is_large].max()]
    steps = np.concatenate([below, np.unique(magnitudes[is_large])])
    before_gaps = steps[:-1][steps[1:] > SENTINEL_GAP * steps[:-1]]
    return float(before_gaps[0] if before_gaps.size else magnitudes.max(initial=0))


class Accuracy:
    def __init__(self, steps: Sequence[Step], options: Options) -> None:
        has_float16 = any(x.dtype == np.float16 for step in steps for x in step.variable_outputs())
        default = FLOAT16_TOLERANCE if has_float16 or options.fp16 else FLOAT32_TOLERANCE
        self.tolerance = default if options.tolerance is None else options.tolerance
        self.steps = QUANTIZED_STEPS if options.steps is None else options.steps
        self.allows_spreading = options.steps is None and is_quantized_model(steps)
        # Values that depend on a quantised one, each with the size of its own step if it has one.
        self.quantized: dict[Variable, float | None] = {}
        for step in steps:
            sources = [x for x in step.variable_inputs() if x in self.quantized]
            for x in step.variable_outputs():
                # Labels and indices that are worked out from quantised values have no steps.
                inherits = any(x.dtype.kind == "f" or x.dtype == source.dtype for source in sources)
                if step.op_type in QUANTIZING or inherits:
                    is_view = step.kind is Kind.VIEW
                    self.quantized[x] = self.quantized[sources[0]] if is_view else step_size(step)

    def for_same_inputs(self) -> "Accuracy":
        """Given the same inputs as the reference, a node may at most round the other way."""
        strict = copy(self)
        strict.steps = min(self.steps, 1)
        strict.quantized = dict.fromkeys(x for x in self.quantized if x.dtype.kind != "f")
        return strict

    def allowance(self, value: Variable | Array, expected: Array) -> tuple[Array | float, str]:
        is_quantized = isinstance(value, Variable) and value in self.quantized
        if value.dtype.kind != "f":
            return (self.steps, "--steps") if is_quantized else (0, "")
        finite = expected[np.isfinite(expected)].astype(np.float64)
        low, high = finite.min(initial=0), finite.max(initial=0)
        own = np.nan_to_num(np.abs(expected.astype(np.float64)), posinf=0)
        magnitude = max(ordinary_magnitude(finite), SMALLEST_MAGNITUDE)
        allowed = self.tolerance * np.maximum(own, magnitude)
        if isinstance(value, Variable) and is_quantized:
            size = self.quantized[value] or (high - low) / STEPS_IN_RANGE
            return allowed + self.steps * size, "--steps"
        return allowed, "--tolerance"

    def error(self, value: Variable | Array, expected: Array, actual: Array) -> tuple[float, str]:
        """The largest, with its unit."""
        is_finite = np.isfinite(expected) & np.isfinite(actual)
        distance = np.abs(expected[is_finite].astype(np.float64) - actual[is_finite]).max(initial=0)
        if value.dtype.kind != "f":
            return distance, "steps"
        size = self.quantized.get(value) if isinstance(value, Variable) else None
        if size:
            return distance / size, "steps"
        magnitude = max(ordinary_magnitude(expected[is_finite]), SMALLEST_MAGNITUDE)
        return distance / magnitude, "of its largest value"

    def compare(self, value: Variable | Array, expected: Array, actual: Array) -> Difference | None:
        if expected.shape != actual.shape:
            return Difference(f"its shape is {list(actual.shape)}, not {list(expected.shape)}", 1)
        allowed, option = self.allowance(value, expected)
        is_same = expected == actual
        with np.errstate(invalid="ignore"):
            distance = np.abs(expected.astype(np.float64) - actual)
        if value.dtype.kind == "f":
            is_same |= np.isnan(expected) & np.isnan(actual)
        is_wrong = ~is_same & ~(distance <= allowed if option else np.False_)
        if not is_wrong.any():
            return None
        worst = np.argmax(np.where(is_wrong, np.nan_to_num(distance, nan=np.inf), -1))
        place = list(map(int, np.unravel_index(worst, expected.shape)))
        text = f"element {place} is {actual.flat[worst]!s}, not {expected.flat[worst]!s}"
        allowed_there = np.broadcast_to(allowed, expected.shape).flat[worst]
        return Difference(
            text + (f", and may differ by {allowed_there:.3g}" if option else ""),
            float(is_wrong.mean()),
            option,
        )


def step_size(step: Step) -> float | None:
    scale = step.inputs[1] if step.op_type == "DequantizeLinear" else None
    return float(scale.max()) if isinstance(scale, np.ndarray) else None


def without_padding(
    variable: Variable | Array, values: Array, all_values: dict[Variable, Array]
) -> Array:
    if not isinstance(variable, Variable) or not variable.rows:
        return values
    axis, count = variable.rows.axis, all_values[variable.rows.count].item()
    return values.take(range(min(count, variable.shape[axis])), axis)
