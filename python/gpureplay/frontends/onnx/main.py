"""Does the work in a child process, so that a crash in a library is only a message."""

import os
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from types import FrameType

from . import NAME, Refusal, first_line, say
from .options import Options, parse

STOPPING = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
# --check needs some GPU to try the model on.
DEFAULT_GPU = "mali-g52"
SETTINGS = {"CACHELEVEL": "0", "DEV": "WEBGPU", "OPENBLAS_NUM_THREADS": "1", "TRACEMETA": "0"}


class Stopped(BaseException):
    """A signal, as an exception, so that tools are ended and temporary files removed."""


def stop(number: int, _frame: FrameType | None) -> None:
    for ignored in STOPPING:
        signal.signal(ignored, signal.SIG_IGN)
    raise Stopped(number)


def check_writable(path: str) -> None:
    """Before the recording, which may take minutes."""
    folder = os.path.dirname(os.path.realpath(path))
    if path != "-" and (
        os.path.isdir(path)
        or not os.path.isdir(folder)
        or not os.access(path if os.path.exists(path) else folder, os.W_OK)
    ):
        raise Refusal(f"{path}: cannot write there; name a file in a folder that you can write to")


def work(options: Options, folder: Path, tools: Path, runner: Path) -> int:
    # tinygrad takes dozens of settings from the environment, under names as common as DEBUG.
    environment = dict(os.environ)
    os.environ.clear()
    os.environ.update(
        {key: value for key, value in environment.items() if "BLAS" in key} | SETTINGS
    )
    warnings.simplefilter("ignore")
    try:
        if not options.check:
            check_writable(options.output)
        from .record import record, write_model
        from .training.record import record_training
        from .workspace import Workspace

        recording = record_training if options.trained else record
        job = write_model if options.writes_model() else recording
        gpu = options.gpu or (DEFAULT_GPU if options.check else None)
        job(options, Workspace(folder, tools, runner, gpu, environment))
    except Refusal as refusal:
        for line in refusal.args:
            say(line)
    except OSError as error:
        say(f"{error.filename or options.output or 'standard output'}: {error.strerror}")
    except MemoryError:
        say("out of memory")
    except Exception as error:
        say(
            f"{options.model}: it can't be read or compiled, and may be damaged "
            f"({type(error).__name__}: {first_line(error)})"
        )
        if sys.flags.dev_mode:
            traceback.print_exc()
    else:
        return 0
    return 1


def supervise(options: Options, folder: Path, tools: Path, runner: Path) -> int:
    child = os.fork()
    if not child:
        status = 1
        try:
            status = work(options, folder, tools, runner)
        except SystemExit as ending:
            status = int(ending.code or 0)
        finally:
            os._exit(status)
    try:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except Stopped as stopped:
        os.kill(child, stopped.args[0])
        os.waitpid(child, 0)
        raise
    if status < 0:
        say(
            f"{options.model}: stopped by {signal.Signals(-status).name}; "
            "the model may be damaged, "
            "or too large for this machine's memory"
        )
    return status if status >= 0 else 1


def main(version: str, tools: Path, runner: Path, arguments: list[str]) -> int:
    options = parse(version, arguments)
    for number in STOPPING:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        with tempfile.TemporaryDirectory(prefix=f"{NAME}-") as folder:
            return supervise(options, Path(folder), tools, runner)
    except OSError as error:
        say(f"cannot work in a temporary folder: {error.strerror}")
    except Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        os.kill(os.getpid(), stopped.args[0])
    return 1
