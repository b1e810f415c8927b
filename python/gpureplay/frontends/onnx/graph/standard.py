"""What the ONNX standard says about a node: its types, and its definition as a function."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper, shape_inference

from .. import first_line
from ..limits import check_tensor_size
from ..values import Operand, Unsupported, Variable
from .steps import Call, domain_of

# An OpSchema or None. ONNX's type stubs leave out what it says about functions.
Schema: TypeAlias = Any

# Inference looks at the values of shapes and axes, which are never longer than this.
LONGEST_SHAPE = 64


class Invalid(Unsupported):
    """The node breaks a rule of the standard."""


def schema_of(node: onnx.NodeProto, opset: int) -> Schema:
    domain = domain_of(node)
    return (
        defs.get_schema(node.op_type, opset, domain)
        if defs.has(node.op_type, opset, domain)
        else None
    )


def type_of(value: Operand) -> onnx.TypeProto:
    if value is None:
        return onnx.TypeProto()
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)


def alone(call: Call) -> onnx.NodeProto:
    """The node with names of its own, which no two of its inputs share."""
    node = helper.make_node(
        call.op_type,
        ["" if x is None else f"in{at}" for at, x in enumerate(call.inputs)],
        [name and f"out{at}" for at, name in enumerate(call.node.output)],
        domain=domain_of(call.node),
    )
    node.attribute.extend(call.node.attribute)
    return node


def infer(call: Call) -> list[onnx.TypeProto.Tensor | None]:
    """Checks the node, and gives each output's type where the standard can work it out."""
    schema, node = schema_of(call.node, call.opset), alone(call)
    if not schema:
        return [None] * len(node.output)
    given = {name: value for name, value in zip(node.input, call.inputs) if value is not None}
    known = {
        name: numpy_helper.from_array(value)
        for name, value in given.items()
        if isinstance(value, np.ndarray) and value.size <= LONGEST_SHAPE
    }
    try:
        found = shape_inference.infer_node_outputs(
            schema,
            node,
            {"": onnx.TypeProto(), **{name: type_of(x) for name, x in given.items()}},
            known,
            opset_imports=[helper.make_opsetid(node.domain, call.opset)],
        )
    except (shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise Invalid(f"it is not valid ONNX: {first_line(error)}") from error
    types = [found[name].tensor_type if name in found else None for name in node.output]
    for known_type in filter(None, types):
        check_tensor_size([dim.dim_value for dim in known_type.shape.dim])
    return [item if item and item.elem_type else None for item in types]


def variable_of(known: onnx.TypeProto.Tensor | None) -> Variable | None:
    """If its whole shape is known."""
    if not known or not known.HasField("shape"):
        return None
    if not all(dim.HasField("dim_value") for dim in known.shape.dim):
        return None
    return Variable(
        tuple(dim.dim_value for dim in known.shape.dim),
        helper.tensor_dtype_to_np_dtype(known.elem_type),
    )


def is_function(schema: Schema) -> bool:
    return bool(schema and (schema.has_function or schema.has_context_dependent_function))


def all_nodes(holder: onnx.GraphProto | onnx.FunctionProto) -> Iterator[onnx.NodeProto]:
    """Those of subgraphs too."""
    for node in holder.node:
        yield node
        for item in node.attribute:
            if item.HasField("g"):
                yield from all_nodes(item.g)


def bind_attributes(body: onnx.FunctionProto, given: Mapping[str, onnx.AttributeProto]) -> None:
    for node in all_nodes(body):
        for item in [item for item in node.attribute if item.ref_attr_name]:
            name = item.name
            if item.ref_attr_name in given:
                item.CopyFrom(given[item.ref_attr_name])
                item.name = name
            else:
                node.attribute.remove(item)


def function_body(call: Call, schema: Schema) -> onnx.FunctionProto:
    node = alone(call)
    given = {
        name: item.default_value
        for name, item in schema.attributes.items()
        if item.default_value.type
    } | {item.name: item for item in node.attribute}
    if schema.has_context_dependent_function:
        body = onnx.FunctionProto.FromString(
            schema.get_context_dependent_function(
                node.SerializeToString(), [type_of(x).SerializeToString() for x in call.inputs]
            )
        )
    else:
        body = schema.function_body
    if not body.node:
        raise Unsupported("the standard does not define it for these types and attributes")
    bind_attributes(body, given)
    return body
