"""Records one generated program, and holds the result to what the program itself does."""

import json
import re
import subprocess
import xml.etree.ElementTree as tree
from pathlib import Path

import frames
import numpy as np
from habits import generate

RIGHT, REFUSED, WRONG = "right", "refused", "wrong"
WRONGLY_REFUSED, WRONG_CAUSE = "wrongly refused", "refused for the wrong cause"
SECRET = b"correct horse battery staple;" * 2  # as in gpu_steps.c
LEAK_SIZE = 12  # the padding of a float in a vec4


class Verdict(Exception):
    """Its arguments are one of the five outcomes, and the reason."""


def pieces(data: bytes, step: int = 1) -> set[bytes]:
    """Those that are too varied to turn up by chance."""
    found = (data[start : start + LEAK_SIZE] for start in range(0, len(data) - LEAK_SIZE + 1, step))
    return {piece for piece in found if len(set(piece)) >= 4}


class Trial:
    def __init__(self, seed: int, gpu: str, folder: Path) -> None:
        self.program, self.gpu, self.folder = generate(seed), gpu, folder
        self.draw = np.random.default_rng(seed)
        self.sample = frames.sample(self.program, self.draw)
        self.compared = self.outside_domain = 0
        (folder / "script").write_text(self.program.script(warms_on_zeros=seed % 3 == 0))

    def describe(self) -> str:
        p = self.program
        form = [
            p.ports,
            "loop" if p.is_loop else "single shot",
            f"{p.input_type} to {p.output_type}",
        ]
        return ", ".join(form + [f"{p.option} {p.early}"] * bool(p.option) + p.habits)

    def call(self, *command: str) -> subprocess.CompletedProcess:
        with (self.folder / "commands").open("a") as log:
            print(*command, file=log)
        done = subprocess.run(
            command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode not in (0, 1):
            raise Verdict(WRONG, f"{command[0]} ended with status {done.returncode}: {done.stderr}")
        return done

    def need(self, *command: str) -> str:
        done = self.call(*command)
        if done.returncode:
            raise Verdict(WRONG, done.stderr)
        return done.stdout

    def save(self, name: str, sequence: list[np.ndarray]) -> str:
        (self.folder / name).write_bytes(b"".join(frame.tobytes() for frame in sequence))
        return name

    def load(self, name: str, count: int) -> np.ndarray:
        return np.fromfile(self.folder / name, np.uint8).reshape(count, -1)

    def capture(self) -> None:
        p = self.program
        ports = [{"name": "x", "type": p.input_type}, {"name": "y", "type": p.output_type}]
        (self.folder / "ports.yaml").write_text(json.dumps({"ports": ports}))
        options = ["-m", "ports.yaml"] * ({p.input_type, p.output_type} != {"float32"})
        options += ["--in", "x=sample", "--out", "y=results"] * (p.ports == "files")
        options += [p.option, str(p.early)] if p.option else []
        command = ["perform", "script", self.save("sample", self.sample), "results"]
        done = self.call(
            "grrec-capture", "--gpu", self.gpu, *options, "-o", "net.gro", "--", *command
        )
        if done.returncode and not p.causes:
            raise Verdict(WRONGLY_REFUSED, done.stderr)
        if done.returncode:
            is_true = re.search("|".join(p.causes), done.stderr)
            raise Verdict(REFUSED if is_true else WRONG_CAUSE, done.stderr)
        if p.must_be_refused:
            raise Verdict(WRONG, "a clock or a random value was frozen")
        self.need("grlink", "-o", "net.gr", "net.gro")

    def weights(self) -> bytes:
        """A result may equal these, where it is a weight times one."""
        lines = [line.strip() for line in (self.folder / "script").read_text().splitlines()]
        setup = [line for line in lines if line.startswith(("tensor", "weights"))]
        writes = [f"write {line.split()[1]}" for line in setup if line.startswith("weights")]
        if not writes:
            return b""
        (self.folder / "weights-script").write_text("\n".join(setup + ["loop", "read x", *writes, ""]))
        command = ["perform", "weights-script", "sample", "weights"]
        self.need("grrec-capture", "--gpu", self.gpu, "--run-only", "--", *command)
        return (self.folder / "weights").read_bytes()

    def check_leaks(self) -> None:
        root = tree.fromstring(self.need("grdump", "--xml", "net.gr"))
        held = pieces(b"".join(bytes.fromhex(part.text or "") for part in root.iter("bytes")))
        private = {name: (self.folder / name).read_bytes() for name in ("sample", "results")}
        for name, data in (private | {"stray bytes": SECRET}).items():
            found = held & pieces(data, 4 if name in private else 1)
            if found and found - pieces(self.weights()):
                raise Verdict(WRONG, f"the container holds some of the {name}")

    def perform(self, sequence: list[np.ndarray]) -> np.ndarray:
        """What the program gives. A replay that answered where it gives up is wrong."""
        command = ["perform", "script", self.save("oracle-in", sequence), "expected"]
        self.need("grrec-capture", "--gpu", self.gpu, "--run-only", "--", *command)
        return self.load("expected", len(sequence))

    def check_refusal(self, frame: np.ndarray, refusal: str) -> None:
        p = self.program
        if not refusal and frames.leaves_table(p, frame):
            raise Verdict(WRONG, f"indexes from {frame.min()} to {frame.max()} were accepted")
        if not refusal:
            return
        if "domain" not in refusal:
            raise Verdict(WRONG, refusal)
        only_indexes = p.indexes_unchecked and "CPU" not in p.causes
        if not p.may_have_domain or (only_indexes and not frames.leaves_table(p, frame)):
            raise Verdict(WRONGLY_REFUSED, refusal)
        self.outside_domain += 1

    def check_sequence(self, sequence: list[np.ndarray]) -> list[str]:
        refusals = self.need(
            "replay-frames", "net.gr", self.save("frames", sequence), "actual"
        ).splitlines()
        actual = self.load("actual", len(sequence))
        for frame, refusal in zip(sequence, refusals, strict=True):
            self.check_refusal(frame, refusal)
        if self.program.is_loop:
            # The jobs have run, and moved the state on, by the time that an output is refused.
            runs = [
                [
                    i
                    for i, refusal in enumerate(refusals)
                    if not refusal or "output-domain" in refusal
                ]
            ]
        else:
            runs = [[i] for i, refusal in enumerate(refusals) if not refusal]
        for run in filter(None, runs):
            for i, expected in zip(run, self.perform([sequence[i] for i in run])):
                self.compared += not refusals[i]
                if not refusals[i] and not np.array_equal(expected, actual[i]):
                    raise Verdict(WRONG, f"frame {i} of `frames` differs")
        return refusals

    def judge(self) -> tuple[str, str]:
        try:
            self.capture()
            self.check_leaks()
            for refusal in filter(None, self.check_sequence(self.sample)):
                raise Verdict(WRONGLY_REFUSED, f"its own sample: {refusal}")
            for sequence in frames.hostile(self.program, self.draw):
                self.check_sequence(sequence)
        except Verdict as verdict:
            return verdict.args[0], verdict.args[1].strip()
        return RIGHT, ""
