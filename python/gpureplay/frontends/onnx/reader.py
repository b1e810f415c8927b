"""Reads a model's file and its external data, and checks what the later steps rely on.

ONNX's own checker will not do: it refuses files that ONNX Runtime runs, and hides which node it is.
"""

import math
import os
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError
from onnx import inliner, numpy_helper

from . import Refusal, first_line
from .files import STANDARD_INPUT
from .graph.standard import all_nodes
from .graph.steps import domain_of
from .limits import LARGEST_TENSOR, check_model_size

READ_STEP = 1 << 24
STORES = {"raw_data", "float_data", "double_data", "int32_data", "int64_data", "uint64_data"}


def damaged(problem: str) -> Refusal:
    return Refusal(f"{problem}, so the model is damaged; export it again")


def read_file(path: str) -> bytes:
    try:
        with open(STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as stream:
            check_model_size(os.fstat(stream.fileno()).st_size)
            contents = bytearray()
            while part := stream.read(READ_STEP):
                contents += part
                check_model_size(len(contents))
    except OSError as error:
        raise Refusal(f"cannot open: {error.strerror}") from error
    return bytes(contents)


def given_names(graph: onnx.GraphProto) -> list[str]:
    """Of the tensors that no node makes."""
    stored = (*graph.initializer, *(sparse.values for sparse in graph.sparse_initializer))
    return [value.name for value in graph.input] + [tensor.name for tensor in stored]


def check_names(graph: onnx.GraphProto) -> None:
    """Protocol Buffers gives bytes for a string that is not UTF-8."""
    names: list[object] = [*given_names(graph), *(value.name for value in graph.output)]
    for node in all_nodes(graph):
        names += [node.name, node.op_type, node.domain, *node.input, *node.output]
    if any(isinstance(name, bytes) for name in names):
        raise damaged("the name of a node or a tensor is not UTF-8")


def sort_nodes(graph: onnx.GraphProto) -> None:
    """Some converters write a node before those that it reads, and ONNX Runtime lets them."""
    given = {"", *given_names(graph)}
    makers: dict[str, int] = {}
    for index, node in enumerate(graph.node):
        outputs = set(node.output) - {""}
        if not outputs or outputs & given or outputs & makers.keys():
            raise damaged(f"node {index} ({node.op_type}) has no output with a name of its own")
        makers.update(dict.fromkeys(outputs, index))
    needs: dict[int, list[int]] = {}
    for index, node in enumerate(graph.node):
        if not all(name in given or name in makers for name in node.input):
            raise damaged(f"node {index} ({node.op_type}) lacks an input")
        inner = [x for item in node.attribute for x in all_nodes(item.g)]
        needs[index] = [makers[name] for x in (node, *inner) for name in x.input if name in makers]
    for value in graph.output:
        if not value.name or (value.name not in given and value.name not in makers):
            raise damaged(f"no node gives the output '{value.name}'")
    if any(maker >= index for index, found in needs.items() for maker in found):
        try:
            ordered = [graph.node[index] for index in TopologicalSorter(needs).static_order()]
        except CycleError as error:
            raise damaged(f"node {error.args[1][0]} depends on its own result") from error
        graph.CopyFrom(
            onnx.GraphProto(
                node=ordered,
                name=graph.name,
                input=graph.input,
                output=graph.output,
                initializer=graph.initializer,
                sparse_initializer=graph.sparse_initializer,
            )
        )


def check_opset(proto: onnx.ModelProto) -> None:
    latest = onnx.defs.onnx_opset_version()
    for item in proto.opset_import:
        if not domain_of(item) and item.version > latest:
            raise Refusal(
                f"it is of opset {item.version}, and the latest known is {latest}; "
                "export it with an earlier one"
            )
    if not proto.opset_import:
        raise damaged("it names no opset")


def stored_tensors(graph: onnx.GraphProto) -> Iterator[tuple[str, onnx.TensorProto]]:
    """Each with the name by which nodes know it."""
    yield from ((tensor.name, tensor) for tensor in graph.initializer)
    for node in graph.node:
        for item in node.attribute:
            yield from stored_tensors(item.g)
            if item.HasField("t") or (node.op_type == "Constant" and item.name == "value"):
                yield next(iter(node.output), ""), item.t


class ExternalData:
    """A tensor's part of a file in the model's folder."""

    def __init__(self, name: str, tensor: onnx.TensorProto, folder: Path) -> None:
        given = {entry.key: entry.value for entry in tensor.external_data}
        location = Path(os.fsdecode(given.get("location", "")))
        self.tensor, self.path = tensor, folder / location
        if location.is_absolute() or ".." in location.parts:
            raise Refusal(
                f"the data of tensor '{name}' is in '{location}', which is not in the "
                "model's folder; export the model again"
            )
        size = self.path.stat().st_size
        self.offset = int(given.get("offset") or 0)
        self.length = int(given.get("length") or 0) or size - self.offset
        if not self.path.is_file() or not 0 <= self.offset <= self.offset + self.length <= size:
            raise Refusal(
                f"{self.path} does not hold the data of tensor '{name}': it is not a "
                "regular file, or is truncated; copy it again"
            )

    def load(self) -> None:
        with self.path.open("rb") as stream:
            stream.seek(self.offset)
            self.tensor.raw_data = stream.read(self.length)
        self.tensor.data_location = onnx.TensorProto.DEFAULT
        del self.tensor.external_data[:]


def load_external_data(proto: onnx.ModelProto, folder: Path) -> set[Path]:
    """Gives the files. Many tensors may name the same bytes, so the sum is checked first."""
    parts = [
        ExternalData(name, tensor, folder)
        for name, tensor in stored_tensors(proto.graph)
        if tensor.data_location == onnx.TensorProto.EXTERNAL
    ]
    check_model_size(proto.ByteSize() + sum(part.length for part in parts))
    for part in parts:
        part.load()
    return {part.path for part in parts}


def check_values(name: str, tensor: onnx.TensorProto) -> None:
    count = math.prod(tensor.dims)
    try:
        whole = 0 <= count < LARGEST_TENSOR and numpy_helper.to_array(tensor).size == count
    except (KeyError, TypeError, ValueError):
        whole = False
    if not whole or sum(len(getattr(tensor, store)) > 0 for store in STORES) > 1:
        raise damaged(
            f"tensor '{name}' does not hold the values of its type and its shape, "
            f"{list(tensor.dims)}"
        )


def inline_functions(proto: onnx.ModelProto) -> onnx.ModelProto:
    try:
        return inliner.inline_local_functions(proto) if proto.functions else proto
    except (RuntimeError, onnx.checker.ValidationError) as error:
        raise damaged(f"its functions can't be expanded ({first_line(error)})") from error


def parse_onnx(contents: bytes, folder: Path) -> tuple[onnx.ModelProto, set[Path]]:
    """Also gives the files of its external data."""
    try:
        proto = onnx.load_model_from_string(contents)
        if not proto.graph.node:
            raise DecodeError
        check_names(proto.graph)
        check_opset(proto)
        files = load_external_data(proto, folder)
    except OSError as error:
        raise Refusal(f"cannot open {error.filename}: {error.strerror}") from error
    except (DecodeError, ValueError) as error:
        raise Refusal(
            "not an ONNX or TFLite model, or a truncated one; export or copy it again"
        ) from error
    proto = inline_functions(proto)
    sort_nodes(proto.graph)
    for name, tensor in stored_tensors(proto.graph):
        check_values(name, tensor)
    return proto, files
