"""A private folder, and the tools that turn a plan into a container."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import Refusal, say
from .compiler.gpu import Gpu, from_summary
from .compiler.plan import Buffer, Kernel, Plan
from .compiler.planes import along_z
from .compiler.planfile import SHARED_PORT, write_plan
from .network import Entry, Port
from .options import EXIT_USAGE
from .values import Array

TEST_KERNEL = """#version 310 es
layout(local_size_x = 1) in;
layout(binding = 0) buffer Block { int result; };
void main() { result = 1; }
"""


def manifest_entry(network: Entry, port: Port) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "name": port.name,
        "role": port.role,
        "type": port.value.dtype.name,
        "shape": port.value.shape,
    }
    if port.index_range and (domain := port.index_range.domain()):
        entry["domain"] = domain
    if port.is_optional:
        return entry | {"binding": "both"}
    if port.is_state or port.role == "weight":
        return entry | {"role": "state" if port.is_state else "weight", "binding": "both"}
    image = network.images.get(port.tensor) if port.role == "input" else None
    return entry | ({"image": image.manifest_entry()} if image else {})


@dataclass
class Workspace:
    folder: Path
    tools: Path
    runner: Path
    gpu: str | None
    environment: Mapping[str, str]
    # What find_gpu() has found.
    found: Gpu | None = None

    def call(
        self,
        activity: str,
        failure: str,
        tool: str,
        *arguments: str | Path,
        output: IO[Any] | None = None,
    ) -> None:
        """The tool shows its own progress and says why it fails."""
        show_progress(activity)
        # A capture runs the plan several times, and this cache lets it compile the shaders once.
        environment = {**self.environment, "MESA_SHADER_CACHE_DIR": str(self.folder / "shaders")}
        with subprocess.Popen(
            [self.tools / tool, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output or sys.stderr,
            stderr=sys.stderr,
            env=environment,
        ) as process:
            try:
                status = process.wait()
            finally:
                process.terminate()
        if status == EXIT_USAGE:
            sys.exit(status)
        if status:
            raise Refusal(failure)

    def capture(self, activity: str, *arguments: str | Path) -> None:
        self.call(
            activity,
            "its kernels could not be run on the GPU",
            "grrec-capture",
            *(["--gpu", self.gpu] if self.gpu else []),
            *arguments,
        )

    def ask(self, tool: str, *arguments: str | Path) -> Any:
        """Gives the JSON that the tool prints."""
        answer = self.folder / "answer.json"
        with answer.open("wb") as stream:
            self.call(
                "", f"{tool} failed on a trial of its kernels", tool, *arguments, output=stream
            )
        return json.loads(answer.read_bytes())

    def write_plan(self, path: Path, plan: Plan, inputs: Mapping[str, Array]) -> None:
        if self.found and self.found.takes_planes:
            plan = replace(plan, kernels=[along_z(x, self.found.cores) for x in plan.kernels])
        write_plan(path, plan, inputs)

    def record_trial(self, activity: str, kernels: list[Kernel]) -> Path:
        """The kernels work on zeros."""
        commands, result = self.folder / "plan", self.folder / "trial.gro"
        self.write_plan(commands, Plan(kernels=kernels), {})
        self.capture(activity, "-o", result, "--", self.runner, commands)
        return result

    def find_gpu(self) -> Gpu:
        """Runs one small kernel before the compiler's work, which may take a while."""
        kernel = Kernel("test", TEST_KERNEL, (1, 1, 1), [Buffer(4)])
        self.found = from_summary(
            self.ask("grdump", "--json", self.record_trial("starting the GPU", [kernel]))
        )
        return self.found

    def profile(self, activity: str, kernels: list[Kernel]) -> list[dict[str, Any]]:
        """Gives what `grrun --profile` says of each kernel."""
        container = self.folder / "trial.gr"
        numbered = [replace(kernel, label=str(number)) for number, kernel in enumerate(kernels)]
        recorded = self.record_trial(activity, numbered)
        self.call("", "a trial could not be linked", "grlink", "-O0", "-o", container, recorded)
        return list(self.ask("grrun", "--stats", "--profile", container)["layers"])

    def record(self, network: Entry, plan: Plan, inputs: Mapping[str, Array]) -> Path:
        commands, manifest = self.folder / "plan", self.folder / "manifest.yaml"
        result = self.folder / f"model{len(list(self.folder.glob('model*.gro')))}.gro"
        self.write_plan(commands, plan, inputs)
        ports = {port.name: manifest_entry(network, port) for port in network.ports}
        if plan.shared:
            ports[SHARED_PORT] = {"name": SHARED_PORT, "role": "weight", "binding": "value"}
        contents = {"ports": list(ports.values()), "entries": [{"name": network.name}]}
        manifest.write_text(json.dumps(contents, ensure_ascii=False), encoding="utf-8")
        # The runner is ours, and only copies its tensors.
        options: list[str | Path] = ["--trust-copies", "-m", manifest, "-o", result]
        if any(port.is_state for port in network.ports) and not plan.shared:
            # A stream need not clear scratch on each step. Merged shapes do, so as to share it.
            options.append("--trust-scratch")
        self.capture("recording", *options, "--", self.runner, commands)
        commands.unlink()
        return result

    def write_inputs(self, inputs: Mapping[str, Array]) -> str:
        """Gives a folder with a file for each of these ports."""
        folder = self.folder / "inputs"
        folder.mkdir()
        for name, values in inputs.items():
            values.tofile(folder / f"{name.replace('/', '_')}.bin")
        return str(folder)

    def link(self, recorded: Sequence[Path], vector: str | None) -> Path:
        container = self.folder / "model.gr"
        self.call(
            "linking",
            "the recording could not be linked",
            "grlink",
            *(["--vector", vector] if vector else []),
            "-o",
            container,
            *recorded,
        )
        return container

    def replay(
        self, network: Entry, container: Path, inputs: Mapping[str, Array]
    ) -> dict[str, Array]:
        """Gives the outputs by their ports' names."""
        files = {
            port.name: self.folder / f"{number}.bin" for number, port in enumerate(network.ports)
        }
        arguments = ["--entry", network.name]
        for port in network.ports_of("input", "output"):
            arguments += ["-i" if port.role == "input" else "-O", f"{port.name}={files[port.name]}"]
            if port.role == "input":
                inputs[port.tensor].tofile(files[port.name])
        self.call(
            "comparing with the reference",
            "the container could not be replayed",
            "grrun",
            container,
            *arguments,
        )
        return {
            port.name: np.fromfile(files[port.name], port.value.dtype).reshape(port.value.shape)
            for port in network.ports_of("output")
        }

    def run_plan(self, activity: str, plan: Plan, inputs: Mapping[str, Array]) -> Path:
        """Records nothing. The file has the outputs end to end."""
        commands, results = self.folder / "plan", self.folder / "results"
        self.write_plan(commands, plan, inputs)
        self.capture(
            activity,
            "--run-only",
            "--",
            self.runner,
            commands,
            results,
        )
        return results


def show_progress(activity: str) -> None:
    if activity and sys.stderr.isatty():
        say(activity)
