"""libgr against the OpenCV stack, and what a submission costs a capture."""
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import Bench, cost, milliseconds, number, run, run_json, say
from stacks import GPU, middle

PYTHON = "/usr/bin/python3"
JOBS = 4000
IDLE_BUFFERS = 1000


def measure_start(bench: Bench) -> None:
    say("start-up and memory of a network in OpenCV")
    run(bench.source / "tests/frameworks/networks.py", "mobilenet", "net.onnx")
    run("grrec-onnx", "--gpu", GPU, "-o", "onnx.gr", "net.onnx")
    Path("tape").write_bytes(run("bench-tape", "onnx.gr", "1"))
    ours = [run_json("bench-minimal", "onnx.gr", "tape", "1") for _ in range(21)]
    our_start = sum(middle(ours, key) for key in ("start_ns", "allocation_ns", "copying_ns"))

    cache = Path("opencl-cache").absolute()
    opencv: dict[str, list[Any]] = {"cold": [], "warm": []}
    for _ in range(3):
        shutil.rmtree(cache, ignore_errors=True)
        for results in opencv.values():
            results.append(run_json(
                "grrec-capture", "--gpu", GPU, "--run-only", "--", PYTHON, "-B",
                bench.source / "bench/opencl_programs.py", "opencv", "net.onnx",
                environment={"MESA_SHADER_CACHE_DIR": f"{cache}/mesa",
                             "OPENCV_OPENCL_CACHE_DIR": f"{cache}/opencv"}))

    bench.note("thin MobileNet from ONNX: libgr's start-up", milliseconds(our_start))
    for name, results in opencv.items():
        start = middle(results, "start_ns")
        bench.note(f"  OpenCV's, with {name} kernel caches",
                   f"{milliseconds(start)}, {number(start / our_start)}x")
    bench.note("  left out: loading Python and OpenCV", milliseconds(middle(opencv["warm"], "import_ns")))
    sizes = middle(ours, "resident_bytes"), middle(opencv["warm"], "resident_bytes")
    bench.note("  resident outside GPU pages: libgr; OpenCV",
               "; ".join(f"{number(size / 1024)} KiB" for size in sizes))


def submission_seconds(bench: Bench, idle_buffers: int) -> float:
    def capture(jobs: int) -> float:
        return cost("grrec-capture", "--gpu", GPU, "-o", "jobs.gro", "--", PYTHON, "-B",
                    bench.source / "bench/opencl_programs.py", "jobs", str(jobs), str(idle_buffers))[0]

    return (capture(1 + JOBS) - capture(1)) / JOBS


def measure_capture(bench: Bench) -> None:
    say("the cost of capturing a submission")
    alone, amid = submission_seconds(bench, 0), submission_seconds(bench, IDLE_BUFFERS)
    bench.note("capturing an OpenCL submission", milliseconds(alone * 1e9))
    bench.at_most(f"  amid {IDLE_BUFFERS:,} other buffers, of 256 MiB", amid / alone, 1.5, "x")


def measure(bench: Bench) -> None:
    needs: list[list[Any]] = [[bench.source / "scripts/rusticl", "--no-build"],
                              [PYTHON, "-c", "import cv2, onnx"]]
    if any(subprocess.run(command, capture_output=True).returncode for command in needs):
        bench.note("OpenCL and OpenCV", "not run: make check-frameworks first")
        return
    os.environ["PYTHONPATH"] = f"{bench.source}/tests/frameworks"
    measure_start(bench)
    measure_capture(bench)
