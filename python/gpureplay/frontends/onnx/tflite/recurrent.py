"""Recurrent layers, unrolled over time.

ONNX's LSTM can't stand in: it has no clip on the cell, which Keras's converter always asks for, nor
a projection or layer normalisation.
"""

from collections.abc import Callable
from typing import Any

from .graph import Value, constant, int64s
from .model import require
from .step import MAX_UNROLLED_STEPS, Step, Translator, fused_activation

# The LSTM's inputs. Weights, biases and norms have one position for each gate, in this order.
_INPUT_GATE, _FORGET_GATE, _CANDIDATE, _OUTPUT_GATE = range(4)
_WEIGHTS, _RECURRENT_WEIGHTS, _BIASES, _NORMS = 1, 5, 12, 20
_PEEPHOLES = {_INPUT_GATE: 9, _FORGET_GATE: 10, _OUTPUT_GATE: 11}
_PROJECTION, _PROJECTION_BIAS, _HIDDEN, _CELL = 16, 17, 18, 19
_NORM_EPSILON = 1e-8


def _matrix(step: Step, position: int) -> Value:
    return step.real(step.transpose(step.input(position, rank=2), [1, 0]))


def _sequence(step: Step, options: Any) -> Value:
    """The input's real numbers, with time first."""
    data = step.input(0, rank=3)
    steps = data.shape[0 if options.timeMajor else 1]
    require(steps <= MAX_UNROLLED_STEPS, f"it has more than {MAX_UNROLLED_STEPS} steps")
    return step.real(data if options.timeMajor else step.transpose(data, [1, 0, 2]))


def _at(step: Step, sequence: Value, time: int) -> Value:
    return step.reshape(step.take(sequence, {0: range(time, time + 1)}), sequence.shape[1:])


def _unroll(step: Step, options: Any, advance: Callable[[int], Value]) -> Value:
    axis = 0 if options.timeMajor else 1
    times = range(step.input(0).shape[axis])
    outputs = [step.emit("Unsqueeze", advance(time), int64s([axis])) for time in times]
    return step.emit("Concat", *outputs, axis=axis)


def _rnn(step: Step) -> Value:
    options = step.options("SequenceRNN")
    product = step.emit("MatMul", _sequence(step, options), _matrix(step, 1))
    driven = step.emit("Add", product, step.input(3))
    recurrent, hidden = _matrix(step, 2), step.input(4, rank=2)

    def advance(time: int) -> Value:
        nonlocal hidden
        total = step.emit("Add", _at(step, driven, time), step.emit("MatMul", hidden, recurrent))
        hidden = step.activate(total, fused_activation(options))
        return hidden

    return _unroll(step, options, advance)


class _Lstm:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.options = step.options("UnidirectionalSequenceLSTM")
        require(not self.options.diagonalRecurrentTensors, "diagonal weights are not supported")
        extras = (*_PEEPHOLES.values(), _PROJECTION, _NORMS + _FORGET_GATE)
        require(
            step.input(0).is_float or not any(map(step.optional, extras)),
            "peepholes, projection and layer normalisation are supported only on floats",
        )
        sequence = _sequence(step, self.options)
        gates = [gate for gate in range(4) if step.optional(_WEIGHTS + gate)]
        self.driven = {g: step.emit("MatMul", sequence, _matrix(step, _WEIGHTS + g)) for g in gates}
        self.recurrent = {gate: _matrix(step, _RECURRENT_WEIGHTS + gate) for gate in gates}
        self.biases = {
            g: step.real_bias(step.input(_BIASES + g), step.input(0), step.input(_WEIGHTS + g))
            for g in gates
        }
        self.projection = step.optional(_PROJECTION) and _matrix(step, _PROJECTION)
        batch = sequence.shape[1]
        self.hidden, self.cell = (
            step.real(step.reshape(state, [batch, state.size // batch]))
            for state in (step.input(_HIDDEN), step.input(_CELL))
        )

    def gate(self, gate: int, time: int) -> Value:
        step = self.step
        fed_back = step.emit("MatMul", self.hidden, self.recurrent[gate])
        total = step.emit("Add", _at(step, self.driven[gate], time), fed_back)
        if gate in _PEEPHOLES and step.optional(_PEEPHOLES[gate]):
            glimpse = step.emit("Mul", self.cell, step.real_input(_PEEPHOLES[gate]))
            total = step.emit("Add", total, glimpse)
        if norm := step.optional(_NORMS + gate):
            total = step.emit("LayerNormalization", total, norm, epsilon=_NORM_EPSILON)
        total = step.emit("Add", total, self.biases[gate])
        return self.squash(total) if gate == _CANDIDATE else step.emit("Sigmoid", total)

    def squash(self, value: Value) -> Value:
        return self.step.activate(value, fused_activation(self.options))

    def limit(self, value: Value, bound: float) -> Value:
        return self.step.clip(value, -bound, bound) if bound > 0 else value

    def advance(self, time: int) -> Value:
        step = self.step
        keep = self.gate(_FORGET_GATE, time)
        if _INPUT_GATE in self.driven:
            admit = self.gate(_INPUT_GATE, time)
        else:
            admit = step.emit("Sub", constant(1, keep.dtype), keep)
        news = step.emit("Mul", admit, self.gate(_CANDIDATE, time))
        cell = step.emit("Add", step.emit("Mul", keep, self.cell), news)
        cell = self.limit(cell, self.options.cellClip)
        self.cell = step.real(step.stored_as(cell, step.input(_CELL)))

        hidden = step.emit("Mul", self.gate(_OUTPUT_GATE, time), self.squash(self.cell))
        if self.projection:
            hidden = step.emit("MatMul", hidden, self.projection)
            if bias := step.optional(_PROJECTION_BIAS):
                hidden = step.emit("Add", hidden, bias)
            hidden = self.limit(hidden, self.options.projClip)
        stored = step.stored_as(hidden, step.input(_HIDDEN))
        self.hidden = step.real(stored)
        return stored


def _lstm(step: Step) -> Value:
    layer = _Lstm(step)
    return _unroll(step, layer.options, layer.advance)


TRANSLATORS: dict[str, Translator] = {
    "UNIDIRECTIONAL_SEQUENCE_LSTM": _lstm,
    "UNIDIRECTIONAL_SEQUENCE_RNN": _rnn,
}
