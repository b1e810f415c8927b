"""Running and timing the tools, and the table of results."""
import json
import os
import resource
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Word = str | Path


@dataclass
class Bench:
    source: Path
    build: Path
    shared: Path
    rows: list[tuple[str, str, str, str]] = field(default_factory=list)

    @property
    def traces(self) -> Path:
        return self.shared / "traces/mali-g71"

    def has_missed(self) -> bool:
        return any(row[3] == "MISSED" for row in self.rows)

    def note(self, what: str, measured: str) -> None:
        self.rows.append((what, measured, "", ""))

    def at_most(self, what: str, value: float, limit: float, unit: str = "") -> None:
        self.judge(what, value, f"<= {number(limit)}{unit}", value <= limit, unit)

    def at_least(self, what: str, value: float, limit: float, unit: str = "") -> None:
        self.judge(what, value, f">= {number(limit)}{unit}", value >= limit, unit)

    def judge(self, what: str, value: float, target: str, met: bool, unit: str) -> None:
        self.rows.append((what, number(value) + unit, target, "met" if met else "MISSED"))

    def print_table(self) -> None:
        rows = [("Measure", "Result", "Target", ""), *self.rows]
        widths = [max(len(row[i]) for row in rows) for i in range(4)]
        lines = [[cell.ljust(width) for cell, width in zip(row, widths)] for row in rows]
        lines.insert(1, ["-" * width for width in widths])
        for line in lines:
            print("| " + " | ".join(line) + " |")


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def milliseconds(nanoseconds: float) -> str:
    return f"{number(nanoseconds / 1e6)} ms"


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def run(*command: Word, environment: Mapping[str, str] | None = None) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          env={**os.environ, **(environment or {})}).stdout


def run_json(*command: Word, environment: Mapping[str, str] | None = None) -> Any:
    """Reads the object with which the command's output ends."""
    output = run(*command, environment=environment)
    return json.loads(output[output.rfind(b"\n{") + 1:])


def cost(*command: Word, repeats: int = 3) -> tuple[float, int]:
    """The least CPU seconds of a few runs, and the peak resident kilobytes."""
    seconds = []
    for _ in range(repeats):
        start = cpu_of_children()
        # GNU time forks from a small process, so Python's own memory is not counted.
        run("time", "--format=%M", "--output=peak", *command)
        seconds.append(cpu_of_children() - start)
    return min(seconds), int(Path("peak").read_text())


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def zero_inputs(container: Word, folder: Path) -> Path:
    folder.mkdir()
    for port in run_json("grdump", "--json", "--ports", container)["ports"]:
        if port["role"] != "output" and port["binding"] != "value":
            with open(folder / f"{port['name']}.bin", "wb") as file:
                file.truncate(port["size"])
    return folder
