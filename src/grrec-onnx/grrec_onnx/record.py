"""Records a network with grrec-capture, links it, and holds it to OpenCV's CPU target."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from . import NAME, Refusal, opencv, say
from .limits import RUN_ROOM, memory_limit
from .model import Network
from .options import EXIT_USAGE, Options

SEED = 1
LOG_NOTHING = 0
LONGEST_NAME = 255
IMAGE_CHANNELS = (1, 3)
# OpenCV wraps one error in another, which keeps only its text.
OUT_OF_MEMORY = ("Insufficient memory", "std::bad_alloc")

ENVIRONMENT = {
    # Blocks from this cache would escape opencv.zero_new_memory.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
    # Or OpenCV takes only Intel's GPUs.
    "OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES": "1",
    # Every run is to build and choose its kernels in the same way.
    "OPENCV_OPENCL_CACHE_ENABLE": "0",
    "OPENCV_OCL4DNN_DISABLE_AUTO_TUNING": "1",
    "OPENCV_LOG_LEVEL": "ERROR",
}


@dataclass
class Case:
    """A port, with a seeded input for it or the CPU's result."""

    role: str
    tensor: str
    port: str
    values: opencv.Tensor


def port_name(tensor: str) -> str:
    name = "".join(c if c.isprintable() and c != "=" else "_" for c in tensor)
    name = name.encode()[:LONGEST_NAME].decode(errors="ignore")
    if name != tensor:
        say(f"warning: a port can't be called '{tensor}', so it is '{name}'")
    return name


def infer_on_cpu(network: Network, model: bytes, given: list[opencv.Tensor]) -> list[opencv.Tensor]:
    try:
        return opencv.Session(model, network.inputs, network.outputs, on_gpu=False).infer(given)
    except cv2.error as error:
        if any(sign in str(error) for sign in OUT_OF_MEMORY):
            raise MemoryError from error
        raise Refusal(f"OpenCV {cv2.__version__} can't run it: {opencv.explain(error)}") from error


def run_on_cpu(network: Network) -> list[Case]:
    cv2.setLogLevel(LOG_NOTHING)
    random = np.random.default_rng(SEED)
    model = network.proto.SerializeToString()
    with memory_limit("running it on the CPU", RUN_ROOM, len(model)):
        cases = [Case("input", name, port_name(name),
                      random.random(network.shapes[name], np.float32)) for name in network.inputs]
        results = infer_on_cpu(network, model, [case.values for case in cases])
    for name, result in zip(network.outputs, results):
        shape = network.shapes.get(name, result.shape) or (1,)
        if math.prod(shape) != result.size:
            raise Refusal(f"output '{name}' is {list(shape)}, but OpenCV makes it "
                          f"{list(result.shape)}; it misreads the model")
        cases.append(Case("output", name, port_name(name), result.reshape(shape)))
    if len({case.port for case in cases}) < len(cases):
        raise Refusal("two of its inputs and outputs have the same name; rename one")
    return cases


def takes_image(case: Case) -> bool:
    shape = case.values.shape
    return (case.role == "input" and len(shape) == 4 and shape[0] == 1
            and (shape[1] in IMAGE_CHANNELS or shape[3] in IMAGE_CHANNELS))


def make_manifest(cases: list[Case], options: Options) -> dict[str, Any]:
    given = {"resize": True, "order": "bgr" if options.bgr else "rgb", "scale": options.scale,
             "mean": options.mean, "std": options.std}
    image = {key: value for key, value in given.items() if value is not None}
    if options.describes_images() and not any(map(takes_image, cases)):
        raise Refusal("--scale, --mean, --std and --bgr need an input that is one image, such as "
                      "[1, 3, 224, 224]")
    return {"ports": [{"name": case.port, "role": case.role, "shape": case.values.shape,
                       **({"image": image} if takes_image(case) else {})} for case in cases]}


class Workshop:
    """A private folder, and our other tools."""

    def __init__(self, folder: str, tools: Path) -> None:
        self.folder, self.tools = Path(folder), tools

    def write_json(self, name: str, value: Any) -> Path:
        (self.folder / name).write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
        return self.folder / name

    def call(self, activity: str, tool: str, *arguments: str | Path) -> bool:
        """The tool shows its own progress and says why it fails."""
        if activity and sys.stderr.isatty():
            say(activity)
        beside = self.tools / tool
        with subprocess.Popen([beside if beside.exists() else tool, *arguments],
                              stdin=subprocess.DEVNULL, stdout=sys.stderr,
                              env={**os.environ, **ENVIRONMENT}) as process:
            try:
                status = process.wait()
            finally:
                process.terminate()
        if status == EXIT_USAGE:
            sys.exit(status)
        return status == 0


def check_writable(path: str) -> None:
    """Before the recording, which may take minutes."""
    folder = os.path.dirname(os.path.realpath(path))
    if path != "-" and (os.path.isdir(path) or not os.path.isdir(folder)
                        or not os.access(path if os.path.exists(path) else folder, os.W_OK)):
        raise Refusal(f"{path}: cannot write there; name a file in a folder that you can write to")


def capture(shop: Workshop, network: Network, cases: list[Case], manifest: Path,
            gpu: str | None) -> Path:
    model, result = shop.folder / "model.onnx", shop.folder / "model.gro"
    plan: dict[str, Any] = {"model": str(model), "inputs": [], "outputs": []}
    model.write_bytes(network.proto.SerializeToString())
    for index, case in enumerate(cases):
        np.save(shop.folder / f"{index}.npy", case.values)
        file = shop.folder / f"{index}{'' if case.role == 'input' else '.gpu'}.npy"
        plan[f"{case.role}s"].append({"tensor": case.tensor, "port": case.port, "file": str(file)})
    if not shop.call("recording", "grrec-capture", *(["--gpu", gpu] if gpu else []), "--skip", "1",
                     "--accept-twice", "-m", manifest, "-o", result, "--", sys.executable, "-IB",
                     opencv.__file__, shop.write_json("plan.json", plan)):
        raise Refusal("OpenCV's run on the GPU could not be recorded")
    return result


def compare_with_cpu(shop: Workshop, container: Path, cases: list[Case], tolerance: float) -> None:
    arguments = [argument for index, case in enumerate(cases)
                 for argument in ("-i" if case.role == "input" else "--expect",
                                  f"{case.port}={shop.folder}/{index}.npy")]
    if not shop.call("comparing with the CPU", "grrun", container, *arguments,
                     f"--tolerance={tolerance}"):
        raise Refusal("OpenCV's results on the GPU are not those on the CPU; if so large a "
                      "difference is acceptable, raise --tolerance")


def deliver(container: Path, path: str) -> None:
    """A file appears whole or not at all."""
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        with open(sys.stdout.fileno() if path == "-" else path, "wb") as stream:
            stream.write(container.read_bytes())
        return
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=f".{NAME}-", dir=target.parent) as beside:
        os.replace(shutil.copy(container, beside), target)


def record(network: Network, cases: list[Case], manifest: dict[str, Any], options: Options,
           tools: Path) -> None:
    check_writable(options.output)
    with tempfile.TemporaryDirectory(prefix=f"{NAME}-") as folder:
        shop = Workshop(folder, tools)
        container = shop.folder / "model.gr"
        recorded = capture(shop, network, cases, shop.write_json("manifest.yaml", manifest),
                           options.gpu)
        if not shop.call("linking", "grlink", "--vector", str(SEED), "-o", container, recorded):
            raise Refusal("the recording could not be linked")
        compare_with_cpu(shop, container, cases, options.tolerance)
        deliver(container, options.output)
