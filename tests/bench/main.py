"""`make bench`: measures every target in one run. docs/performance.md gives the method."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import decoding
import estimate
import frameworks
import kernels
import networks
import runtime
import scale
import stacks
import traces
import v3d
from harness import Bench, run, say


def measure_sizes(bench: Bench) -> None:
    size = json.loads(run(bench.source / "scripts/size", bench.build, "size").splitlines()[-2])
    for name, figures in ("Mali", size), ("V3D", size["v3d"]):
        bench.note(f"libgr for {name} on aarch64: with recovery; without, bytes",
                   f"{figures['code_and_data_bytes']:,}; {figures['replay_only_bytes']:,}")
        bench.at_most(f"libgr for {name} on aarch64: stack, bytes", figures["stack_bytes"], 4096)
    bench.at_most("bare-metal image without its recording, bytes", size["baremetal_bytes"], 25 * 1024)


def measure_traces(bench: Bench) -> None:
    if bench.traces.is_dir():
        traces.measure(bench)
    else:
        bench.note("the real traces", "not run: set GR_SHARED")


PARTS = {"runtime": runtime.measure, "sizes": measure_sizes, "traces": measure_traces, "stacks": stacks.measure,
         "g57": lambda bench: stacks.measure(bench, "mali-g57", "G57 "), "v3d": v3d.measure, "estimate": estimate.measure,
         "kernels": kernels.measure, "networks": networks.measure, "frameworks": frameworks.measure,
         "decoding": decoding.measure, "g610": stacks.measure_g610, "scale": scale.measure}


def main() -> int:
    source, build = Path(__file__).resolve().parents[2], Path.cwd()
    shared = Path(os.environ.get("GR_SHARED", source.parent / "shared")).absolute()
    bench = Bench(source, build, shared)
    os.environ["PATH"] = f"{build}:{build}/tests/bench:{build}/examples:{os.environ['PATH']}"
    if not set(sys.argv[1:]) <= set(PARTS):
        say(f"the parts are {', '.join(PARTS)}")
        return 2
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                PARTS[part](bench)
            except (subprocess.CalledProcessError, FileNotFoundError) as error:
                say(f"{error}; scripts/check installs what is needed")
                return 1
    bench.print_table()
    return int(bench.has_missed())


if __name__ == "__main__":
    sys.exit(main())
