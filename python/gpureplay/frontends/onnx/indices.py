"""The values that a port may hold because the model uses them as indices.

The reference reports an index that is out of range, and a kernel can't. So the port gets a domain.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .graph.steps import Call, Step
from .reference import evaluate
from .values import Array, Variable

# Each element of their results is one of their first input's; for Concat, of any input's.
MOVES = {
    "Concat",
    "Expand",
    "Flatten",
    "Gather",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
    "Tile",
    "Transpose",
    "Unsqueeze",
}
ALONG_AN_AXIS = {"Gather", "GatherElements", "Scatter", "ScatterElements"}
NO_SOURCE = -1


@dataclass(frozen=True)
class IndexRange:
    # What some element may be, which is the port's domain.
    low: float
    high: float
    # What every element may be.
    safe_low: float
    safe_high: float

    def domain(self) -> dict[str, float]:
        """As a manifest has it."""
        ends = {"low": self.low, "high": self.high}
        return {key: end for key, end in ends.items() if np.isfinite(end)}

    def made_safe(self, values: Array) -> Array:
        clipped = np.clip(values.astype(float), self.safe_low, self.safe_high)
        return np.asarray(clipped, values.dtype)


@dataclass
class Trace:
    """For each element of a value, the element of the port that it is, and what was added."""

    sources: Array
    offsets: Array


def indexed_lengths(step: Step) -> Array | None:
    """Of the axes that its second input indexes, to be broadcast against that input."""
    source, indices = [*step.inputs, None, None][:2]
    if source is None or not isinstance(indices, Variable):
        return None
    if step.op_type in ALONG_AN_AXIS:
        return np.array(source.shape[step.attributes().get("axis", 0)])
    if step.op_type == "ArrayFeatureExtractor":
        return np.array(source.shape[-1])
    if step.op_type in ("GatherND", "ScatterND"):
        return np.array(source.shape[step.attributes().get("batch_dims", 0) :][: indices.shape[-1]])
    return None


def passes_on(step: Step) -> list[Variable]:
    """The inputs whose elements reach its results, at most with a constant added."""
    variables = step.variable_inputs()
    if step.op_type == "Concat":
        return variables
    is_first = variables == [x for x in step.inputs[:1] if isinstance(x, Variable)]
    if step.op_type == "Cast":
        # A float's fraction, and what a narrow type wraps, are lost.
        return variables if step.variable_outputs()[0].dtype in (np.int32, np.int64) else []
    if step.op_type in ("Add", "Sub"):
        is_shift = len(variables) == 1 and (is_first or step.op_type == "Add")
        return variables if is_shift and variables[0].dtype.kind == "i" else []
    return variables if is_first and step.op_type in MOVES else []


def moved(step: Step, values: dict[Variable, Array], filler: int) -> list[Array]:
    """Runs a step that only moves elements, on these in place of its data."""
    count = len(step.inputs) if step.op_type == "Concat" else 1
    data = [
        values[x] if isinstance(x, Variable) and x in values else np.full(x.shape, filler, np.int64)
        for x in step.inputs[:count]
        if x is not None
    ]
    results = evaluate(Call(step.node, step.opset, [*data, *step.inputs[count:]]), {})
    return [np.asarray(x) for x in results]


def follow(step: Step, traces: dict[Variable, Trace]) -> list[Trace]:
    if step.op_type in MOVES:
        sources = moved(step, {x: trace.sources for x, trace in traces.items()}, NO_SOURCE)
        offsets = moved(step, {x: trace.offsets for x, trace in traces.items()}, 0)
        return list(map(Trace, sources, offsets))
    (trace,) = traces.values()
    added = sum(x for x in step.inputs if isinstance(x, np.ndarray))
    shifted = trace.offsets + (-added if step.op_type == "Sub" else added)
    return [Trace(*np.broadcast_arrays(trace.sources, shifted))]


def range_of(
    port: Variable, steps: Sequence[Step], outputs: Iterable[Variable], counts_back: bool
) -> IndexRange:
    size = int(np.prod(port.shape))
    traces = {port: Trace(np.arange(size).reshape(port.shape), np.zeros(port.shape, np.int64))}
    # The spare element at the end takes what has no source.
    lows, highs = np.full(size + 1, -np.inf), np.full(size + 1, np.inf)
    is_read = np.zeros(size + 1, bool)
    for step in steps:
        given = {x: traces[x] for x in step.variable_inputs() if x in traces}
        if given and passes_on(step):
            results = zip(step.outputs, follow(step, given))
            traces.update((x, trace) for x, trace in results if isinstance(x, Variable))
            continue
        for x, trace in given.items():
            is_read[trace.sources] = True
            if (lengths := indexed_lengths(step)) is not None and x is step.inputs[1]:
                least = -lengths * (counts_back and step.op_type != "ArrayFeatureExtractor")
                np.maximum.at(lows, trace.sources, least - trace.offsets)
                np.minimum.at(highs, trace.sources, lengths - 1 - trace.offsets)
    for x in traces.keys() & outputs:
        is_read[traces[x].sources] = True
    is_read[NO_SOURCE] = False
    if not is_read.any():
        return IndexRange(-np.inf, np.inf, -np.inf, np.inf)
    low, high = lows[is_read].min(), highs[is_read].max()
    if port.dtype.kind == "f":
        # A cast rounds toward zero.
        low, high = (
            np.nextafter(port.dtype.type(end + outward), port.dtype.type(end))
            if end * outward >= 0
            else end
            for end, outward in ((low, -1), (high, 1))
        )
    return IndexRange(float(low), float(high), lows[is_read].max(), highs[is_read].min())


def index_ranges(
    steps: Sequence[Step], ports: Iterable[Variable], outputs: Sequence[Variable], counts_back: bool
) -> dict[Variable, IndexRange]:
    """`counts_back` says that a negative index counts from the end, as in ONNX but not TFLite."""
    indices: set[Variable] = set()
    for step in reversed(steps):
        if indices.intersection(step.variable_outputs()):
            indices.update(passes_on(step))
        if indexed_lengths(step) is not None and isinstance(step.inputs[1], Variable):
            indices.add(step.inputs[1])
    return {x: range_of(x, steps, outputs, counts_back) for x in ports if x in indices}
