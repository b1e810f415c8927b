"""Keeps the output from harming an input, a redirection or a closed stream, as lib/cli does."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from . import NAME

STANDARD_INPUT, STANDARD_OUTPUT = 0, 1


def hold_closed_streams() -> None:
    """A file would otherwise take the descriptor. Each stand-in is open the wrong way."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            is_input = descriptor == STANDARD_INPUT
            os.set_inheritable(os.open(os.devnull, os.O_WRONLY if is_input else os.O_RDONLY), True)
            setattr(sys, name, os.fdopen(descriptor, "r" if is_input else "w", closefd=False))


def would_overwrite(output: str | None, source: str) -> bool:
    """Either may be "-"."""
    if not output:
        return False
    written = "/dev/stdout" if output == "-" else output
    read = "/dev/stdin" if source == "-" else source
    return os.path.isfile(written) and os.path.isfile(read) and os.path.samefile(written, read)


def find_redirection(path: str) -> int | None:
    """For `-o /dev/stdout >>log`: a new file in its place would lose what the log holds."""
    if path == "-":
        return STANDARD_OUTPUT
    if path == os.devnull or not os.path.exists(path):
        return None
    for descriptor in sorted(map(int, os.listdir("/dev/fd"))):
        link = f"/dev/fd/{descriptor}"
        if descriptor != STANDARD_INPUT and os.path.exists(link) and os.path.samefile(link, path):
            return descriptor
    return None


def deliver(result: Path, path: str) -> None:
    """A file appears whole or not at all."""
    descriptor = find_redirection(path)
    if descriptor or (os.path.exists(path) and not os.path.isfile(path)):
        with open(descriptor or path, "wb", closefd=not descriptor) as stream:
            stream.write(result.read_bytes())
        return
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=f".{NAME}-", dir=target.parent) as beside:
        os.replace(shutil.copy(result, beside), target)
