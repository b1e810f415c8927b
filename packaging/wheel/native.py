"""The wheel's commands, which pip's scripts call. The wheel has this as gpureplay.native.

`python -m gpureplay.native` prints the folder with the wheel's bin, include and lib.
"""

import os
import signal
import sys
from collections.abc import Callable

PREFIX = os.path.join(os.path.dirname(os.path.abspath(__file__)), "prefix")


def original_environment() -> dict[bytes, bytes]:
    """Python sets LC_CTYPE in the C locale, and a recorded program must not inherit that."""
    try:
        with open("/proc/self/environ", "rb") as file:
            settings = [setting.partition(b"=") for setting in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in settings if name and equals}


def execute(command: str) -> str:
    """Returns only if it fails, with the message."""
    path = os.path.join(PREFIX, "bin", command)
    # Python ignores these two, and the command would go on ignoring them.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(path, [command, *sys.argv[1:]], original_environment())
    except OSError as error:
        return f"{command}: {path}: {error.strerror}; install GPUReplay again"


def grrec_onnx() -> int:
    """It runs in this Python, where pip has put the packages that it needs."""
    from importlib.metadata import version
    from pathlib import Path

    from gpureplay.frontends.onnx import files, main

    files.hold_closed_streams()
    runner = Path(PREFIX, "lib/gpureplay/grrec-plan")
    return main.main(version("gpureplay"), Path(PREFIX, "bin"), runner, sys.argv[1:])


def __getattr__(name: str) -> Callable[[], str]:
    """Each compiled command is a function of its name, with _ for -."""
    if not name.startswith("gr"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return lambda: execute(name.replace("_", "-"))


if __name__ == "__main__":
    print(PREFIX)
