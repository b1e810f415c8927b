"""GPUReplay records a neural network's GPU work, and replays it with no GPU stack.

    net = gpureplay.load("net.gr")
    outputs = net.run({"image": array})

docs/reference/python.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .library import Error
    from .network import Device, Network, Run, load
    from .ports import Port

__all__ = ["Device", "Error", "Network", "Port", "Run", "load"]


def __getattr__(name: str) -> object:
    """The binding is imported on first use, since the front ends start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Error": ".library", "Port": ".ports"}.get(name, ".network")
    globals()[name] = getattr(import_module(module, __name__), name)
    return globals()[name]
