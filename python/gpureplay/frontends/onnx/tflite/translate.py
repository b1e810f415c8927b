"""Walks a TFLite graph, and gives each operator to its translator."""

from dataclasses import dataclass, replace

import numpy as np
import onnx

from .. import Refusal
from . import (
    control,
    detection,
    elementwise,
    indexing,
    layers,
    layout,
    recurrent,
    reductions,
    spatial,
)
from .graph import Graph, Value, constant, int64s
from .model import Model, Operator, Tensor, Untranslatable, require
from .reader import DECODING_ERRORS, read
from .step import Step, Translator

TRANSLATORS: dict[str, Translator] = {
    **control.TRANSLATORS,
    **detection.TRANSLATORS,
    **elementwise.TRANSLATORS,
    **indexing.TRANSLATORS,
    **layers.TRANSLATORS,
    **layout.TRANSLATORS,
    **recurrent.TRANSLATORS,
    **reductions.TRANSLATORS,
    **spatial.TRANSLATORS,
}

_CAUSES = {
    ("CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"): (
        "resource variables are not supported; export the state as inputs and outputs"
    ),
    ("WHERE", "UNIQUE"): "the shape of its result depends on the data",
}


def convert(contents: bytes) -> onnx.ModelProto:
    """Raises one Refusal, with a line for each operator that can't be translated."""
    model, graph = read(contents), Graph()
    scope = _Scope(graph, {tensor: _declared(tensor) for tensor in model.inputs}, is_main=True)
    faults = []
    for operator in model.operators:
        graph.origin = operator.name
        try:
            scope.add(operator)
        except Untranslatable as fault:
            faults.append(str(fault))
            scope.skip(operator)
    if faults:
        raise Refusal(*faults)
    try:
        inputs = [scope.value(tensor) for tensor in dict.fromkeys(model.inputs)]
        outputs = [scope.value(tensor) for tensor in dict.fromkeys(model.outputs)]
    except Untranslatable as error:
        raise Refusal(str(error)) from None
    return graph.model(inputs, [v if v.data is None else graph.publish(v) for v in outputs])


def _declared(tensor: Tensor) -> Value:
    return Value(tensor.dtype, tensor.shape, tensor.quantisation, name=tensor.name)


@dataclass
class _Scope:
    """One run of a graph. Only the main graph's tensors keep their names, as others may repeat."""

    graph: Graph
    values: dict[Tensor, Value]
    is_main: bool = False

    def value(self, tensor: Tensor) -> Value:
        require(not tensor.problem, f"tensor '{tensor.name}' {tensor.problem}")
        if tensor in self.values:
            return self.values[tensor]
        if tensor.is_variable:
            # Every run starts afresh, as LiteRT's do after reset_all_variables().
            zero = tensor.quantisation.zero[0] if tensor.quantisation else 0
            value = self.graph.emit("Expand", constant(zero, tensor.dtype), int64s(tensor.shape))
            value.quantisation = tensor.quantisation
        else:
            require(tensor.data is not None, f"nothing computes tensor '{tensor.name}'")
            name = tensor.name if self.is_main else ""
            value = replace(_declared(tensor), data=tensor.data, name=name)
        self.values[tensor] = value
        return value

    def add(self, operator: Operator) -> None:
        try:
            with np.errstate(all="ignore"):
                self.translate(operator)
        except (Untranslatable, RecursionError, *DECODING_ERRORS) as error:
            cause = error if isinstance(error, Untranslatable) else "its operands are not valid"
            node = f"node {operator.index} '{operator.name}' ({operator.kind})"
            raise Untranslatable(f"{node}: {cause}") from None

    def translate(self, operator: Operator) -> None:
        if operator.kind not in TRANSLATORS:
            causes = (cause for kinds, cause in _CAUSES.items() if operator.kind in kinds)
            raise Untranslatable(next(causes, "this operator is not supported"))
        require(operator.outputs, "it has no outputs")
        self.graph.count_work()
        operands = [self.value(tensor) if tensor else None for tensor in operator.inputs]
        step = Step(self.graph, operator, operands, self.call)
        results = TRANSLATORS[operator.kind](step)
        results = results if isinstance(results, list) else [results]
        require(len(results) == len(operator.outputs), f"it must have {len(results)} outputs")
        for tensor, result in zip(operator.outputs, results, strict=True):
            self.bind(tensor, step.stored_as(result, tensor))

    def call(self, model: Model, arguments: list[Value]) -> list[Value]:
        self.graph.count_work()
        scope = _Scope(self.graph, dict(zip(model.inputs, arguments, strict=True)))
        try:
            for operator in model.operators:
                scope.add(operator)
        except Untranslatable as fault:
            raise Untranslatable(f"in a graph that it calls, {fault}") from None
        return [scope.value(tensor) for tensor in model.outputs]

    def bind(self, tensor: Tensor, value: Value) -> None:
        require(not tensor.problem, f"tensor '{tensor.name}' {tensor.problem}")
        require(tensor not in self.values, f"tensor '{tensor.name}' is written twice")
        require(value.dtype == tensor.dtype, f"it gives {value.dtype}, not {tensor.dtype}")
        if value.name:
            value = self.graph.emit("Identity", value) if value.data is None else replace(value)
        value.name = tensor.name if self.is_main else ""
        value.quantisation = tensor.quantisation
        self.values[tensor] = value

    def skip(self, operator: Operator) -> None:
        """Takes the file's word for the results, so that later operators can still be judged."""
        for tensor in operator.outputs:
            self.values[tensor] = _declared(tensor)
