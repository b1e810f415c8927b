"""TFLite's padding of sliding windows, as ONNX's explicit pads."""

from collections.abc import Sequence

from .model import require
from .schema import name_of


def is_same(padding: int) -> bool:
    name = name_of("Padding", padding)
    require(name in ("SAME", "VALID"), f"{name} is not valid")
    return name == "SAME"


def window_pads(
    same: bool, sizes: Sequence[int], spans: Sequence[int], strides: Sequence[int]
) -> list[int]:
    """The pads before each axis, and then those after. An odd element goes after."""
    require(min(*spans, *strides) > 0, "its window and strides must be positive")
    totals = []
    for size, span, stride in zip(sizes, spans, strides, strict=True):
        require(same or span <= size, "its window is larger than its input")
        totals.append(max(span - 1 - (size - 1) % stride, 0) if same else 0)
    return [total // 2 for total in totals] + [total - total // 2 for total in totals]
