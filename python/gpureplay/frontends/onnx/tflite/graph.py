"""Builds an ONNX graph in which every value has a known type and shape.

A file's own shapes can't serve: converters store 1 for each dimension that depends on an open one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

from .model import MAX_ELEMENTS, Array, Quantisation, Shape, Untranslatable, require

OPSET = 21
_IR_VERSION = 10
# Constants up to this size may be shapes, axes or indices, so their values are worked out.
_MAX_FOLDED_ELEMENTS = 4096
_MAX_WORK = 200_000


@dataclass(eq=False)
class Value:
    dtype: np.dtype[Any]
    shape: Shape
    quantisation: Quantisation | None = None
    data: Array | None = None
    # A value that is no TFLite tensor gets its name when the model is written.
    name: str = ""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    def axis(self, number: int) -> int:
        require(-self.rank <= number < self.rank, f"axis {number} is out of range")
        return number % self.rank

    def onnx_type(self) -> onnx.TypeProto:
        return helper.make_tensor_type_proto(element_type(self.dtype), self.shape)


# Stands for an optional input that is left out. Its name stays empty.
ABSENT = Value(np.dtype(np.float32), (0,))


def element_type(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def constant(data: ArrayLike, dtype: DTypeLike | None = None) -> Value:
    array = np.asarray(data, dtype)
    return Value(array.dtype, array.shape, data=array)


def int64s(numbers: ArrayLike) -> Value:
    return constant(numbers, np.int64)


@dataclass
class _Node:
    origin: str
    kind: str
    inputs: Sequence[Value]
    attributes: dict[str, Any]
    outputs: list[Value] = field(default_factory=list)

    def values(self) -> list[Value]:
        return [value for value in (*self.inputs, *self.outputs) if value is not ABSENT]

    def proto(self, inputs: Sequence[str], outputs: Sequence[str]) -> onnx.NodeProto:
        return helper.make_node(self.kind, inputs, outputs, **self.attributes)


class Graph:
    def __init__(self) -> None:
        self._nodes: list[_Node] = []
        # The name of the TFLite operator that is being translated.
        self.origin = ""
        self._work = 0

    def count_work(self) -> None:
        """Bounds the operators and nodes together, which nested loops would multiply."""
        self._work += 1
        require(self._work <= _MAX_WORK, f"the unrolled graph has more than {_MAX_WORK} nodes")

    def emit(self, kind: str, *inputs: Value, **attributes: Any) -> Value:
        return self.emit_several(kind, 1, *inputs, **attributes)[0]

    def emit_several(self, kind: str, count: int, *inputs: Value, **attributes: Any) -> list[Value]:
        self.count_work()
        node = _Node(self.origin, kind, inputs, attributes)
        names = ["" if value is ABSENT else f"in{i}" for i, value in enumerate(inputs)]
        proto = node.proto(names, [f"out{i}" for i in range(count)])
        known = {
            name: value.data
            for name, value in zip(names, inputs, strict=True)
            if value.data is not None and value.size <= _MAX_FOLDED_ELEMENTS
        }
        node.outputs = _infer(proto, inputs, known)
        if len(known) == len(inputs) and _may_give_shapes(node):
            for value, data in zip(node.outputs, _evaluate(proto, known), strict=True):
                value.data = np.asarray(data, value.dtype).reshape(value.shape)
        else:
            self._nodes.append(node)
        return node.outputs

    def publish(self, known: Value) -> Value:
        """Moves a constant's name to a node's output, since a graph's outputs are computed."""
        output = Value(known.dtype, known.shape, name=known.name)
        known.name = ""
        self._nodes.append(_Node(output.name, "Identity", [known], {}, [output]))
        return output

    def model(self, inputs: list[Value], outputs: list[Value]) -> onnx.ModelProto:
        used = [value for node in self._nodes for value in node.values()]
        values = list(dict.fromkeys([*inputs, *outputs, *used]))
        value_names = _Names({value.name for value in values})
        node_names = _Names(set())
        nodes = []
        for node in self._nodes:
            for value in node.values():
                value.name = value.name or value_names.fresh(f"{node.origin}#value")
            nodes.append(node.proto([v.name for v in node.inputs], [v.name for v in node.outputs]))
            nodes[-1].name = node_names.fresh(node.origin)

        ports = {*inputs, *outputs}
        graph = helper.make_graph(
            nodes,
            "tflite",
            _describe(inputs),
            _describe(outputs),
            [numpy_helper.from_array(v.data, v.name) for v in values if v.data is not None],
            value_info=_describe([v for v in values if v.data is None and v not in ports]),
        )
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


class _Names:
    """ONNX Runtime wants the names of nodes, as of values, to be unique."""

    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.counts: dict[str, int] = {}

    def fresh(self, stem: str) -> str:
        name = stem
        while name in self.taken:
            self.counts[stem] = self.counts.get(stem, 0) + 1
            name = f"{stem}#{self.counts[stem]}"
        self.taken.add(name)
        return name


def _describe(values: list[Value]) -> list[onnx.ValueInfoProto]:
    return [helper.make_value_info(value.name, value.onnx_type()) for value in values]


def _may_give_shapes(node: _Node) -> bool:
    """Quantised weights stay behind their DequantizeLinear, for the compiler to fuse."""
    small = all(value.size <= _MAX_FOLDED_ELEMENTS for value in node.outputs)
    return small and node.kind != "DequantizeLinear"


def _infer(node: onnx.NodeProto, inputs: Sequence[Value], known: dict[str, Array]) -> list[Value]:
    try:
        types = onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(node.op_type, OPSET),
            node,
            {name: value.onnx_type() for name, value in zip(node.input, inputs, strict=True)},
            {name: numpy_helper.from_array(data, name) for name, data in known.items()},
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        operands = ", ".join(f"{value.dtype}{list(value.shape)}" for value in inputs)
        raise Untranslatable(f"ONNX's {node.op_type} can't take {operands}") from None
    outputs = []
    for name in node.output:
        tensor = types[name].tensor_type
        shape = tuple(d.dim_value if d.HasField("dim_value") else -1 for d in tensor.shape.dim)
        require(tensor.HasField("shape") and min(shape, default=0) >= 0, "its result has no shape")
        require(math.prod(shape) <= MAX_ELEMENTS, "its result is too large")
        outputs.append(Value(helper.tensor_dtype_to_np_dtype(tensor.elem_type), shape))
    return outputs


def _evaluate(node: onnx.NodeProto, inputs: dict[str, Array]) -> list[Array]:
    # Importing the evaluator takes half a second, and few models need it.
    from onnx.reference import ReferenceEvaluator

    results = ReferenceEvaluator(node, opsets={"": OPSET}).run(None, inputs)
    return [np.asarray(result) for result in results]
