"""ONNX's operators. Those that the standard defines by other operators need not be here."""

from . import (
    attention,
    elementwise,
    indexing,
    movement,
    normalization,
    quantized,
    recurrent,
    reductions,
    resize,
    sampling,
    selection,
    spectra,
    windows,
)

# Importing a module adds its operators to the registry.
__all__ = [
    "attention",
    "elementwise",
    "indexing",
    "movement",
    "normalization",
    "quantized",
    "recurrent",
    "reductions",
    "resize",
    "sampling",
    "selection",
    "spectra",
    "windows",
]
