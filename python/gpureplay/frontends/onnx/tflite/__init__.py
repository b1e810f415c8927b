"""Translates a TFLite file to an ONNX model, so that each operator's arithmetic is written once."""

from .reader import is_tflite
from .translate import convert

__all__ = ["convert", "is_tflite"]
