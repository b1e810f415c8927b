"""The gradients of ONNX's operators. At a kink, each takes the side that PyTorch does."""

from . import elementwise, movement, reductions, windows

# Importing a module adds its rules to the registry.
__all__ = ["elementwise", "movement", "reductions", "windows"]
