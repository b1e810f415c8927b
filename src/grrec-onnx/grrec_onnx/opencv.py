"""Runs a model in OpenCV. As a program, this is what grrec-capture records.

Usage: opencv.py PLAN. The plan is JSON: the model's file, and its inputs and outputs, each with
its tensor, port and file. Inputs are read from their files, and outputs are written to theirs.
"""

import ctypes
import json
import re
import sys
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt

Tensor = npt.NDArray[np.float32]

# enum grrec_mark, in grrec.h
GRREC_INPUT = 1
GRREC_OUTPUT = 2

M_PERTURB = -6  # malloc.h


class Plain(np.ndarray[Any, Any]):
    """Given three dimensions in any other array, OpenCV takes the last for colour channels."""

    wrap_channels = False


cv2._registerMatType(Plain)


class Session:
    def __init__(self, model: bytes, inputs: list[str], outputs: list[str], on_gpu: bool) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.net = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))
        self.net.setPreferableBackend(cv2.dnn.DNN_BACKEND_OPENCV)
        self.net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL if on_gpu else cv2.dnn.DNN_TARGET_CPU)

    def infer(self, tensors: list[Tensor]) -> list[Tensor]:
        for name, tensor in zip(self.inputs, tensors):
            self.net.setInput(tensor.view(Plain), name)
        return [np.ascontiguousarray(result) for result in self.net.forward(self.outputs)]


def explain(error: Exception) -> str:
    """OpenCV's message on one line, without the places in its source."""
    text = re.sub(r"OpenCV\(\S+\) \S+ error: |in function '[^\n]*|\(-\d+:Unspecified error\)", "",
                  str(error))
    return " ".join(text.replace("\n>", " ").split())


def annotate(kind: int, port: str, tensor: Tensor) -> None:
    """As grrec.h does; outside a capture, nothing."""
    hook = getattr(ctypes.CDLL(None), "grrec_annotate_1", None)
    if hook:
        hook(kind, port.encode(), ctypes.c_void_p(tensor.ctypes.data),
             ctypes.c_size_t(tensor.nbytes))


def zero_new_memory() -> None:
    """OpenCV uploads buffers that it has not filled. The heap's leavings must not be recorded."""
    ctypes.CDLL(None).mallopt(M_PERTURB, 0xff)  # new blocks get the complement


def run(plan: Any) -> None:
    zero_new_memory()
    inputs, outputs = plan["inputs"], plan["outputs"]
    with open(plan["model"], "rb") as model:
        session = Session(model.read(), [item["tensor"] for item in inputs],
                          [item["tensor"] for item in outputs], on_gpu=True)
    given = [np.load(item["file"]) for item in inputs]
    # The first inference tries kernels out. What it leaves in memory is recorded, and from zeros
    # that compresses well.
    for tensors in ([np.zeros_like(tensor) for tensor in given], given):
        for item, tensor in zip(inputs, tensors):
            annotate(GRREC_INPUT, item["port"], tensor)
        results = session.infer(tensors)
        for item, result in zip(outputs, results):
            annotate(GRREC_OUTPUT, item["port"], result)
    for item, result in zip(outputs, results):
        np.save(item["file"], result)


def main(plan_path: str) -> str | None:
    if not cv2.ocl.haveOpenCL() or not cv2.ocl.useOpenCL():
        return "OpenCV finds no OpenCL GPU; to build the driver, run share/gpureplay/scripts/rusticl"
    try:
        with open(plan_path, encoding="utf-8") as plan:
            run(json.load(plan))
    except cv2.error as error:
        return f"OpenCV failed on the GPU: {explain(error)}"
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
