"""Runs GPUReplay's tools for a program, which must get exceptions and not messages."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import IO, Any

from ..onnx import Refusal
from ..onnx.workspace import Workspace

CAPTURE, RUNNER = "grrec-capture", "grrec-plan"
WHEEL_PREFIX = Path(__file__).parents[2] / "prefix"


def find_tools() -> tuple[Path, Path]:
    """Gives their folder and the runner: a wheel's own, or else those on PATH."""
    found = shutil.which(CAPTURE, path=WHEEL_PREFIX / "bin") or shutil.which(CAPTURE)
    if not found:
        raise Refusal(f"{CAPTURE} is not on PATH; add the folder of GPUReplay's tools")
    tools = Path(found).resolve().parent
    patterns = f"{tools.name}/{RUNNER}", f"lib*/gpureplay/{RUNNER}", f"lib/*/gpureplay/{RUNNER}"
    runner = next((x for pattern in patterns for x in sorted(tools.parent.glob(pattern))), None)
    if not runner:
        raise Refusal(f"the tools in {tools} were built without EGL and GLES, so can't record")
    return tools, runner


class QuietWorkspace(Workspace):
    def call(
        self,
        activity: str,
        failure: str,
        tool: str,
        *arguments: str | Path,
        output: IO[Any] | None = None,
    ) -> None:
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                with redirect_stderr(log):
                    super().call(activity, failure, tool, *arguments, output=output)
            except (Refusal, SystemExit):
                log.seek(0)
                raise Refusal(f"{failure}: {log.readline().strip()}") from None
            log.seek(0)
            sys.stderr.write(log.read())


@contextmanager
def workspace(gpu: str | None) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="gpureplay-") as folder:
        yield QuietWorkspace(Path(folder), *find_tools(), gpu, dict(os.environ))
