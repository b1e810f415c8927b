"""The example networks: libgr's memory against Mesa's, and the model against llvmpipe."""
import array
import random
from pathlib import Path
from statistics import median
from typing import Any

from harness import Bench, milliseconds, number, run, run_json, say

GPU = "mali-g52"
MOBILENET_WEIGHTS = 4_221_032
IMAGE = 224 * 224 * 3
SMALL_WEIGHTS = 4140
SPEED_LIMIT, OLDER_GPUS_LIMIT = 2, 5  # times llvmpipe's time


def write_noise(path: str, count: int, size: float = 1) -> None:
    numbers = random.Random(count)
    Path(path).write_bytes(array.array("f", (numbers.uniform(-size, size) for _ in range(count))).tobytes())


def middle(results: list[Any], key: str) -> float:
    return float(median(result[key] for result in results))


def record_mobilenet(bench: Bench, gpu: str) -> list[str]:
    """Leaves start.gr, and gives the program's command line."""
    write_noise("weights.bin", MOBILENET_WEIGHTS, 0.05)
    write_noise("image.bin", IMAGE)
    program = ["mobilenet", "--weights", "weights.bin", "image.bin", "probabilities.bin"]
    run("grrec-capture", "--gpu", gpu, "-m", bench.source / "tests/bench/mobilenet.yaml", "-o", "start.gro", "--", *program)
    run("grlink", "--strip", "-o", "start.gr", "start.gro")
    return program


def measure_memory(bench: Bench, gpu: str, label: str, minimal: str) -> None:
    say(f"memory of the MobileNet example on {gpu}")
    program = record_mobilenet(bench, gpu)
    Path("tape").write_bytes(run("bench-tape", "start.gr", "1"))
    ours = [run_json(minimal, "start.gr", "tape", "1") for _ in range(3)]

    warm = [run_json("grrec-capture", "--gpu", gpu, "--run-only", "--", *program, "--times", "-") for _ in range(3)]
    sizes = middle(ours, "resident_bytes"), middle(warm, "private_resident_bytes")
    bench.note(f"{label}MobileNet, resident outside GPU pages: libgr; Mesa", "; ".join(f"{number(size / 1024)} KiB" for size in sizes))
    bench.at_least("  which is more by", sizes[1] / sizes[0], 10, "x")


def compare_speed(bench: Bench, limit: int, label: str, name: str, program: list[str], ports: list[str]) -> None:
    say(f"the model against llvmpipe on {name}")
    software = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe"}
    theirs = [run_json(name, "--times", "-", *program, environment=software) for _ in range(2)]
    ours = [run_json("replay", "--times", "-", f"{name}.gr", *ports) for _ in range(2)]
    model, llvmpipe, model_cpu, llvmpipe_cpu = (
        min(times[key] for times in runs) for key in ("later_run_ns", "later_run_cpu_ns") for runs in (ours, theirs))
    bench.note(f"{label}{name}: a run on the model; on llvmpipe", f"{milliseconds(model)}; {milliseconds(llvmpipe)}")
    bench.at_most("  the model's time over llvmpipe's", model / llvmpipe, limit, "x")
    # Other work on the machine disturbs this one less.
    bench.note("  the same in CPU time, of all threads", f"{number(model_cpu / llvmpipe_cpu)}x")


def measure_speed(bench: Bench, gpu: str, label: str) -> None:
    limit = OLDER_GPUS_LIMIT if gpu in (GPU, "v3d-4.2") else SPEED_LIMIT
    Path("start.gr").rename("mobilenet.gr")
    write_noise("images.bin", 3 * IMAGE)
    compare_speed(bench, limit, label, "mobilenet", ["--weights", "weights.bin", "images.bin", "out.bin"],
                  ["-i", "weights=weights.bin", "-i", "image=images.bin", "-O", "probabilities=out.bin"])

    for name in "classify", "train":
        run(bench.source / "examples/record", bench.build, name, "--gpu", gpu, "-o", f"{name}.gro")
        run("grlink", "-o", f"{name}.gr", f"{name}.gro")
    write_noise("weights.bin", SMALL_WEIGHTS)
    write_noise("images.bin", 2000 * 28 * 28)
    write_noise("labels.bin", 2000 * 10, 0.01)
    compare_speed(bench, limit, label, "classify", ["--weights", "weights.bin", "images.bin", "out.bin"],
                  ["-i", "weights=weights.bin", "-i", "image=images.bin", "-O", "probabilities=out.bin"])
    compare_speed(bench, limit, label, "train", ["--weights", "weights.bin", "images.bin", "labels.bin", "new.bin", "out.bin"],
                  ["-i", "weights=weights.bin", "-i", "images=images.bin", "-i", "labels=labels.bin"])


def measure_g610(bench: Bench) -> None:
    """It has no nano driver, whose memory could be measured."""
    record_mobilenet(bench, "mali-g610")
    measure_speed(bench, "mali-g610", "G610 ")


def measure(bench: Bench, gpu: str = GPU, label: str = "", minimal: str = "bench-minimal") -> None:
    measure_memory(bench, gpu, label, minimal)
    measure_speed(bench, gpu, label)
