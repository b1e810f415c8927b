"""Descriptions of small TFLite graphs. Importing a module registers its cases."""

from . import arithmetic, control, layers, movement, networks
from .registry import CASES

__all__ = ["CASES", "arithmetic", "control", "layers", "movement", "networks"]
