"""From an ONNX or TFLite model to a checked container. See grrec-onnx(1)."""

import contextlib
import sys

NAME = "grrec-onnx"


class Refusal(Exception):
    """Ends the program with status 1. Each argument is a line for the user."""


def say(text: str) -> None:
    """Prints a line on standard error. A model's names can't control the terminal."""
    shown = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    # There is nowhere to report that standard error is closed.
    with contextlib.suppress(OSError):
        print(f"{NAME}: {shown}", file=sys.stderr, flush=True)


def first_line(error: BaseException) -> str:
    """A library's exception, as part of a message."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]
