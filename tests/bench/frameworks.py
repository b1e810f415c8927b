"""What it costs to record a model, and to capture an OpenCL submission."""
import os
import subprocess
from pathlib import Path

from harness import Bench, cost, milliseconds, run, run_json, say, zero_inputs
from stacks import GPU

PYTHON = "/usr/bin/python3"
JOBS = 4000
IDLE_BUFFERS = 1000


def measure_front_end(bench: Bench) -> None:
    say("MobileNet v1, from an ONNX file to a checked container")
    python = os.fsdecode(run(bench.source / "scripts/python").strip())
    run(python, "-B", bench.source / "tests/frontends/models/make.py", ".", "mobilenet-v1")
    for gpu in GPU, "v3d-4.2":
        record = ("grrec-onnx", "--gpu", gpu, "mobilenet-v1.onnx", "-o")
        seconds, kilobytes = cost(*record, "onnx.gr", repeats=1)
        run(*record, "again.gr")
        inputs = zero_inputs("onnx.gr", Path(f"zeros-{gpu}"))
        stats = run_json("grrun", "onnx.gr", "--input-dir", inputs, "--stats")
        bench.at_most(f"MobileNet v1 from ONNX, {gpu}: jobs", stats["jobs"], 35)
        bench.at_most("  CPU time to a checked container", seconds, 30, " s")
        bench.at_most("  its largest process", kilobytes / 1000, 1000, " MB")
        first, second = Path("onnx.gr").read_bytes(), Path("again.gr").read_bytes()
        changed = sum(a != b for a, b in zip(first, second)) + abs(len(first) - len(second))
        bench.at_most("  bytes that differ in a second recording", changed, 0)


def submission_seconds(bench: Bench, idle_buffers: int) -> float:
    def capture(jobs: int) -> float:
        return cost("grrec-capture", "--gpu", GPU, "-o", "jobs.gro", "--", PYTHON, "-B",
                    bench.source / "tests/bench/opencl_jobs.py", str(jobs), str(idle_buffers))[0]

    return (capture(1 + JOBS) - capture(1)) / JOBS


def measure_capture(bench: Bench) -> None:
    say("the cost of capturing a submission")
    alone, amid = submission_seconds(bench, 0), submission_seconds(bench, IDLE_BUFFERS)
    bench.note("capturing an OpenCL submission", milliseconds(alone * 1e9))
    bench.at_most(f"  amid {IDLE_BUFFERS:,} other buffers, of 256 MiB", amid / alone, 1.5, "x")


def measure(bench: Bench) -> None:
    measure_front_end(bench)
    if subprocess.run([bench.source / "scripts/mesa", "--opencl", "--no-build"],
                      capture_output=True).returncode:
        bench.note("OpenCL", "not run: scripts/mesa --opencl first")
        return
    os.environ["PYTHONPATH"] = f"{bench.source}/tests/capture/opencl"
    measure_capture(bench)
