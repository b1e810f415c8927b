"""Runs the steps, and turns failures into messages."""

import os
import signal
import sys
from pathlib import Path
from types import FrameType

from . import Refusal, say
from .options import Options, parse


class Stopped(BaseException):
    """A signal, as an exception, so that temporary files are removed."""


def stop(number: int, _frame: FrameType | None) -> None:
    raise Stopped(number)


def run(options: Options, tools: Path) -> None:
    name = "standard input" if options.model == "-" else options.model
    # The imports are late, so that each step needs only its own packages.
    try:
        from . import model, operators
        network = model.load(options.model, options.shapes)
        operators.check(network)
        from . import record
        cases = record.run_on_cpu(network)
        manifest = record.make_manifest(cases, options)
    except ImportError as error:
        raise Refusal(f"{error}; install the packages python3-onnx and python3-opencv") from error
    except Refusal as refusal:
        raise Refusal(*(f"{name}: {line}" for line in refusal.args)) from refusal
    if not options.check:
        record.record(network, cases, manifest, options, tools)
        return
    for case in cases:
        print(f"{case.role:6} {case.port} float32{list(case.values.shape)}", flush=True)


def main(tools: Path, version: str) -> int:
    options = parse(version)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        run(options, tools)
    except Refusal as refusal:
        for line in refusal.args:
            say(line)
    except OSError as error:
        say(f"{error.filename or options.output or 'standard output'}: {error.strerror}")
    except MemoryError:
        say("out of memory")
    except Stopped as stopped:
        sys.stderr.flush()
        signal.signal(stopped.args[0], signal.SIG_DFL)
        os.kill(os.getpid(), stopped.args[0])
    else:
        return 0
    return 1
