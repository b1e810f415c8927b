"""Our kernels against Arm's, from the real traces, and against ncnn's, on the same models."""
import os
from collections import Counter
from pathlib import Path

from estimate import import_trace
from harness import Bench, milliseconds, number, run, run_json, say, zero_inputs

COUNTS = "ns", "work_ns", "instructions", "loaded_bytes"
NETWORKS = {"mobilenet": "mobilenet-v1", "alexnet": "alexnet-grouped"}
MEBIBYTE = 1 << 20


def inference(container: str) -> Counter[str]:
    inputs = zero_inputs(container, Path(f"{container}.in"))
    stats = run_json("grrun", container, "--input-dir", inputs, "--stats", "--profile")
    layers = [layer for layer in stats["layers"] if layer["entry"] != "init"]
    sums = {name: sum(layer[name] for layer in layers) for name in COUNTS}
    return Counter(sums | {"gpu_bytes": stats["gpu_bytes"]})


def record(network: str, gpu: str, *options: str) -> Counter[str]:
    say(f"{network} on {gpu} {' '.join(options)}")
    container = f"{network}.{gpu}{''.join(options)}.gr"
    run("grrec-onnx", "--gpu", gpu, *options, "-o", container, f"{network}.onnx")
    return inference(container)


def compare(bench: Bench, label: str, ours: Counter[str], theirs: Counter[str], share: float) -> None:
    bench.note(label, f"{milliseconds(ours['ns'])}; {milliseconds(theirs['ns'])}")
    bench.at_most("  estimated time, ours over theirs", ours["ns"] / theirs["ns"], share, "x")
    bench.note("  the same, without the time to start jobs", f"{number(ours['work_ns'] / theirs['work_ns'])}x")


def compare_with_arm(bench: Bench, trace: str, network: str) -> None:
    ours, arms = record(network, "mali-g71"), inference(import_trace(bench, trace))
    compare(bench, f"{trace} on the G71: ours; Arm's", ours, arms, 0.5)
    bench.at_most("  instructions", ours["instructions"] / arms["instructions"], 1, "x")
    bench.at_most("  bytes loaded", ours["loaded_bytes"] / arms["loaded_bytes"], 1, "x")
    if trace == "mobilenet":
        halved = record(network, "mali-g71", "--fp16")
        bench.at_most(f"  GPU memory, of Arm's {number(arms['gpu_bytes'] / MEBIBYTE)} MiB", ours["gpu_bytes"] / arms["gpu_bytes"], 0.5, "x")
        bench.at_most("  with --fp16: estimated time", halved["ns"] / arms["ns"], 1 / 3, "x")
        bench.at_most("  with --fp16: GPU memory", halved["gpu_bytes"] / arms["gpu_bytes"], 0.3, "x")


def run_ncnn(bench: Bench, runs: int) -> Counter[str]:
    python = os.fsdecode(run(bench.source / "scripts/python", "peers").strip())
    run("grrec-capture", "--gpu", "v3d-4.2", "-o", "ncnn.gro", "--",
        python, "-B", bench.source / "tests/bench/ncnn_mobilenet.py", str(runs))
    run("grlink", "-o", f"ncnn{runs}.gr", "ncnn.gro")
    return inference(f"ncnn{runs}.gr")


def measure(bench: Bench) -> None:
    python = os.fsdecode(run(bench.source / "scripts/python").strip())
    run(python, "-B", bench.source / "tests/frontends/models/make.py", ".", *NETWORKS.values())
    if bench.traces.is_dir():
        for trace, network in NETWORKS.items():
            compare_with_arm(bench, trace, network)
    # The first run also rearranges the weights.
    theirs = run_ncnn(bench, 2) - run_ncnn(bench, 1)
    compare(bench, "mobilenet on the Pi 4: ours; ncnn's", record("mobilenet-v1", "v3d-4.2"), theirs, 0.5)
