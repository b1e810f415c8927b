"""Walks a model's graph with every shape known, and notes each node that can't run."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import onnx
from onnx import helper, numpy_helper

from .. import Refusal, first_line
from ..limits import check_node_count
from ..operators.registry import find
from ..values import (
    Array,
    NeedsConstant,
    Operand,
    Unsupported,
    Value,
    Variable,
    constant,
    tensor_value,
)
from . import control, decoders, integer, standard, structure
from .builder import Builder
from .steps import OWN_OPSET, Call, Origin, attributes_of, domain_of

# These make a tensor from its description, so they can only be folded.
FOLDED_ONLY = {
    "BlackmanWindow",
    "ConstantOfShape",
    "HammingWindow",
    "HannWindow",
    "MelWeightMatrix",
    "Range",
}
RANDOM = {
    "Bernoulli",
    "Multinomial",
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
}
SHAPED_BY_VALUES = {"ImageDecoder", "NonZero", "Unique"}


@dataclass
class Scope:
    values: ChainMap[str, Value]
    opsets: Mapping[str, int]


@dataclass
class Problem:
    origin: Origin
    cause: Unsupported


def opsets_of(holder: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    return {domain_of(item): item.version for item in holder.opset_import}


def initializers(graph: onnx.GraphProto) -> dict[str, Array]:
    return {
        **{item.name: numpy_helper.to_array(item) for item in graph.initializer},
        **{item.values.name: structure.dense(item) for item in graph.sparse_initializer},
    }


def stored_tensors(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """Some exporters write weights as Constant nodes."""
    return {item.name: item for item in graph.initializer} | {
        node.output[0]: item.t
        for node in graph.node
        if node.op_type == "Constant"
        for item in node.attribute
        if item.name == "value"
    }


def stored_constants(graph: onnx.GraphProto) -> dict[str, Array]:
    dense = {name: numpy_helper.to_array(item) for name, item in stored_tensors(graph).items()}
    return dense | {item.values.name: structure.dense(item) for item in graph.sparse_initializer}


def is_random(call: Call) -> bool:
    is_training = call.op_type == "Dropout" and bool([*call.inputs, None, None][2])
    return call.op_type in RANDOM or is_training


def reason_to_refuse(node: onnx.NodeProto, opset: int) -> str | None:
    """What is wrong with a node whose inputs depend on a port, whatever their shapes."""
    domain, name = domain_of(node), node.op_type
    if not domain and name in RANDOM:
        return "it is random, and a recording has no random source"
    if not domain and name in SHAPED_BY_VALUES:
        return "the shape of its result depends on the values of the input"
    is_handled = not domain and name in {*structure.HANDLERS, *control.HANDLERS, *FOLDED_ONLY}
    if (
        is_handled
        or (domain, name) in decoders.EXPANSIONS
        or find(domain, name, opset)
        or standard.is_function(standard.schema_of(node, opset))
    ):
        return None
    return f"there is no GPU kernel for this operator{f' of {domain}' if domain else ''}"


def refused_by_name(nodes: Sequence[onnx.NodeProto], first: int, scope: Scope) -> list[str]:
    return [
        f"{Origin(index, node.name, node.op_type)}: {reason}"
        for index, node in enumerate(nodes[first:], first)
        if (reason := reason_to_refuse(node, scope.opsets.get(domain_of(node), 1)))
    ]


class Tracer:
    def __init__(self) -> None:
        self.builder = Builder()
        self.problems: list[Problem] = []
        # The values of the model's own graph by name, and the node that made each.
        self.values: dict[str, Value] = {}
        self.origins: dict[str, Origin] = {}
        self.node_count = 0

    def apply(
        self,
        op_type: str,
        *inputs: Operand,
        domain: str = "",
        opset: int = OWN_OPSET,
        **attributes: Any,
    ) -> Operand:
        """Adds a node of our own."""
        node = helper.make_node(op_type, [], ["out"], domain=domain, **attributes)
        (result,) = self.run_call(Call(node, 1 if domain else opset, list(inputs)))
        return tensor_value(result)

    def run_call(self, call: Call) -> Sequence[Value]:
        domain = domain_of(call.node)
        operator = find(domain, call.op_type, call.opset)
        if not call.variable_inputs() and not is_random(call):
            return self.builder.fold(call)
        if reason := reason_to_refuse(call.node, call.opset):
            raise Unsupported(reason)
        if call.op_type in FOLDED_ONLY:
            constant(call.variable_inputs()[0], "size")
        if call.op_type == "QuantizeLinear" and (fused := integer.fuse(self, call)) is not None:
            return [fused]
        if expand := decoders.EXPANSIONS.get((domain, call.op_type)):
            results = expand(self, *call.inputs, **call.attributes())
            for index, name in enumerate(call.node.output):
                if name and (index >= len(results) or results[index] is None):
                    raise Unsupported(f"its output {index} is not supported")
            return results
        if operator and operator.serves:
            is_served = operator.serves(call.inputs, call.attributes(), call.output_count())
            operator = operator if is_served else None
        return self.builder.add(call, operator) if operator else self.run_function(call)

    def run_function(self, call: Call) -> Sequence[Value]:
        standard.infer(call)
        schema = standard.schema_of(call.node, call.opset)
        assert schema
        body = standard.function_body(call, schema)
        given: dict[str, Value] = dict.fromkeys(body.input) | dict(zip(body.input, call.inputs))
        scope = Scope(ChainMap(given), {"": OWN_OPSET} | opsets_of(body))
        for node in body.node:
            self.run_node(node, scope)
        return [scope.values.get(name) for name in body.output]

    def run_graph(
        self, graph: onnx.GraphProto, inputs: Sequence[Value], outer: Scope
    ) -> list[Value]:
        self.count_node()
        given = initializers(graph) | dict(zip((item.name for item in graph.input), inputs))
        scope = Scope(outer.values.new_child(given), outer.opsets)
        for index, node in enumerate(graph.node):
            try:
                self.run_node(node, scope)
            except Unsupported as error:
                causes = [f"{Origin(index, node.name, node.op_type)}: {error}"]
                causes += refused_by_name(graph.node, index + 1, scope)
                error.args = (f"inside it, {'; '.join(causes)}",)
                raise
        return [scope.values[item.name] for item in graph.output]

    def count_node(self) -> None:
        self.node_count += 1
        check_node_count(self.node_count)

    def run_node(self, node: onnx.NodeProto, scope: Scope) -> None:
        self.count_node()
        inputs = [scope.values[name] if name else None for name in node.input]
        domain = domain_of(node)
        results: Sequence[Value]
        if not domain and node.op_type in control.HANDLERS:
            results = control.HANDLERS[node.op_type](self, node, inputs, scope)
        elif not domain and node.op_type in structure.HANDLERS:
            results = [structure.HANDLERS[node.op_type](self, *inputs, **attributes_of(node))]
        else:
            results = self.run_call(call_of(node, scope))
        scope.values.update((name, value) for name, value in zip(node.output, results) if name)

    def run_model(self, model: onnx.ModelProto, given: Mapping[str, Value]) -> None:
        """`given` has the inputs, and replaces constants of the same names."""
        self.values.update({**initializers(model.graph), **given})
        scope = Scope(ChainMap(self.values), opsets_of(model))
        for index, node in enumerate(model.graph.node):
            self.builder.origin = Origin(index, node.name, node.op_type)
            self.origins.update(dict.fromkeys(node.output, self.builder.origin))
            if node.output[0] not in given:
                self.try_node(node, scope)

    def try_node(self, node: onnx.NodeProto, scope: Scope) -> None:
        """After a failure, goes on as far as shapes are known, to find the other failures."""
        try:
            if all(name in scope.values for name in node.input if name):
                self.run_node(node, scope)
            elif reason := reason_to_refuse(node, scope.opsets.get(domain_of(node), 1)):
                raise Unsupported(reason)
        except (MemoryError, Refusal):
            raise
        except Exception as error:
            # tinygrad and NumPy reject sizes that don't fit with many kinds of exception.
            cause = (
                error
                if isinstance(error, Unsupported)
                else Unsupported(
                    f"its inputs and attributes don't fit together ({first_line(error)})"
                )
            )
            if not (isinstance(error, KeyError) and self.problems):
                self.problems.append(Problem(self.builder.origin, cause))
            with suppress(Unsupported, KeyError):
                guesses = map(standard.variable_of, standard.infer(call_of(node, scope)))
                scope.values.update((name, x) for name, x in zip(node.output, guesses) if x)

    def needed_constants(self) -> list[Variable]:
        return [x.cause.variable for x in self.problems if isinstance(x.cause, NeedsConstant)]


def call_of(node: onnx.NodeProto, scope: Scope) -> Call:
    values = [scope.values[name] if name else None for name in node.input]
    inputs: list[Operand] = [None if x is None else tensor_value(x) for x in values]
    while inputs and inputs[-1] is None:
        inputs.pop()
    return Call(node, scope.opsets.get(domain_of(node), 1), inputs)
