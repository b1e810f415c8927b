"""Records and replays many small models, and loads the front end's packages only once."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

BUILD = Path(os.environ["top_builddir"])  # noqa: SIM112
sys.path.insert(0, f"{os.environ['top_srcdir']}/python")  # noqa: SIM112

from gpureplay.frontends.onnx import main

os.environ.update(main.SETTINGS)

import numpy as np
import onnx
from gpureplay.frontends.onnx import record as _  # noqa: F401
from gpureplay.frontends.onnx.compiler.gpu import Gpu
from gpureplay.frontends.onnx.compiler.kernels import Scheduling
from gpureplay.frontends.onnx.compiler.lower import lower
from gpureplay.frontends.onnx.graph.tracer import Tracer
from gpureplay.frontends.onnx.values import Variable

ANY_GPU = Gpu(*[64] * len(fields(Gpu)))


class Refused(Exception):
    pass


def warm_up():
    """tinygrad builds its rules when it first uses them, which takes most of a second."""
    tracer, x = Tracer(), Variable((1, 2, 8, 8), np.dtype(np.float32))
    y = tracer.apply("Conv", x, np.ones((2, 2, 3, 3), np.float32), pads=[1] * 4)
    y = tracer.apply("ArgMax", tracer.apply("Softmax", y))
    lower(tracer.builder.steps, {"x": x}, {"y": y}, Scheduling(ANY_GPU))


def record(gpu, model, *options):
    """As the command does, in the current folder. It leaves x.gr."""
    if isinstance(model, onnx.ModelProto):
        onnx.save(model, "x.onnx")
    path = "x.onnx" if isinstance(model, onnx.ModelProto) else str(model)
    Path("x.gr").unlink(missing_ok=True)
    sys.stdout.flush()
    with tempfile.TemporaryFile() as log:
        own = os.dup(2)
        os.dup2(log.fileno(), 2)
        status = main.main(
            "0", BUILD, BUILD / "grrec-plan", ["--gpu", gpu, "-o", "x.gr", *options, path]
        )
        os.dup2(own, 2)
        os.close(own)
        log.seek(0)
        messages = log.read().decode()
    assert Path("x.gr").exists() == (status == 0), messages
    if status:
        raise Refused(messages.strip())
    return messages


def replay(inputs):
    """Supplies those of the inputs that x.gr has ports for, and gives all its outputs."""
    listing = subprocess.check_output([BUILD / "grdump", "--json", "--ports", "x.gr"])
    arguments, files = [], {}
    for number, port in enumerate(json.loads(listing)["ports"]):
        name, file = port["name"], f"port{number}.npy"
        if port["role"] == "output":
            files[name] = file
        else:
            np.save(file, np.asarray(inputs[name], order="C"))
        arguments += ["-O" if name in files else "-i", f"{name}={file}"]
    subprocess.run([BUILD / "grrun", "x.gr", *arguments], check=True)
    outputs = {name: np.load(file) for name, file in files.items()}
    return {
        name: values[: outputs[f"{name}_count"].item()] if f"{name}_count" in outputs else values
        for name, values in outputs.items()
    }


def difference(expected, actual, relative, absolute):
    """A description of how they differ, or None."""
    if (expected.shape, expected.dtype) != (actual.shape, actual.dtype):
        return f"{actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
    if expected.dtype.kind == "f":
        is_right = np.isclose(actual.astype("f8"), expected.astype("f8"), relative, absolute, True)
    else:
        is_right = actual == expected
    if is_right.all():
        return None
    first = np.argmin(is_right)
    return f"element {first} is {actual.flat[first]}, not {expected.flat[first]}"
