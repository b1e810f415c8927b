"""Reads an ONNX file and its external data, and checks what the later steps rely on.

ONNX's own checker will not do: it refuses files that are newer than itself.
"""

import math
import os
from pathlib import Path
from typing import Any, BinaryIO, Iterator

import onnx
from google.protobuf.message import DecodeError
from onnx import numpy_helper

from . import Refusal
from .limits import check_model_size

# ONNX's classes are generated, and Debian has no type stubs for them.
Proto = Any

STANDARD_INPUT = 0
READ_STEP = 1 << 24
STORES = {"raw_data", "float_data", "double_data", "int32_data", "int64_data", "uint64_data"}


def damaged(problem: str) -> Refusal:
    return Refusal(f"{problem}, so the model is damaged; export it again")


def read_stream(stream: BinaryIO) -> bytes:
    check_model_size(os.fstat(stream.fileno()).st_size)
    contents = bytearray()
    while part := stream.read(READ_STEP):
        contents += part
        check_model_size(len(contents))
    return bytes(contents)


def parse(path: str) -> Proto:
    with open(STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as stream:
        proto = onnx.load_model_from_string(read_stream(stream))
    if not proto.graph.node:
        raise DecodeError()
    return proto


def check_names(graph: Proto) -> None:
    """Protocol Buffers gives bytes for a string that is not UTF-8."""
    for value in (*graph.input, *graph.output):
        if isinstance(value.name, bytes):
            raise damaged("the name of an input or output is not UTF-8")


def check_nodes(graph: Proto) -> None:
    made = {value.name for value in (*graph.input, *graph.initializer)}
    for index, node in enumerate(graph.node):
        outputs = set(node.output) - {""}
        fewest = 2 if node.op_type in ("Conv", "ConvTranspose", "Gemm", "MatMul") else 0
        if len(node.input) < fewest or not made.issuperset(filter(None, node.input)):
            raise damaged(f"node {index} ({node.op_type}) lacks an input")
        if not outputs or outputs & made:
            raise damaged(f"node {index} ({node.op_type}) has no output with a name of its own")
        made |= outputs


def stored_tensors(graph: Proto) -> Iterator[tuple[str, Proto]]:
    """Each with the name by which nodes know it."""
    for tensor in graph.initializer:
        yield tensor.name, tensor
    for node in graph.node:
        for item in node.attribute:
            if item.HasField("t") or (node.op_type == "Constant" and item.name == "value"):
                yield node.output[0], item.t


class ExternalData:
    """A tensor's part of a file in the model's folder."""

    def __init__(self, name: str, tensor: Proto, folder: Path) -> None:
        given = {entry.key: entry.value for entry in tensor.external_data}
        location = Path(os.fsdecode(given.get("location", "")))
        self.tensor, self.path = tensor, folder / location
        if location.is_absolute() or ".." in location.parts:
            raise Refusal(f"the data of tensor '{name}' is in '{location}', which is not in the "
                          "model's folder; export the model again")
        size = self.path.stat().st_size
        self.offset = int(given.get("offset") or 0)
        self.length = int(given.get("length") or 0) or size - self.offset
        if not self.path.is_file() or not 0 <= self.offset <= self.offset + self.length <= size:
            raise Refusal(f"{self.path} does not hold the data of tensor '{name}': it is not a "
                          "regular file, or is truncated; copy it again")

    def load(self) -> None:
        with self.path.open("rb") as stream:
            stream.seek(self.offset)
            self.tensor.raw_data = stream.read(self.length)
        self.tensor.data_location = onnx.TensorProto.DEFAULT
        del self.tensor.external_data[:]


def load_external_data(proto: Proto, folder: Path) -> None:
    """Many tensors may name the same bytes, so the sum is checked first."""
    parts = [ExternalData(name, tensor, folder) for name, tensor in stored_tensors(proto.graph)
             if tensor.data_location == onnx.TensorProto.EXTERNAL]
    check_model_size(proto.ByteSize() + sum(part.length for part in parts))
    for part in parts:
        part.load()


def check_values(name: str, tensor: Proto) -> None:
    """OpenCV reads as many elements as the shape has, from the first field that has any."""
    try:
        whole = numpy_helper.to_array(tensor).size == math.prod(tensor.dims)
    except (KeyError, TypeError, ValueError):
        whole = False
    if not whole or sum(len(getattr(tensor, store)) > 0 for store in STORES) > 1:
        raise damaged(f"tensor '{name}' does not hold the values of its type and its shape, "
                      f"{list(tensor.dims)}")


def read(path: str) -> Proto:
    try:
        proto = parse(path)
        check_names(proto.graph)
        check_nodes(proto.graph)
        load_external_data(proto, Path(path).parent)
    except OSError as error:
        other = f" {error.filename}" if error.filename not in (path, None) else ""
        raise Refusal(f"cannot open{other}: {error.strerror}") from error
    except (DecodeError, ValueError) as error:
        raise Refusal("not an ONNX model, or a truncated one; export or copy it again") from error
    for name, tensor in stored_tensors(proto.graph):
        check_values(name, tensor)
    return proto
