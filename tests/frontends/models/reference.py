"""What a network should give, from ONNX Runtime or LiteRT. It shares no code with grrec-onnx."""

import numpy as np
import onnx
import onnxruntime
from ai_edge_litert import interpreter as litert

FLOAT_TOLERANCE = 1e-3
STEP_TOLERANCE = 3
# The references' own sigmoids are off by 1e-7, so a smaller output has no accurate digits to share.
LEAST_PEAK = 1e-3


def session(file, level):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    settings.log_severity_level = 3
    settings.graph_optimization_level = level
    # Without this, the int8 kernels saturate on processors that have AVX2 and no VNNI.
    settings.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(file, settings)


class OnnxRuntime:
    """`inputs` has each input's shape and type, and `steps` each quantised output's step."""

    def __init__(self, file, shapes):
        graph = onnx.load(file).graph
        constants = {tensor.name: tensor for tensor in graph.initializer}
        self.inputs = {}
        for port in graph.input:
            if port.name not in constants:
                tensor = port.type.tensor_type
                shape = shapes.get(port.name) or [size.dim_value for size in tensor.shape.dim]
                dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
                self.inputs[port.name] = tuple(shape), dtype
        self.steps = {
            node.output[0]: float(onnx.numpy_helper.to_array(constants[node.input[1]]).max())
            for node in graph.node
            if node.op_type == "DequantizeLinear" and node.input[1] in constants
        }
        self.names = [port.name for port in graph.output]
        levels = onnxruntime.GraphOptimizationLevel
        self.sessions = [session(file, levels.ORT_ENABLE_BASIC)]
        if self.steps:
            self.sessions.append(session(file, levels.ORT_ENABLE_EXTENDED))

    def run(self, inputs):
        """Returns each valid result.

        ONNX Runtime computes a QDQ layer in floats or in integers, by its level of optimisation.
        The two round differently, and a deep network takes them more than 3 steps apart.
        """
        return [dict(zip(self.names, each.run(self.names, inputs))) for each in self.sessions]


class LiteRT:
    def __init__(self, file):
        self.interpreter = litert.Interpreter(model_path=str(file), num_threads=1)
        self.interpreter.allocate_tensors()
        self.inputs = {
            port["name"]: (tuple(port["shape"]), np.dtype(port["dtype"]))
            for port in self.interpreter.get_input_details()
        }
        outputs = self.interpreter.get_output_details()
        self.steps = {port["name"]: 1 for port in outputs if port["quantization"][0]}

    def run(self, inputs):
        for port in self.interpreter.get_input_details():
            self.interpreter.set_tensor(port["index"], inputs[port["name"]])
        self.interpreter.invoke()
        outputs = self.interpreter.get_output_details()
        return [{port["name"]: self.interpreter.get_tensor(port["index"]) for port in outputs}]


def load(file, shapes):
    return LiteRT(file) if file.suffix == ".tflite" else OnnxRuntime(file, shapes)


class Errors:
    """The worst differences so far, of floats and of quantised outputs; None until there is one."""

    def __init__(self, steps):
        self.step_sizes = steps
        self.relative = self.steps = None

    def add(self, actual, valid_results):
        """Compares with the nearest result. Raises ValueError if they can't be compared."""

        def steps_from(expected):
            alone = Errors(self.step_sizes)
            alone.add_differences(actual, expected)
            return alone.steps or 0

        self.add_differences(actual, min(valid_results, key=steps_from))

    def add_differences(self, actual, expected):
        for name, wanted in expected.items():
            got = actual[name]
            if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
                raise ValueError(
                    f"{name} is {got.dtype}{got.shape}, not {wanted.dtype}{wanted.shape}"
                )
            difference = float(np.abs(got.astype(np.float64) - wanted).max())
            if not np.isfinite(difference):
                raise ValueError(f"{name} is not finite")
            if name in self.step_sizes:
                self.steps = max(self.steps or 0, round(difference / self.step_sizes[name]))
            else:
                peak = max(float(np.abs(wanted).max()), LEAST_PEAK)
                self.relative = max(self.relative or 0, difference / peak)

    @property
    def tolerable(self):
        return (self.relative or 0) <= FLOAT_TOLERANCE and (self.steps or 0) <= STEP_TOLERANCE
