"""Reads the graphs of a TFLite file, trusting none of its offsets, lengths or indices."""

import math
import struct
from typing import Any

import numpy as np

from .. import Refusal
from .model import MAX_ELEMENTS, Array, Model, Operator, Quantisation, Shape, Tensor
from .schema import generated, name_of
from .sparse import densify

# The flatbuffers package checks nothing, so a bad offset surfaces as any of these.
DECODING_ERRORS = (
    struct.error,
    ArithmeticError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
)

_SCHEMA_VERSION = 3
_MAX_RANK = 8
_MAX_NESTING = 16
_PLAIN_TYPES = {
    *("FLOAT16", "FLOAT32", "FLOAT64", "BOOL", "INT8", "INT16", "INT32", "INT64"),
    *("UINT8", "UINT16", "UINT32", "UINT64"),
}
# LiteRT ignores a scale on any other type; that of a bias follows from its input and weights.
_QUANTISED_TYPES = {"INT4", "INT8", "UINT8", "INT16"}


class _Damage(Exception):
    """What is wrong with the file."""


def is_tflite(contents: bytes) -> bool:
    return contents[4:8] == b"TFL3"


def read(contents: bytes) -> Model:
    if not is_tflite(contents):
        raise Refusal("this is not a TFLite file")
    try:
        return _File(contents).subgraph(0)
    except _Damage as damage:
        raise Refusal(f"the TFLite file is damaged: {damage}") from None
    except DECODING_ERRORS:
        raise Refusal("the TFLite file is damaged or truncated") from None


def _pick(table: Any, field: str, index: int) -> Any:
    if not 0 <= index < getattr(table, f"{field}Length")():
        raise _Damage(f"it has no entry {index} in its {field}")
    return getattr(table, field)(index)


def _unpack_int4(packed: Array, count: int) -> Array:
    signed = packed.view(np.int8)
    return np.stack([(signed << 4) >> 4, signed >> 4], axis=1).ravel()[:count]


def _subgraph_indices(kind: str, table: Any, options: Any) -> list[int]:
    if kind == "WHILE":
        return [options.condSubgraphIndex, options.bodySubgraphIndex]
    if kind == "IF":
        return [options.thenSubgraphIndex, options.elseSubgraphIndex]
    if kind == "STABLEHLO_COMPOSITE":
        composite, place = generated.StableHLOCompositeOptions(), table.BuiltinOptions2()
        composite.Init(place.Bytes, place.Pos)
        return [composite.DecompositionSubgraphIndex()]
    return []


class _File:
    def __init__(self, contents: bytes) -> None:
        self.contents = contents
        self.root = generated.Model.GetRootAs(contents, 0)
        if self.root.Version() != _SCHEMA_VERSION:
            raise _Damage(f"its schema version is {self.root.Version()}, not {_SCHEMA_VERSION}")
        self.subgraphs: dict[int, Model] = {}
        self.nesting = 0
        # Tables may overlap, so a small file could otherwise name its own bytes without end.
        self.budget = 16 * len(contents)

    def subgraph(self, index: int) -> Model:
        if index not in self.subgraphs:
            self.nesting += 1
            if self.nesting > _MAX_NESTING:
                raise _Damage("its graphs call each other without end")
            self.subgraphs[index] = _Reader(self, index).model()
            self.nesting -= 1
        return self.subgraphs[index]

    def spend(self, count: int) -> None:
        self.budget -= count
        if self.budget < 0:
            raise _Damage("its tables overlap")


