"""The custom operator that ends an SSD detector: it decodes boxes and suppresses overlaps.

Its results have a fixed size, which those of ONNX's NonMaxSuppression have not, so the greedy
search is unrolled. The rows after the last detection are zeros.
"""

import numpy as np
from flatbuffers import flexbuffers

from .graph import Value, constant, int64s
from .model import require
from .step import Step, Translator

KIND = "TFLite_Detection_PostProcess"

# The score of a candidate that has been taken or suppressed.
_SPENT = float(np.finfo(np.float32).min)


class _Options:
    """Reads only the numbers that are asked for, since a damaged map may nest without end."""

    def __init__(self, encoded: bytes) -> None:
        self.map = flexbuffers.GetRoot(encoded).AsMap

    def number(self, key: str, default: float | None = None) -> float:
        try:
            entry = self.map[key]
        except KeyError:
            require(default is not None, f"its option {key} is missing")
            return default or 0
        return float(entry.AsInt if entry.IsBool else entry.AsFloat)


def _floats(numbers: float | list[float]) -> Value:
    return constant(numbers, np.float32)


def _halves(step: Step, boxes: Value) -> tuple[Value, Value]:
    return step.take(boxes, {1: range(2)}), step.take(boxes, {1: range(2, 4)})


def _decode(step: Step, options: _Options) -> Value:
    """From offsets against the anchors to rows of top, left, bottom and right."""
    encoded = step.input(0, rank=3)
    require(encoded.shape[0] == 1 and encoded.shape[2] >= 4, "its boxes have the wrong shape")
    rows = step.take(step.real(step.reshape(encoded, encoded.shape[1:])), {1: range(4)})
    scales = _floats([options.number(f"{name}_scale") for name in "yxhw"])
    shift, growth = _halves(step, step.emit("Div", rows, scales))
    anchor_centre, anchor_size = _halves(step, step.real(step.input(2, rank=2)))
    centre = step.emit("Add", step.emit("Mul", shift, anchor_size), anchor_centre)
    half = step.emit("Mul", step.emit("Mul", step.emit("Exp", growth), _floats(0.5)), anchor_size)
    corners = step.emit("Sub", centre, half), step.emit("Add", centre, half)
    return step.emit("Concat", *corners, axis=1)


def _area(step: Step, low: Value, high: Value) -> Value:
    return step.emit("ReduceProd", step.emit("Relu", step.emit("Sub", high, low)), int64s([1]))


def _overlaps(step: Step, boxes: Value, box: Value, threshold: float) -> Value:
    """A column that tells which boxes have an intersection over union above the threshold."""
    (lows, highs), (low, high) = _halves(step, boxes), _halves(step, box)
    common = _area(step, step.emit("Max", lows, low), step.emit("Min", highs, high))
    both = step.emit("Add", _area(step, lows, highs), _area(step, low, high))
    union = step.emit("Sub", both, common)
    return step.emit("Greater", common, step.emit("Mul", union, _floats(threshold)))


def _search(step: Step, boxes: Value, scores: Value, count: int, threshold: float) -> list[Value]:
    """The row, column and score of the best `count` candidates. Columns don't interact."""
    anchors, columns = scores.shape
    row_numbers = int64s(np.arange(anchors).reshape(-1, 1))
    found = []
    for _ in range(count):
        # Of equal scores, which quantised models often have, LiteRT takes the lowest class first.
        flat = step.reshape(step.emit("Transpose", scores), [scores.size])
        best = step.emit("ArgMax", flat, axis=0)
        column, row = (step.emit(kind, best, int64s(anchors)) for kind in ("Div", "Mod"))
        found.append((row, column, step.emit("Gather", flat, best)))
        near = _overlaps(step, boxes, step.emit("Gather", boxes, row), threshold)
        spent = step.emit(
            "And",
            step.emit("Or", near, step.emit("Equal", row_numbers, row)),
            step.emit("Equal", int64s(np.arange(columns)), column),
        )
        scores = step.select(spent, _floats(_SPENT), scores)
    return [step.emit("Concat", *parts, axis=0) for parts in zip(*found, strict=True)]


def _post_process(step: Step) -> list[Value]:
    options = _Options(step.operator.custom_options)
    count, classes = int(options.number("max_detections")), int(options.number("num_classes"))
    by_class = options.number("use_regular_nms", 0)
    require(0 < count <= 1000, "max_detections must be from 1 to 1000")
    require(
        options.number("max_classes_per_detection") == 1,
        "max_classes_per_detection must be 1",
    )
    require(
        not by_class or options.number("detections_per_class", 100) >= count,
        "detections_per_class must be at least max_detections",
    )
    boxes, predictions = _decode(step, options), step.input(1, rank=3)
    anchors, columns = boxes.shape[0], predictions.shape[2]
    require(classes > 0 and columns - classes in (0, 1), "num_classes does not fit its scores")
    scores = step.real(step.reshape(predictions, [anchors, columns]))
    # A column before the classes is the background.
    scores = step.take(scores, {1: range(columns - classes, columns)})
    candidates = scores if by_class else step.emit("ReduceMax", scores, int64s([1]))
    rows, labels, best = _search(
        step, boxes, candidates, count, options.number("nms_iou_threshold")
    )
    if not by_class:
        labels = step.emit("ArgMax", step.emit("Gather", scores, rows), axis=1, keepdims=0)

    valid = step.emit("GreaterOrEqual", best, _floats(options.number("nms_score_threshold")))
    results = [
        step.select(step.reshape(valid, [count, 1]), step.emit("Gather", boxes, rows), _floats(0)),
        step.select(valid, step.cast(labels, np.float32), _floats(0)),
        step.select(valid, best, _floats(0)),
    ]
    total = step.emit("ReduceSum", step.cast(valid, np.float32))
    return [*(step.reshape(result, [1, *result.shape]) for result in results), total]


TRANSLATORS: dict[str, Translator] = {KIND: _post_process}
