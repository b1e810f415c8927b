"""Fixes a model's shapes, and spells out what OpenCV would misread."""

from collections import Counter
from typing import Any

import onnx
from onnx import helper, numpy_helper, shape_inference

from . import Refusal
from .limits import INFERENCE_ROOM, LARGEST_RANK, check_model_size, check_tensor_size, memory_limit
from .options import Shape
from .reader import Proto, read

# ONNX's, where OpenCV has another or none.
DEFAULTS: dict[str, dict[str, float]] = {
    "InstanceNormalization": {"epsilon": 1e-5},
    "LRN": {"alpha": 1e-4},
}


class Network:
    """A model whose inputs have known shapes, with what the checks ask about its graph."""

    def __init__(self, proto: Proto) -> None:
        graph = proto.graph
        self.proto = proto
        self.nodes: list[Proto] = list(graph.node)
        self.inputs = [value.name for value in real_inputs(graph)]
        self.outputs = [value.name for value in graph.output]
        self.producers = {name: node for node in self.nodes for name in node.output}
        self.uses = Counter(self.outputs + [name for node in self.nodes for name in node.input])
        self.shapes = infer_shapes(proto)
        self.variable = set(self.inputs)
        for node in self.nodes:
            if node.op_type != "Shape" and self.variable.intersection(node.input):
                self.variable.update(node.output)

    def constant(self, name: str) -> Any:
        """The value that the file gives a tensor, or None."""
        node = self.producers.get(name)
        tensors = [tensor for tensor in self.proto.graph.initializer if tensor.name == name]
        if node and node.op_type == "Constant":
            tensors += [item.t for item in node.attribute if item.name == "value"]
        return numpy_helper.to_array(tensors[0]) if tensors else None


def attribute(node: Proto, name: str, default: Any = None) -> Any:
    found = [item for item in node.attribute if item.name == name]
    return helper.get_attribute_value(found[0]) if found else default


def real_inputs(graph: Proto) -> list[Proto]:
    """Older files list their weights as inputs too."""
    weights = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in weights]


def dimensions(value: Proto) -> Proto:
    return value.type.tensor_type.shape.dim


def spell(value: Proto) -> str:
    sizes = [str(dim.dim_value if dim.dim_value > 0 else dim.dim_param or "?")
             for dim in dimensions(value)]
    return f"[{', '.join(sizes)}]"


def infer_shapes(proto: Proto) -> dict[str, tuple[int, ...]]:
    """Of the tensors for which ONNX can work it out."""
    try:
        with memory_limit("working out its shapes", INFERENCE_ROOM, proto.ByteSize()):
            graph = shape_inference.infer_shapes(proto, data_prop=True).graph
    except (shape_inference.InferenceError, RuntimeError):
        graph = proto.graph
    shapes = {tensor.name: tuple(tensor.dims) for tensor in graph.initializer}
    for value in (*graph.input, *graph.value_info, *graph.output):
        sizes = tuple(dim.dim_value for dim in dimensions(value))
        if value.type.tensor_type.HasField("shape") and all(size > 0 for size in sizes):
            check_tensor_size(value.name, sizes)
            shapes[value.name] = sizes
    return shapes


def set_sizes(value: Proto, sizes: list[int]) -> None:
    known = dimensions(value)
    if known and (len(known) != len(sizes)
                  or any(0 < dim.dim_value != size for dim, size in zip(known, sizes))):
        raise Refusal(f"input '{value.name}' is {spell(value)}, which {sizes} does not fit; "
                      "--shape can set only the open dimensions")
    del known[:]
    for size in sizes:
        known.add().dim_value = size


def apply_shape(inputs: list[Proto], given: Shape) -> None:
    named = [value for value in inputs
             if value.name == given.name or (not given.name and len(inputs) == 1)]
    opened = [dim for value in inputs for dim in dimensions(value)
              if given.name and dim.dim_param == given.name]
    if named:
        set_sizes(named[0], given.sizes)
    elif opened and len(given.sizes) == 1:
        for dim in opened:
            dim.dim_value = given.sizes[0]
    else:
        listed = ", ".join(f"'{value.name}' {spell(value)}" for value in inputs)
        raise Refusal(f"--shape must name an input, or an open dimension with one size, "
                      f"not '{given.name}'; the inputs are {listed}")


def check_input(value: Proto) -> None:
    sizes = [dim.dim_value for dim in dimensions(value)]
    if not sizes or min(sizes) <= 0:
        example = ",".join(str(max(size, 1)) for size in sizes) or "SIZES"
        raise Refusal(f"input '{value.name}' is {spell(value)}, but a recording needs every size; "
                      f"give them, as in --shape {value.name}={example}")
    if len(sizes) > LARGEST_RANK:
        raise Refusal(f"input '{value.name}' is {spell(value)}; it may have up to {LARGEST_RANK} "
                      "dimensions")


def fix_shapes(graph: Proto, shapes: list[Shape]) -> None:
    inputs = real_inputs(graph)
    if not inputs or not graph.output:
        raise Refusal("the model needs an input and an output")
    for value in (*inputs, *graph.output):
        if value.type.tensor_type.elem_type != onnx.TensorProto.FLOAT:
            raise Refusal(f"'{value.name}' is not a float32 tensor, and OpenCV's OpenCL target "
                          "takes no other kind; export the model in float32")
    for given in shapes:
        apply_shape(inputs, given)
    for value in inputs:
        check_input(value)
    if shapes:
        del graph.value_info[:]
        for value in graph.output:
            value.type.tensor_type.ClearField("shape")


def set_default(node: Proto, name: str, value: float) -> None:
    if attribute(node, name) is None:
        node.attribute.append(helper.make_attribute(name, value))


def transpose_weights(network: Network, gemm: Proto) -> None:
    """OpenCV 4.6 gets the sizes of a Gemm right only with transB."""
    weights = network.constant(gemm.input[1])
    if weights is None or attribute(gemm, "transB"):
        return
    check_model_size(network.proto.ByteSize() + weights.nbytes)
    gemm.input[1] += f"/transposed for {gemm.output[0]}"
    network.proto.graph.initializer.append(numpy_helper.from_array(weights.T, gemm.input[1]))
    kept = [item for item in gemm.attribute if item.name != "transB"]
    del gemm.attribute[:]
    gemm.attribute.extend([*kept, helper.make_attribute("transB", 1)])


def spell_out(network: Network) -> None:
    """OpenCV 4.6 has other defaults than ONNX, wants shapes on outputs and bounds as attributes."""
    opset = max((item.version for item in network.proto.opset_import
                 if item.domain in ("", "ai.onnx")), default=1)
    del network.proto.graph.value_info[:]
    for value in network.proto.graph.output:
        value.type.tensor_type.shape.SetInParent()
    for node in network.nodes:
        for key, default in DEFAULTS.get(node.op_type, {}).items():
            set_default(node, key, default)
        if node.op_type == "Gemm":
            transpose_weights(network, node)
        elif node.op_type in ("Softmax", "LogSoftmax") and opset >= 13:
            set_default(node, "axis", -1)
        elif node.op_type == "Clip":
            bounds = {key: network.constant(name)
                      for key, name in zip(("min", "max"), node.input[1:]) if name}
            if all(bound is not None and bound.size == 1 for bound in bounds.values()):
                del node.input[1:]
                for key, bound in bounds.items():
                    set_default(node, key, float(bound))


def load(path: str, shapes: list[Shape]) -> Network:
    proto = read(path)
    fix_shapes(proto.graph, shapes)
    try:
        network = Network(proto)
        spell_out(network)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise Refusal(f"the model is damaged ({error}); export it again") from error
    return network
