"""GPUReplay records a neural network's GPU work, and replays it with no GPU stack.

    net = gpureplay.load("net.gr")
    outputs = net.run({"image": array})

docs/reference/python.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .frontends.function.record import record as record
    from .frontends.onnx import Refusal
    from .library import Error
    from .network import Device, Network, Run, load
    from .ports import Port

# `record` is left out, so that importing everything works on a board that has no tinygrad.
__all__ = ["Device", "Error", "Network", "Port", "Refusal", "Run", "load"]
MODULES = {
    "Error": ".library",
    "Port": ".ports",
    "Refusal": ".frontends.onnx",
    "record": ".frontends.function.record",
}


def __getattr__(name: str) -> object:
    """The binding is imported on first use, since the front ends start without NumPy."""
    if name not in (*__all__, *MODULES):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = MODULES.get(name, ".network")
    globals()[name] = getattr(import_module(module, __name__), name)
    return globals()[name]
