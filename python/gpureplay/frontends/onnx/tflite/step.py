"""One operator under translation: its operands and options, and what all translators share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .graph import Graph, Value, constant, element_type, int64s
from .model import Array, Model, Operator, Quantisation, Tensor, Untranslatable, require
from .schema import generated, name_of

MAX_UNROLLED_STEPS = 2048

_CLIPS = {"RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}


class Step:
    def __init__(
        self,
        graph: Graph,
        operator: Operator,
        operands: list[Value | None],
        call: Callable[[Model, list[Value]], list[Value]],
    ) -> None:
        self.call = call
        self.operator = operator
        self.operands = operands
        self.emit = graph.emit
        self.emit_several = graph.emit_several

    @property
    def result(self) -> Tensor:
        return self.operator.outputs[0]

    def options(self, table: str) -> Any:
        """As in LiteRT, options of another operator's kind count as absent."""
        kind = getattr(generated, f"{table}OptionsT")
        stored = self.operator.builtin_options
        return stored if isinstance(stored, kind) else kind()

    def optional(self, position: int) -> Value | None:
        return self.operands[position] if position < len(self.operands) else None

    def input(self, position: int, rank: int | None = None) -> Value:
        value = self.optional(position)
        if value is None:
            raise Untranslatable(f"input {position} is missing")
        require(rank in (None, value.rank), f"input {position} has rank {value.rank}, not {rank}")
        return value

    def inputs(self) -> list[Value]:
        return [self.input(position) for position in range(max(len(self.operands), 1))]

    def real_input(self, position: int) -> Value:
        return self.real(self.input(position))

    def known(self, position: int) -> Array:
        data = self.input(position).data
        if data is None:
            raise Untranslatable(f"input {position} must be constant, and depends on the data")
        return data

    def integers(self, position: int) -> list[int]:
        return [int(number) for number in self.known(position).ravel()]

    def integer(self, position: int) -> int:
        (number,) = self.integers(position)
        return number

    def real(self, value: Value) -> Value:
        """The numbers that a value stands for."""
        if value.quantisation is None:
            return value
        return self._linear("DequantizeLinear", value, value.quantisation, value.dtype)

    def stored_as(self, value: Value, like: Tensor | Value) -> Value:
        """Quantises real numbers, if `like` is quantised."""
        if like.quantisation is None or not value.is_float:
            return value
        stored = self._linear("QuantizeLinear", value, like.quantisation, like.dtype)
        stored.quantisation = like.quantisation
        return stored

    def requantised(self, value: Value) -> Value:
        """The same numbers, on the result's scale."""
        if value.quantisation is None or value.quantisation.equals(self.result.quantisation):
            return value
        return self.stored_as(self.real(value), self.result)

    def _linear(self, kind: str, value: Value, by: Quantisation, dtype: DTypeLike) -> Value:
        shape = (-1,) if by.per_axis else ()
        scale, zero = constant(by.scale.reshape(shape)), constant(by.zero.reshape(shape), dtype)
        return self.emit(kind, value, scale, zero, **({"axis": by.axis} if by.per_axis else {}))

    def real_bias(self, bias: Value, data: Value, weights: Value) -> Value:
        """An integer bias is in the units of the products, whatever scale the file gives it."""
        if bias.is_float:
            return bias
        if data.quantisation is None or weights.quantisation is None:
            raise Untranslatable("its bias is an integer, but its operands are not quantised")
        scale = data.quantisation.scale * weights.quantisation.scale
        if bias.dtype == np.int64:
            # DequantizeLinear has no int64, in which models with int16 activations keep biases.
            if bias.data is None or np.any(bias.data != bias.data.astype(np.int32)):
                return self.emit("Mul", self.cast(bias, np.float32), constant(scale))
            bias = constant(bias.data, np.int32)
        units = Quantisation(scale, np.zeros(scale.shape, np.int32))
        return self._linear("DequantizeLinear", bias, units, bias.dtype)

    def activate(self, value: Value, activation: str) -> Value:
        if activation in _CLIPS:
            return self.clip(value, *_CLIPS[activation])
        if activation == "RELU" and not value.is_float:
            return self.emit("Max", value, constant(0, value.dtype))
        if activation in ("RELU", "TANH"):
            return self.emit(activation.title(), value)
        require(activation == "NONE", f"the fused activation {activation} is not supported")
        return value

    def finish(self, value: Value, options: Any) -> Value:
        """Applies the fused activation, and quantises as the result is."""
        activation = fused_activation(options)
        # LiteRT's kernels can only clamp, and leave out any other activation without a word.
        require(activation != "TANH", "the fused activation TANH is not supported")
        return self.stored_as(self.activate(value, activation), self.result)

    def clip(self, value: Value, low: float, high: float) -> Value:
        return self.emit("Clip", value, constant(low, value.dtype), constant(high, value.dtype))

    def cast(self, value: Value, dtype: DTypeLike) -> Value:
        return value if value.dtype == dtype else self.emit("Cast", value, to=element_type(dtype))

    def move(self, kind: str, value: Value, *operands: Value, **attributes: Any) -> Value:
        """Emits an operator that only rearranges elements, which so keep their quantisation."""
        per_axis = value.quantisation is not None and value.quantisation.per_axis
        source = self.real(value) if per_axis else value
        moved = self.emit(kind, source, *operands, **attributes)
        moved.quantisation = source.quantisation
        return moved

    def reshape(self, value: Value, shape: Sequence[int]) -> Value:
        if tuple(shape) == value.shape:
            return value
        attributes = {"allowzero": 1} if 0 in shape else {}
        reshaped = self.move("Reshape", value, int64s(shape), **attributes)
        require(reshaped.size == value.size, f"{list(value.shape)} can't become {list(shape)}")
        return reshaped

    def transpose(self, value: Value, order: Sequence[int]) -> Value:
        require(sorted(order) == list(range(value.rank)), "its axes are not a permutation")
        if list(order) == sorted(order):
            return value
        if value.data is None:
            return self.move("Transpose", value, perm=list(order))
        moved = constant(value.data.transpose(order))
        if value.quantisation is not None:
            axis = list(order).index(value.quantisation.axis)
            moved.quantisation = replace(value.quantisation, axis=axis)
        return moved

    def channels_first(self, value: Value) -> Value:
        return self.transpose(value, [0, value.rank - 1, *range(1, value.rank - 1)])

    def channels_last(self, value: Value) -> Value:
        return self.transpose(value, [0, *range(2, value.rank), 1])

    def take(self, value: Value, ranges: dict[int, range]) -> Value:
        """Keeps a range of indices on each of some axes."""
        cuts = {axis: kept for axis, kept in ranges.items() if kept != range(value.shape[axis])}
        if not cuts:
            return value
        # To ONNX, a stop of -1 is the last element and not the place before the first.
        bounds = [
            (kept.start, kept.stop if kept.stop >= 0 else -value.shape[axis] - 1, axis, kept.step)
            if kept
            else (0, 0, axis, 1)
            for axis, kept in cuts.items()
        ]
        return self.move("Slice", value, *map(int64s, zip(*bounds, strict=True)))

    def select(self, condition: Value, chosen: Value, other: Value) -> Value:
        """ONNX Runtime's Where lacks booleans and most narrow integers."""
        if chosen.is_float or chosen.dtype.itemsize >= 4:
            return self.emit("Where", condition, chosen, other)
        wide = self.select(condition, self.cast(chosen, np.int32), self.cast(other, np.int32))
        return self.cast(wide, chosen.dtype)


def fused_activation(options: Any) -> str:
    return name_of("ActivationFunctionType", options.fusedActivationFunction)


# A translator may return real numbers for a quantised result; they are then quantised.
Translator = Callable[[Step], Value | list[Value]]
