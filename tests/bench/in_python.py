"""The measurements that need NumPy, ONNX or the binding. Each prints one line of JSON."""
import json
import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np

LAYER = 500
RUNS = 2000


def write_perceptron(path: str, megabytes: str) -> dict[str, float]:
    """Each square layer has a megabyte of weights, or sixteen in a large network."""
    from onnx import TensorProto, helper, numpy_helper, save

    width = LAYER if int(megabytes) < 100 else 4 * LAYER
    count = round(int(megabytes) * 1e6 / (4 * width * width))
    draw = np.random.default_rng(1)
    weights = [numpy_helper.from_array(draw.standard_normal((width, width), np.float32) / width**0.5, f"w{i}")
               for i in range(count)]
    nodes = [node for i in range(count) for node in (helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"y{i}"]),
                                                     helper.make_node("Tanh", [f"y{i}"], [f"x{i + 1}"]))]
    ends = [[helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, (1, width))] for i in (0, count)]
    graph = helper.make_graph(nodes, "perceptron", ends[0], ends[1], weights)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)
    return {}


def time_session(path: str) -> dict[str, float]:
    """Importing ONNX Runtime is left out, in its favour."""
    import onnxruntime

    start = time.perf_counter_ns()
    onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return {"ns": time.perf_counter_ns() - start}


def duration(call: Callable[[], object]) -> int:
    start = time.perf_counter_ns()
    call()
    return time.perf_counter_ns() - start


def time_binding(path: str) -> dict[str, float]:
    """Each run through the binding is paired with a bare call of C, on the same bound arrays."""
    import gpureplay
    from gpureplay.library import EVERY_ENTRY, lib

    net = gpureplay.load(path, "model")
    inputs = {port.name: np.zeros(port.shape, port.dtype) for port in net.ports.values() if port.is_required}
    pointer = net._open().pointer
    return {"ns": median(duration(lambda: net.run(inputs)) - duration(lambda: lib.gr_network_run(pointer, EVERY_ENTRY))
                         for _ in range(RUNS))}


print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
