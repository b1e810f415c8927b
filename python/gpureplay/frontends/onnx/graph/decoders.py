"""The operators of ONNX Runtime's own that its language models use, as standard ones."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from onnx import TensorProto

from ..operators.registry import MICROSOFT
from ..values import Array, Operand, Unsupported, Value, Variable, constant, tensor_value

if TYPE_CHECKING:
    from .tracer import Tracer

Given = Variable | Array
# The first that has all of RMSNormalization, RotaryEmbedding, TensorScatter and windowed Attention.
OPSET = 25
GROUPED_ATTENTION = "GroupQueryAttention"


def apply(tracer: "Tracer", op_type: str, *inputs: Operand, **attributes: Any) -> Given:
    return tensor_value(tracer.apply(op_type, *inputs, opset=OPSET, **attributes))


def longs(*values: int) -> Array:
    return np.array(values, np.int64)


def refuse_others(others: Sequence[Operand], attributes: dict[str, Any]) -> None:
    if any(x is not None for x in others):
        raise Unsupported("one of its later inputs is not supported")
    if used := [name for name, value in attributes.items() if value not in (0, -1, "NONE")]:
        raise Unsupported(f"its attribute '{used[0]}' is not supported")


def simplified_norm(tracer: "Tracer", x: Given, scale: Given, **attributes: Any) -> list[Value]:
    return [apply(tracer, "RMSNormalization", x, scale, **attributes)]


def skip_norm(
    tracer: "Tracer", x: Given, skip: Given, scale: Given, bias: Operand = None, **attributes: Any
) -> list[Value]:
    total = apply(tracer, "Add", x, skip)
    total = total if bias is None else apply(tracer, "Add", total, bias)
    attributes.setdefault("epsilon", 1e-12)
    return [apply(tracer, "RMSNormalization", total, scale, **attributes), None, None, total]


def counting_from(tracer: "Tracer", starts: Given, batch: int, count: int) -> Given:
    firsts = apply(tracer, "Reshape", starts, longs(-1, 1))
    return apply(tracer, "Add", firsts, np.tile(np.arange(count), (batch, 1)))


def rotary_embedding(
    tracer: "Tracer",
    x: Given,
    positions: Given,
    cosines: Given,
    sines: Given,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
    scale: float = 1.0,
    **others: Any,
) -> list[Value]:
    refuse_others((), others | {"scale": scale - 1})
    size = 2 * cosines.shape[1]
    if positions.ndim < 2:
        positions = counting_from(tracer, positions, x.shape[0], x.shape[-2])
    heads = {"num_heads": num_heads or x.shape[2] // size} if x.ndim == 3 else {}
    settings = {"interleaved": interleaved, "rotary_embedding_dim": rotary_embedding_dim or size}
    return [apply(tracer, "RotaryEmbedding", x, cosines, sines, positions, **settings, **heads)]


def grouped_attention(
    tracer: "Tracer",
    queries: Given,
    keys: Operand,
    values: Operand,
    past_keys: Operand,
    past_values: Operand,
    lasts: Given,
    total: Given,
    cosines: Operand = None,
    sines: Operand = None,
    positions: Operand = None,
    *later: Operand,
    num_heads: int,
    kv_num_heads: int,
    scale: float = 0.0,
    softcap: float = 0.0,
    do_rotary: int = 0,
    rotary_interleaved: int = 0,
    local_window_size: int = -1,
    **others: Any,
) -> list[Value]:
    """It has the form in which the past and the present share one buffer."""
    refuse_others(later, others)
    batch, count, _ = queries.shape
    window = 0 if past_keys is None else past_keys.shape[2]
    if not count < window == constant(total, "total_sequence_length").item():
        raise Unsupported(
            "its cache must have room for all tokens: give the past and the total sequence, "
            "or attention mask, the same length, and one that is more than the input's"
        )

    def by_head(x: Operand) -> Given:
        split = apply(
            tracer, "Reshape", x, longs(batch, count, -1, tensor_value(past_keys).shape[3])
        )
        return apply(tracer, "Transpose", split, perm=[0, 2, 1, 3])

    parts = [by_head(x) for x in (queries, keys, values) if x is not None and 0 not in x.shape]
    if len(parts) == 1:
        ends = np.cumsum([0, num_heads, kv_num_heads, kv_num_heads])
        parts = [
            apply(tracer, "Slice", parts[0], *longs(*x, 1)[:, None]) for x in zip(ends, ends[1:])
        ]
    last = apply(
        tracer, "Reshape", apply(tracer, "Cast", lasts, to=TensorProto.INT64), longs(batch)
    )
    starts, lengths = (apply(tracer, "Add", last, longs(x)) for x in (1 - count, 1))
    if do_rotary:
        places = counting_from(tracer, starts, batch, count) if positions is None else positions
        tables = tensor_value(cosines), tensor_value(sines)
        parts[:2] = (
            tensor_value(
                rotary_embedding(tracer, x, places, *tables, interleaved=rotary_interleaved)[0]
            )
            for x in parts[:2]
        )
    caches = [
        apply(tracer, "TensorScatter", past, rows, starts)
        for past, rows in zip((past_keys, past_values), parts[1:])
    ]
    settings: dict[str, Any] = {"scale": scale, "softcap": softcap, "is_causal": 1}
    settings = {name: value for name, value in settings.items() if value}
    settings |= {"left_window_size": local_window_size - 1} if local_window_size > 0 else {}
    result = apply(tracer, "Attention", parts[0], *caches, None, None, None, lengths, **settings)
    result = apply(tracer, "Transpose", result, perm=[0, 2, 1, 3])
    return [apply(tracer, "Reshape", result, longs(batch, count, -1)), *caches]


EXPANSIONS: dict[tuple[str, str], Callable[..., list[Value]]] = {
    ("", "SimplifiedLayerNormalization"): simplified_norm,
    (MICROSOFT, "SkipSimplifiedLayerNormalization"): skip_norm,
    (MICROSOFT, "RotaryEmbedding"): rotary_embedding,
    (MICROSOFT, GROUPED_ATTENTION): grouped_attention,
}
