"""From a tinygrad function to a checked container. See docs/guide/tinygrad.md."""

from importlib.metadata import version

from ..onnx import Refusal

# As pyproject.toml pins it. Another release would fail in obscure ways, or compile wrongly.
TINYGRAD = "0.14.0"

if version("tinygrad") != TINYGRAD:
    raise Refusal(f"recording needs tinygrad {TINYGRAD}, not {version('tinygrad')}")