class _Reader:
    """Reads one graph."""

    def __init__(self, file: _File, index: int) -> None:
        self.file, self.index = file, index
        self.graph = _pick(file.root, "Subgraphs", index)
        self.tensors: dict[int, Tensor] = {}
        self.names: set[str] = set()

    def model(self) -> Model:
        # The ports are read first, so that they keep their names if other tensors share them.
        inputs = [self.tensor(index) for index in self.integers(self.graph, "Inputs")]
        outputs = [self.tensor(index) for index in self.integers(self.graph, "Outputs")]
        if not outputs:
            raise _Damage("its graph has no outputs")
        operators = [self.operator(index) for index in range(self.graph.OperatorsLength())]
        return Model(self.index, inputs, outputs, operators)

    def vector(self, table: Any, field: str) -> Array:
        if getattr(table, f"{field}Length")() == 0:
            return np.zeros(0, np.uint8)
        return np.asarray(getattr(table, f"{field}AsNumpy")())

    def integers(self, table: Any, field: str) -> list[int]:
        vector = self.vector(table, field)
        self.file.spend(vector.nbytes)
        return [int(number) for number in vector]

    def text(self, encoded: bytes | None) -> str:
        self.file.spend(len(encoded or b""))
        return (encoded or b"").decode(errors="replace")

    def operator(self, index: int) -> Operator:
        table = self.graph.Operators(index)
        code = _pick(self.file.root, "OperatorCodes", table.OpcodeIndex())
        kind = name_of("BuiltinOperator", max(code.BuiltinCode(), code.DeprecatedBuiltinCode()))
        if kind == "CUSTOM":
            kind = self.text(code.CustomCode())
        custom_options = self.vector(table, "CustomOptions")
        self.file.spend(custom_options.nbytes)
        options = generated.BuiltinOptionsCreator(
            table.BuiltinOptionsType(), table.BuiltinOptions()
        )
        return Operator(
            index,
            kind,
            [None if i == -1 else self.tensor(i) for i in self.integers(table, "Inputs")],
            [self.tensor(i) for i in self.integers(table, "Outputs")],
            options,
            custom_options.tobytes(),
            [self.file.subgraph(i) for i in _subgraph_indices(kind, table, options)],
        )

    def tensor(self, index: int) -> Tensor:
        if index not in self.tensors:
            self.tensors[index] = self.new_tensor(index, _pick(self.graph, "Tensors", index))
        return self.tensors[index]

    def new_tensor(self, index: int, table: Any) -> Tensor:
        name = self.text(table.Name()) or f"tensor_{index}"
        while name in self.names:
            name += f"_{index}"
        self.names.add(name)
        shape = tuple(self.integers(table, "Shape"))
        if len(shape) > _MAX_RANK or min(shape, default=0) < 0 or math.prod(shape) > MAX_ELEMENTS:
            raise _Damage(f"tensor {index} has an impossible shape")

        tensor = Tensor(index, name, shape, np.dtype(np.int8), is_variable=table.IsVariable())
        kind = name_of("TensorType", table.Type())
        stored = self.buffer(table.Buffer())
        if kind in _PLAIN_TYPES:
            tensor.dtype = np.dtype(kind.lower())
        elif kind != "INT4" or not stored.size:
            tensor.problem = f"has the unsupported type {kind}"
            return tensor
        if table.ExternalBuffer():
            tensor.problem = "is stored in another file"
        if kind in _QUANTISED_TYPES and (parameters := table.Quantization()):
            if parameters.DetailsType():
                tensor.problem = "has blockwise or custom quantisation"
            else:
                tensor.quantisation = self.quantisation(tensor, parameters)
        if stored.size and not tensor.is_variable:
            tensor.data = self.data(tensor, kind, stored, table.Sparsity())
        elif 0 in shape:
            tensor.data = np.zeros(shape, tensor.dtype)
        return tensor

    def buffer(self, index: int) -> Array:
        if index == 0:
            return np.zeros(0, np.uint8)
        table = _pick(self.file.root, "Buffers", index)
        # A converter may put the weights after the flatbuffer; an offset of 1 is a placeholder.
        if table.Offset() > 1:
            return np.frombuffer(self.file.contents, np.uint8, table.Size(), table.Offset())
        return self.vector(table, "Data")

    def data(self, tensor: Tensor, kind: str, stored: Array, sparsity: Any) -> Array:
        count = math.prod(tensor.shape)
        if sparsity:
            return densify(stored.view(tensor.dtype), tensor.shape, sparsity)
        if stored.size != ((count + 1) // 2 if kind == "INT4" else count * tensor.dtype.itemsize):
            raise _Damage(f"the data of tensor {tensor.index} does not match its shape")
        values = _unpack_int4(stored, count) if kind == "INT4" else stored.view(tensor.dtype)
        return values.reshape(tensor.shape)

    def quantisation(self, tensor: Tensor, parameters: Any) -> Quantisation | None:
        scale = self.vector(parameters, "Scale")
        if not scale.any():
            return None
        zero = self.vector(parameters, "ZeroPoint")
        # Early converters gave a vector the axis of the weights that it belongs to.
        axis = parameters.QuantizedDimension() if scale.size > 1 and len(tensor.shape) > 1 else 0
        limits = np.iinfo(tensor.dtype)
        if not (
            _fits_axis(scale.size, tensor.shape, axis)
            and zero.size in (1, scale.size)
            and np.all(np.isfinite(scale) & (scale >= 0))
            and np.all((limits.min <= zero) & (zero <= limits.max))
        ):
            raise _Damage(f"tensor {tensor.index} has impossible quantisation")
        return Quantisation(scale, np.broadcast_to(zero, scale.shape).astype(np.int32), axis)


def _fits_axis(count: int, shape: Shape, axis: int) -> bool:
    return count == 1 or (0 <= axis < len(shape) and shape[axis] == count)
