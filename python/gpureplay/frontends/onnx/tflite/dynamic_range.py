"""Gives LiteRT float weights for the layers that have int8 weights and float activations.

On a CPU, LiteRT rounds such a layer's input to 8 bits, in a way that differs between its kernels.
That adds noise of about 1%, which the translation does not have, and which would hide its faults.
"""

import flatbuffers
import numpy as np

from .. import Refusal
from .model import Model, Tensor
from .reader import DECODING_ERRORS
from .schema import generated

# Each layer, and the position of its activations.
_LAYERS = {
    "BATCH_MATMUL": 0,
    "CONV_2D": 0,
    "DEPTHWISE_CONV_2D": 0,
    "FULLY_CONNECTED": 0,
    "TRANSPOSE_CONV": 2,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": 0,
    "UNIDIRECTIONAL_SEQUENCE_RNN": 0,
}


def with_float_weights(contents: bytes, model: Model) -> bytes:
    """Returns the file as it is, unless it has such layers. Tensors keep their indices."""
    uses = [
        (graph.index, operator.index, position, weights)
        for graph in _with_called_graphs(model)
        for operator in graph.operators
        if operator.kind in _LAYERS and _has_float(operator.inputs, _LAYERS[operator.kind])
        for position, weights in enumerate(operator.inputs)
        if weights and weights.quantisation and weights.data is not None
    ]
    if not uses:
        return contents
    try:
        return _rewrite(contents, uses)
    except DECODING_ERRORS:
        raise Refusal("the TFLite file is damaged") from None


def _with_called_graphs(main: Model) -> list[Model]:
    graphs = [main]
    for graph in graphs:
        called = dict.fromkeys(inner for op in graph.operators for inner in op.subgraphs)
        graphs += [inner for inner in called if inner not in graphs]
    return graphs


def _has_float(inputs: list[Tensor | None], position: int) -> bool:
    return any(tensor and tensor.dtype.kind == "f" for tensor in inputs[position : position + 1])


def _rewrite(contents: bytes, uses: list[tuple[int, int, int, Tensor]]) -> bytes:
    copy = generated.ModelT.InitFromPackedBuf(contents, 0)
    for buffer in copy.buffers:
        # Data that follows the flatbuffer would not survive its repacking.
        if buffer.offset > 1:
            buffer.data = np.frombuffer(contents, np.uint8, buffer.size, buffer.offset)
            buffer.offset = buffer.size = 0
    for subgraph, operator, position, weights in uses:
        graph = copy.subgraphs[subgraph]
        assert weights.quantisation and weights.data is not None
        floats = weights.quantisation.dequantise(weights.data)
        buffer, tensor = generated.BufferT(), generated.TensorT()
        buffer.data = np.frombuffer(floats.tobytes(), np.uint8)
        tensor.shape, tensor.buffer = list(weights.shape), len(copy.buffers)
        inputs = list(graph.operators[operator].inputs)
        inputs[position] = len(graph.tensors)
        graph.operators[operator].inputs = inputs
        copy.buffers.append(buffer)
        graph.tensors.append(tensor)
    builder = flatbuffers.Builder(len(contents))
    builder.Finish(copy.Pack(builder), b"TFL3")
    return bytes(builder.Output())
