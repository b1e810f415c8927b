"""Walks a TFLite graph, and gives each operator to its translator."""

from dataclasses import replace

import numpy as np
import onnx

from .. import Refusal
from . import detection, elementwise, indexing, layers, layout, recurrent, reductions, spatial
from .graph import Graph, Value, constant, int64s
from .model import Operator, Tensor, Untranslatable, require
from .reader import DECODING_ERRORS, read
from .step import Step, Translator

TRANSLATORS: dict[str, Translator] = {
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
    ("IF", "WHILE", "CALL", "CALL_ONCE"): "control flow is not supported",
    ("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"): (
        "resource variables are not supported; export the state as inputs and outputs"
    ),
    ("WHERE", "UNIQUE"): "the shape of its result depends on the data",
}


def convert(contents: bytes) -> onnx.ModelProto:
    """Raises one Refusal, with a line for each operator that can't be translated."""
    model = read(contents)
    translation = _Translation(model.inputs)
    faults = []
    for operator in model.operators:
        try:
            with np.errstate(all="ignore"):
                translation.add(operator)
        except (Untranslatable, *DECODING_ERRORS) as error:
            cause = error if isinstance(error, Untranslatable) else "its operands are not valid"
            faults.append(f"node {operator.index} '{operator.name}' ({operator.kind}): {cause}")
            translation.skip(operator)
    if faults:
        raise Refusal(*faults)
    try:
        inputs = [translation.value(tensor) for tensor in model.inputs]
        outputs = [translation.output(tensor) for tensor in model.outputs]
    except Untranslatable as error:
        raise Refusal(str(error)) from None
    return translation.graph.model(inputs, outputs)


def _declared(tensor: Tensor) -> Value:
    return Value(tensor.dtype, tensor.shape, tensor.quantisation, name=tensor.name)


class _Translation:
    def __init__(self, inputs: list[Tensor]) -> None:
        self.graph = Graph()
        self.values = {tensor: _declared(tensor) for tensor in inputs}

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
            value = replace(_declared(tensor), data=tensor.data)
        self.values[tensor] = value
        return value

    def output(self, tensor: Tensor) -> Value:
        value = self.value(tensor)
        return value if value.data is None else self.graph.publish(value)

    def add(self, operator: Operator) -> None:
        if operator.kind not in TRANSLATORS:
            causes = (cause for kinds, cause in _CAUSES.items() if operator.kind in kinds)
            raise Untranslatable(next(causes, "this operator is not supported"))
        require(operator.outputs, "it has no outputs")
        self.graph.origin = operator.name
        operands = [tensor and self.value(tensor) for tensor in operator.inputs]
        step = Step(self.graph, operator, operands)
        results = TRANSLATORS[operator.kind](step)
        results = results if isinstance(results, list) else [results]
        require(len(results) == len(operator.outputs), f"it must have {len(results)} outputs")
        for tensor, result in zip(operator.outputs, results, strict=True):
            self.bind(tensor, step.stored_as(result, tensor))

    def bind(self, tensor: Tensor, value: Value) -> None:
        require(not tensor.problem, f"tensor '{tensor.name}' {tensor.problem}")
        require(tensor not in self.values, f"tensor '{tensor.name}' is written twice")
        require(value.dtype == tensor.dtype, f"it gives {value.dtype}, not {tensor.dtype}")
        if value.name:
            value = self.graph.emit("Identity", value) if value.data is None else replace(value)
        value.name, value.quantisation = tensor.name, tensor.quantisation
        self.values[tensor] = value

    def skip(self, operator: Operator) -> None:
        """Takes the file's word for the results, so that later operators can still be judged."""
        for tensor in operator.outputs:
            self.values[tensor] = _declared(tensor)
