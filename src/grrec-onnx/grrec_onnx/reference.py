"""The independent results that a container is compared with: ONNX Runtime's, on the CPU."""

import os
import re
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from . import first_line
from .graph.standard import alone
from .graph.steps import OWN_OPSET, Call
from .values import Array, Operand, Unsupported

# ONNX Runtime reads this as it loads, and otherwise reports to its makers over the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

FATAL_ONLY = 4
# ONNX Runtime refuses a later one on sight, though it may know everything that the file uses.
LATEST_IR_VERSION = 13

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(FATAL_ONLY)


class ReferenceFailure(Unsupported):
    """The reference can't run a model, or rejects an input."""


def check_memory(error: Exception) -> None:
    if isinstance(error, MemoryError) or "bad_alloc" in str(error) or "to allocate" in str(error):
        raise MemoryError from error


def complaint_about(error: Exception) -> str:
    """Without the codes and the places in ONNX Runtime's source."""
    cause = re.sub(
        r"^\[ONNXRuntimeError\] : \d+ : \w+ : |/onnxruntime_src/\S+ [^(]*\(.*?\)( const)? ",
        "",
        str(error),
    )
    return f"ONNX Runtime can't run it: {first_line(RuntimeError(cause))}"


class OnnxReference:
    """Where ONNX Runtime lacks an operator's type or opset, the standard's own code stands in."""

    def __init__(self, model: onnx.ModelProto, fuses_integers: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = FATAL_ONLY
        options.enable_cpu_mem_arena = False
        levels = onnxruntime.GraphOptimizationLevel
        options.graph_optimization_level = (
            levels.ORT_ENABLE_EXTENDED if fuses_integers else levels.ORT_DISABLE_ALL
        )
        # Without this, its 8-bit products saturate on x86-64 CPUs that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        options.add_session_config_entry("session.disable_prepacking", str(int(not fuses_integers)))
        model.ir_version = min(model.ir_version, LATEST_IR_VERSION)
        self.model = model
        self.outputs = [item.name for item in model.graph.output]
        self.name, self.complaint = "ONNX Runtime", ""
        try:
            self.session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:
            check_memory(error)
            self.fall_back(complaint_about(error))

    def fall_back(self, complaint: str) -> None:
        self.name, self.complaint = "ONNX's reference evaluator", complaint
        try:
            self.session = ReferenceEvaluator(self.model)
        except Exception as error:
            raise ReferenceFailure(complaint) from error

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        try:
            with np.errstate(all="ignore"):
                return dict(
                    zip(self.outputs, map(np.asarray, self.session.run(None, dict(inputs))))
                )
        except Exception as error:
            check_memory(error)
            raise ReferenceFailure(self.complaint or complaint_about(error)) from error


def evaluate(call: Call, inputs: Sequence[Operand] | None = None) -> list[Operand]:
    """One node, on its own inputs or on others, all of which are constants."""
    node = alone(call)
    constants = [
        numpy_helper.from_array(value, name)
        for name, value in zip(node.input, inputs or call.inputs)
        if isinstance(value, np.ndarray)
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
    opsets = {"": OWN_OPSET, node.domain: call.opset}
    model = helper.make_model(
        helper.make_graph([node], "node", [], outputs, constants),
        opset_imports=[helper.make_opsetid(*item) for item in opsets.items()],
    )
    reference = OnnxReference(model)
    try:
        results = reference.run({})
    except ReferenceFailure as failure:
        reference.fall_back(str(failure))
        results = reference.run({})
    return [results.get(name) for name in node.output]
