"""A model from either kind of file, as an ONNX graph whose inputs have fixed shapes."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from . import Refusal, tflite
from .compiler.tensors import computed_as
from .graph.standard import all_nodes
from .limits import check_tensor_size, memory_limit
from .options import Shape
from .reader import parse_onnx, read_file
from .values import Unsupported, Variable


@dataclass
class Model:
    proto: onnx.ModelProto
    inputs: dict[str, Variable]
    outputs: list[str]
    size: int
    data_files: set[Path]
    # The original file, if it was converted.
    tflite: bytes | None = None


def dimensions(value: onnx.ValueInfoProto) -> Any:
    return value.type.tensor_type.shape.dim


def is_open(dim: onnx.TensorShapeProto.Dimension) -> bool:
    return not dim.HasField("dim_value") or dim.dim_value < 0


def spell(value: onnx.ValueInfoProto) -> str:
    sizes = [
        str(dim.dim_param or "?" if is_open(dim) else dim.dim_value) for dim in dimensions(value)
    ]
    return f"[{', '.join(sizes)}]"


def set_sizes(value: onnx.ValueInfoProto, sizes: list[int]) -> None:
    known = dimensions(value)
    if known and (
        len(known) != len(sizes)
        or any(0 < dim.dim_value != size for dim, size in zip(known, sizes))
    ):
        raise Refusal(
            f"input '{value.name}' is {spell(value)}, which {sizes} does not fit; "
            "--shape can set only the open dimensions"
        )
    del known[:]
    for size in sizes:
        known.add().dim_value = size


def apply_shape(inputs: list[onnx.ValueInfoProto], given: Shape) -> dict[str, int]:
    """Gives the sizes of the named dimensions that it fixes."""
    named = [
        value
        for value in inputs
        if value.name == given.name or (not given.name and len(inputs) == 1)
    ]
    opened = [
        dim
        for value in inputs
        for dim in dimensions(value)
        if given.name and dim.dim_param == given.name
    ]
    if named:
        # Other inputs share the dimensions that have names.
        shared = {dim.dim_param: size for dim, size in zip(dimensions(named[0]), given.sizes)}
        set_sizes(named[0], given.sizes)
        return shared
    if opened and len(given.sizes) == 1:
        return {given.name: given.sizes[0]}
    listed = ", ".join(f"'{value.name}' {spell(value)}" for value in inputs)
    raise Refusal(
        f"--shape must name an input, or an open dimension with one size, "
        f"not '{given.name}'; the inputs are {listed}"
    )


def fix_shapes(inputs: list[onnx.ValueInfoProto], shapes: list[Shape]) -> None:
    """An input's own --shape comes before the size of a named dimension."""
    names = {dim.dim_param for value in inputs for dim in dimensions(value)} - {""}
    sizes: dict[str, int] = {}
    for given in sorted(shapes, key=lambda shape: shape.name not in names):
        sizes = apply_shape(inputs, given) | sizes
    for dim in (dim for value in inputs for dim in dimensions(value)):
        if dim.dim_param in names and dim.dim_param in sizes:
            dim.dim_value = sizes[dim.dim_param]
    if lines := [complaint for value in inputs if (complaint := open_shape(value))]:
        raise Refusal(*lines)


def open_shape(value: onnx.ValueInfoProto) -> str | None:
    is_known = value.type.tensor_type.HasField("shape") and not any(map(is_open, dimensions(value)))
    if is_known or not value.type.HasField("tensor_type"):
        return None
    example = ",".join(str(max(dim.dim_value, 1)) for dim in dimensions(value)) or "SIZES"
    return (
        f"input '{value.name}' is {spell(value)}, but a recording needs every size; "
        f"give them, as in --shape {value.name}={example}"
    )


def describe_input(value: onnx.ValueInfoProto) -> Variable:
    known = value.type.tensor_type
    if (
        not value.type.HasField("tensor_type")
        or known.elem_type not in helper.get_all_tensor_dtypes()
    ):
        raise Refusal(f"input '{value.name}' is not a tensor, and a port must be one")
    sizes = tuple(dim.dim_value for dim in dimensions(value))
    variable = Variable(sizes, helper.tensor_dtype_to_np_dtype(known.elem_type))
    try:
        check_tensor_size(sizes)
        computed_as(variable.dtype)
    except Unsupported as error:
        raise Refusal(f"input '{value.name}': {error}") from error
    return variable


def forget_shapes(graph: onnx.GraphProto) -> None:
    """Those that a file notes are often stale, and ONNX Runtime would hold them against it."""
    subgraphs = [
        item.g for node in all_nodes(graph) for item in node.attribute if item.HasField("g")
    ]
    for part in (graph, *subgraphs):
        del part.value_info[:]
    for value in graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")


def with_shapes(model: Model, shapes: list[Shape]) -> Model:
    graph = model.proto.graph
    # Older files list their weights as inputs too.
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in weights]
    fix_shapes(inputs, shapes)
    return replace(model, inputs={value.name: describe_input(value) for value in inputs})


def read(path: str) -> Model:
    """As the file has it, and so with no inputs yet."""
    contents = read_file(path)
    is_tflite = tflite.is_tflite(contents)
    with memory_limit("reading it", len(contents)):
        if is_tflite:
            proto, data_files = tflite.convert(contents), set[Path]()
        else:
            proto, data_files = parse_onnx(contents, Path(path).parent)
    if not proto.graph.output:
        raise Refusal("the model has no output")
    outputs = list(dict.fromkeys(value.name for value in proto.graph.output))
    return Model(proto, {}, outputs, proto.ByteSize(), data_files, contents if is_tflite else None)


def load(path: str, shape_sets: Sequence[list[Shape]]) -> list[Model]:
    """Gives a model for each set of shapes."""
    model = read(path)
    forget_shapes(model.proto.graph)
    with memory_limit("reading it", model.size):
        copies = [replace(model, proto=copy.deepcopy(model.proto)) for _ in shape_sets[1:]]
    return list(map(with_shapes, [model, *copies], shape_sets))
