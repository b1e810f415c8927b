"""Compares ONNX Runtime, on the translation of a TFLite file, with LiteRT on the file."""

import numpy as np
import onnx
import onnxruntime
from gpureplay.frontends.onnx.tflite import convert
from gpureplay.frontends.onnx.tflite.reader import read
from gpureplay.frontends.onnx.tflite.reference import Interpreter

FLOAT_TOLERANCE = 1e-4
# ONNX Runtime's sigmoid is off by 1e-7, however small its result.
LEAST_PEAK = 1e-2


def run_onnx(model, inputs):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    settings.log_severity_level = 3
    # The fused int8 kernels saturate on some processors.
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
    return dict(zip([port.name for port in session.get_outputs()], session.run(None, inputs)))


def check_interface(model, source):
    onnx.checker.check_model(model, full_check=True)
    for ports, tensors in (model.graph.input, source.inputs), (model.graph.output, source.outputs):
        assert [port.name for port in ports] == [tensor.name for tensor in tensors]
    origins = {operator.name for operator in source.operators}
    origins |= {tensor.name for tensor in source.outputs}
    strays = [node.name for node in model.graph.node if node.name.split("#")[0] not in origins]
    assert not strays, f"no operator is named {strays}"


def check_tensor(name, actual, expected, steps):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
        f"{name} is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    )
    error = np.abs(actual.astype(np.float64) - expected).max()
    allowed = steps
    if expected.dtype.kind == "f":
        allowed = FLOAT_TOLERANCE * max(np.abs(expected).max(), LEAST_PEAK)
    assert error <= allowed, f"{name} is off by {error:g}, and may be by {allowed:g}"


def check(contents, samples, steps):
    """Checks the outputs, and then every tensor between the operators."""
    model, source = convert(contents), read(contents)
    check_interface(model, source)
    computed = {tensor.name: tensor for op in source.operators for tensor in op.outputs}
    for keep_all in (False, True):
        if keep_all:
            model.graph.output.extend(v for v in model.graph.value_info if v.name in computed)
        reference = Interpreter(contents, keep_all)
        for inputs in samples:
            expected = reference.run(inputs)
            assert keep_all or list(expected) == [tensor.name for tensor in source.outputs]
            for name, actual in run_onnx(model, inputs).items():
                allowed = steps if computed[name].quantisation else 0
                check_tensor(name, actual, expected[name], allowed)
