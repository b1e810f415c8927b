"""Turns a product between DequantizeLinear and QuantizeLinear nodes back into integer arithmetic.

In floats, a few results would round the other way than on a CPU, and later layers spread that.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..operators.registry import MICROSOFT
from ..values import Array, Operand, Variable
from .steps import Call

if TYPE_CHECKING:
    from .tracer import Tracer


@dataclass
class Quantized:
    values: Variable | Array
    scale: Array
    zero: Array

    def operands(self) -> list[Operand]:
        return [self.values, self.scale, self.zero]


def parameters(call: Call, values: Variable | Array, axis: int | None) -> Quantized | None:
    """Of a node that has constant ones for the whole tensor, or for each position on this axis."""
    _, scale, zero = [*call.inputs, None][:3]
    attributes = call.attributes()
    if (
        not isinstance(scale, np.ndarray)
        or isinstance(zero, Variable)
        or attributes.get("block_size")
    ):
        return None
    zero = np.zeros(scale.shape, values.dtype) if zero is None else zero
    if scale.size == 1:
        return Quantized(values, scale.astype(np.float32).reshape(()), zero.reshape(()))
    fits = axis is not None and (attributes.get("axis", 1) - axis) % values.ndim == 0
    return Quantized(values, scale.astype(np.float32), zero) if fits else None


def before_dequantizing(tracer: "Tracer", value: Operand, axis: int | None) -> Quantized | None:
    call = tracer.builder.producer(value, "DequantizeLinear")
    values = call.inputs[0] if call else None
    return parameters(call, values, axis) if call and values is not None else None


def whole_bias(tracer: "Tracer", bias: Operand, unit: Array) -> Operand:
    """In units of the integer sums, or None."""
    stored = before_dequantizing(tracer, bias, 0)
    if (
        stored
        and stored.values.dtype == np.int32
        and not stored.zero.any()
        and np.allclose(stored.scale, unit, rtol=1e-5, atol=0)
    ):
        return stored.values
    if isinstance(bias, np.ndarray) and bias.ndim == 1 and (np.abs(bias) < unit * 2**30).all():
        return np.asarray(np.rint(bias / unit), np.int32)
    return None


def integer_product(tracer: "Tracer", product: Call, result: Quantized) -> Operand:
    attributes = product.attributes()
    channel_axis = 0 if product.op_type == "Conv" or attributes.get("transB") else -1
    x = before_dequantizing(tracer, product.inputs[0], None)
    weights = before_dequantizing(tracer, product.inputs[1], channel_axis)
    if (
        not x
        or not weights
        or not all(item.zero.dtype.name in ("int8", "uint8") for item in (x, weights, result))
    ):
        return None
    if weights.values.ndim == 1:
        return None
    operands, scaling = [*x.operands(), *weights.operands()], result.operands()[1:]
    if product.op_type == "MatMul":
        return tracer.apply("QLinearMatMul", *operands, *scaling)
    bias = [*product.inputs, None][2]
    if bias is not None and (bias := whole_bias(tracer, bias, x.scale * weights.scale)) is None:
        return None
    if product.op_type == "Conv":
        return tracer.apply("QLinearConv", *operands, *scaling, bias, **attributes)
    if attributes.pop("beta", 1) != 1 or attributes.pop("alpha", 1) != 1:
        return None
    return tracer.apply("QGemm", *operands, bias, *scaling, domain=MICROSOFT, **attributes)


def limits_of(activation: Call) -> list[Operand]:
    return [np.zeros((), np.float32)] if activation.op_type == "Relu" else activation.inputs[1:]


def fuse(tracer: "Tracer", quantize: Call) -> Operand:
    """The result of a QuantizeLinear node, or None if the pattern is not there."""
    value, _, zero = [*quantize.inputs, None][:3]
    activation = tracer.builder.producer(value, "Clip", "Relu")
    product = tracer.builder.producer(
        activation.inputs[0] if activation else value, "Conv", "Gemm", "MatMul"
    )
    if not product or not isinstance(value, Variable) or zero is None:
        return None
    if activation and (activation.node.attribute or len(activation.variable_inputs()) > 1):
        return None
    result = parameters(quantize, value, None)
    fused = integer_product(tracer, product, result) if result else None
    if not result or fused is None or not activation:
        return fused
    bounds = [
        None
        if limit is None
        else tracer.apply("QuantizeLinear", limit.astype(np.float32), *result.operands()[1:])
        for limit in limits_of(activation)
        if not isinstance(limit, Variable)
    ]
    return tracer.apply("Clip", fused, *bounds)
