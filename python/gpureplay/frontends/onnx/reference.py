"""The independent results that a container is compared with: ONNX Runtime's, on the CPU."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from . import first_line
from .graph.decoders import GROUPED_ATTENTION
from .graph.standard import alone, type_of
from .graph.steps import OWN_OPSET, Call
from .values import Array, Operand, Unsupported, Variable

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


def unshare_zero_points(graph: onnx.GraphProto) -> None:
    """ONNX Runtime's exact 8-bit mode fails on an int8 constant that two nodes use."""
    stored = {item.name: item for item in graph.initializer if item.data_type == item.INT8}
    seen = set()
    for number, node in enumerate(graph.node):
        for index, name in enumerate(node.input):
            if name in stored and name in seen:
                graph.initializer.append(stored[name])
                graph.initializer[-1].name = node.input[index] = f"{name}#{number}.{index}"
            seen.add(name)


def start_session(model: onnx.ModelProto, fuses_integers: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    options.enable_cpu_mem_arena = False
    model.ir_version = min(model.ir_version, LATEST_IR_VERSION)
    if fuses_integers:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        # Without this, its 8-bit products saturate on x86-64 CPUs that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        unshare_zero_points(model.graph)
    else:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )


def shared_caches(graph: onnx.GraphProto) -> dict[str, str]:
    """Gives the inputs that fused attention updates in place, by their outputs.

    Given two buffers instead, ONNX Runtime would clear the rows that are not in use.
    """
    inputs, outputs = ({item.name for item in items} for items in (graph.input, graph.output))
    return {
        present: past
        for node in graph.node
        if node.op_type == GROUPED_ATTENTION
        for past, present in zip(node.input[3:5], node.output[1:])
        if past in inputs and present in outputs
    }


class OnnxReference:
    """Where ONNX Runtime lacks an operator's type or opset, the standard's own code stands in."""

    def __init__(self, model: onnx.ModelProto, fuses_integers: bool = False) -> None:
        self.model = model
        self.outputs = [item.name for item in model.graph.output]
        self.name, self.complaint = "ONNX Runtime", ""
        try:
            self.session = start_session(model, fuses_integers)
        except Exception as error:
            check_memory(error)
            self.fall_back(complaint_about(error))

    def fall_back(self, complaint: str) -> None:
        self.name, self.complaint = "ONNX's reference evaluator", complaint
        try:
            self.session = ReferenceEvaluator(self.model)
        except Exception as error:
            raise ReferenceFailure(complaint) from error

    def run_in_place(self, inputs: Mapping[str, Array], caches: Mapping[str, str]) -> Any:
        binding = self.session.io_binding()
        given = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(x.copy()) for name, x in inputs.items()
        }
        for name, value in given.items():
            binding.bind_ortvalue_input(name, value)
        for name in self.outputs:
            if name in caches:
                binding.bind_ortvalue_output(name, given[caches[name]])
            else:
                binding.bind_output(name)
        self.session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        caches = shared_caches(self.model.graph)
        try:
            with np.errstate(all="ignore"):
                results = (
                    self.run_in_place(inputs, caches)
                    if caches
                    else self.session.run(None, dict(inputs))
                )
            return dict(zip(self.outputs, map(np.asarray, results)))
        except Exception as error:
            check_memory(error)
            raise ReferenceFailure(self.complaint or complaint_about(error)) from error


def evaluate(call: Call, values: Mapping[Variable, Array]) -> list[Operand]:
    """One node, with these values for its variables."""
    node = alone(call)
    given = list(zip(node.input, call.inputs))
    inputs = {name: values[x] for name, x in given if isinstance(x, Variable)}
    graph = helper.make_graph(
        [node],
        "node",
        [helper.make_value_info(name, type_of(x)) for name, x in inputs.items()],
        [onnx.ValueInfoProto(name=name) for name in node.output if name],
        [numpy_helper.from_array(x, name) for name, x in given if isinstance(x, np.ndarray)],
    )
    opsets = {"": OWN_OPSET, node.domain: call.opset}
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid(*x) for x in opsets.items()]
    )
    reference = OnnxReference(model, fuses_integers=bool(inputs))
    try:
        results = reference.run(inputs)
    except ReferenceFailure as failure:
        reference.fall_back(str(failure))
        results = reference.run(inputs)
    return [results.get(name) for name in node.output]
