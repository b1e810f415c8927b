"""What a product pays: the time to load, and the bytes, calls and memory of an inference."""
import os
import shutil
from pathlib import Path
from statistics import median
from typing import Any

from harness import Bench, Word, milliseconds, number, run, run_json, say
from stacks import IMAGE, MOBILENET_WEIGHTS, write_noise

GPUS = "mali-g52", "v3d-4.2"
SHAPES = {"ppocr-v4-det": "x=1,3,160,160", "ppocr-v4-rec": "x=1,3,48,160", "ppocr-cls": "x=1,3,48,192"}
MEGABYTE = 1e6


def in_python(bench: Bench, *arguments: Word) -> Any:
    python = os.fsdecode(run(bench.source / "scripts/python").strip())
    return run_json(python, "-B", bench.source / "tests/bench/in_python.py", *arguments, environment={
        "PYTHONPATH": f"{bench.source}/python", "LD_LIBRARY_PATH": f"{bench.build}/ports/device/.libs"})


def on_node(gpu: str, *command: Word, cache: str = "shaders") -> Any:
    return run_json("grrec-capture", "--gpu", gpu, "--run-only", "--", *command,
                    environment={"MESA_SHADER_CACHE_DIR": str(Path(cache).absolute())})


def record_example(bench: Bench, name: str, gpu: str) -> str:
    container = f"{name}.{gpu}.gr"
    if not Path(container).exists():
        run(bench.source / "examples/record", bench.build, name, "--gpu", gpu, "-o", "example.gro")
        run("grlink", "-o", container, "example.gro")
    return container


def record_model(model: Path, gpu: str) -> str:
    container = f"{model.stem}.{gpu}.gr"
    shape = ("--shape", SHAPES[model.stem]) if model.stem in SHAPES else ()
    if not Path(container).exists():
        run("grrec-onnx", "--gpu", gpu, *shape, "-o", container, model)
    return container


def time_loading(bench: Bench, label: str, container: str) -> float:
    pairs = [(run_json("bench-device", "load", "model", container)["ns"], run_json("bench-device", "read", container)["ns"])
             for _ in range(15)]
    load, read = (float(median(times)) for times in zip(*pairs))
    bench.note(f"{label}: to the end of init; a plain read", f"{milliseconds(load)}; {milliseconds(read)}")
    bench.at_most("  loading over reading", load / read, 1.5, "x")
    return load


def compare_start(bench: Bench, gpu: str, container: str, ours: float) -> None:
    through_driver = median(on_node(gpu, "bench-device", "run", "drm", container)["ns"] for _ in range(5))
    bench.note("  through our render node, as Mesa runs", milliseconds(through_driver))
    write_noise("weights.bin", MOBILENET_WEIGHTS, 0.05)
    write_noise("image.bin", IMAGE)
    program = "mobilenet", "--weights", "weights.bin", "image.bin", "probabilities.bin", "--times", "-"
    mesa: dict[str, list[float]] = {"cold": [], "warm": []}
    for _ in range(3):
        shutil.rmtree("fresh", ignore_errors=True)
        for times in mesa.values():
            took = on_node(gpu, *program, cache="fresh")
            times.append(took["first_dispatch_ns"] - took["before_main_ns"])
    for name, times in mesa.items():
        bench.note(f"  Mesa, with a {name} shader cache; over that", f"{milliseconds(median(times))}; {number(median(times) / through_driver)}x")
    session = median(in_python(bench, "time_session", "mobilenet-v1.onnx")["ns"] for _ in range(5))
    bench.note("  an ONNX Runtime session; over the first", f"{milliseconds(session)}; {number(session / ours)}x")


def measure_loading(bench: Bench) -> None:
    python = os.fsdecode(run(bench.source / "scripts/python").strip())
    run(python, "-B", bench.source / "tests/frontends/models/make.py", ".", "mobilenet-v1")
    for gpu in GPUS:
        say(f"loading on {gpu}")
        for megabytes in "1", "200":
            in_python(bench, "write_perceptron", "perceptron.onnx", megabytes)
            run("grrec-onnx", "--gpu", gpu, "-o", "perceptron.gr", "perceptron.onnx")
            time_loading(bench, f"{megabytes} MB of weights, {gpu}", "perceptron.gr")
        if (bench.shared / "models").is_dir():
            time_loading(bench, f"FastestDet's 1 MB, {gpu}", record_model(bench.shared / "models/fastestdet.onnx", gpu))
        container = record_example(bench, "mobilenet", gpu)
        compare_start(bench, gpu, container, time_loading(bench, f"MobileNet's 17 MB, {gpu}", container))


def record_networks(bench: Bench, gpu: str) -> list[str]:
    examples = ["classify", "mobilenet", "train"] + ["perceptron"] * (gpu == "v3d-4.2")
    containers = [record_example(bench, name, gpu) for name in examples]
    for model in sorted((bench.shared / "models").glob("*")):
        if model.suffix in (".onnx", ".tflite") and not model.stem.endswith("int8"):
            containers.append(record_model(model, gpu))
    return containers


def measure_inferences(bench: Bench) -> None:
    for gpu in GPUS:
        say(f"an inference of each network on {gpu}")
        costs = []
        for container in record_networks(bench, gpu):
            pages = sum(mapping["size"] for mapping in run_json("grdump", "--json", "--memory", container)["mappings"])
            costs.append(on_node(gpu, "bench-device", "run", "drm", container) | {"allowed": 1.1 * pages + 2 * MEGABYTE})
        bench.at_most(f"the worst of {len(costs)} networks, {gpu}: moved bytes", max(cost["moved_bytes"] for cost in costs), 16_000)
        bench.at_most("  waits through the stock driver", max(cost["waits"] for cost in costs), 1)
        bench.at_most("  its other calls, less one for each job", max(cost["calls"] - cost["jobs"] for cost in costs), 0)
        bench.at_most("  resident, over 1.1 times its pages plus 2 MB", max(cost["resident_bytes"] / cost["allowed"] for cost in costs), 1, "x")
        bench.note("  all of them: jobs; submissions", "; ".join(str(sum(cost[key] for cost in costs)) for key in ("jobs", "submissions")))


def measure_binding(bench: Bench) -> None:
    echo = (bench.source / "tests/data/v1/echo.xml").read_text()
    for outputs in 1, 12:
        more = range(1, outputs)
        ports = "".join(f'<port name="o{i}" role="output" shape="8" address="0x20000"/>' for i in more)
        copies = "".join(f'<copy-out port="o{i}"/>' for i in more)
        Path("echo.xml").write_text(echo.replace("<entry", ports + "<entry", 1).replace("<copy-out", copies + "<copy-out", 1))
        run("grlink", "-o", "echo.gr", "echo.xml")
        bench.at_most(f"what Python adds to a run, outputs: {outputs}", in_python(bench, "time_binding", "echo.gr")["ns"] / 1000, 50, " us")


def measure(bench: Bench) -> None:
    measure_binding(bench)
    measure_loading(bench)
    measure_inferences(bench)
