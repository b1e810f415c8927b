"""Attention over a cache whose length is known only at replay, and writes into such a cache.

The loops end at that length, so a token costs the context so far. Each kernel clamps what it is
given, and so stays inside the cache whatever the value.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from tinygrad import Tensor, dtypes

from ..compiler.tensors import (
    MOST_GROUPS,
    WORKGROUP_SIZE,
    empty,
    groups_for,
    macros,
    run_glsl,
    sizes,
)
from ..values import Operand, Variable
from .registry import Kind, Operator, operator

# A longer prompt is faster as matrix products, which use each key for many queries at once.
MOST_QUERIES = 16
LENGTHS = 6  # the position of nonpad_kv_seqlen

# A workgroup serves one query, a batch of keys at a time. First each thread scores a key. Then each
# takes WIDTH columns of every SLICES-th value, and keeps a running softmax of its own.
ATTENTION = """
#define PIECES (VALUE_SIZE / WIDTH)
#define SLICES (THREADS / PIECES)
#define EACH_COLUMN for (int i = 0; i < WIDTH; i++)
#define SYNCHRONISE memoryBarrierShared(); barrier();
shared float scores[THREADS];
shared float totals[THREADS];
shared vec4 parts[THREADS];
void main() {
  int lane = int(gl_LocalInvocationID.x), row = int(gl_WorkGroupID.x);
  int slice = lane / PIECES, column = lane % PIECES * WIDTH;
  int count = clamp(int(lengths[row / (HEADS * QUERIES)]), 0, WINDOW);
  int position = count - QUERIES + row % QUERIES;
  int end = min(count, position + AHEAD + 1), cache = row / (QUERIES * SHARING) * WINDOW;
  float top = -3.402823466e38, total = 0.0;
  vec4 sums = vec4(0.0);
  for (int first = max(position - BEHIND, 0); first < end; first += THREADS) {
    int some = min(end - first, THREADS), at = cache + first;
    if (lane < some) {
      float sum = 0.0;
      for (int k = 0; k < KEY_SIZE; k += UNROLLED)
        for (int i = 0; i < UNROLLED; i++)
          sum += queries[row * KEY_SIZE + k + i] * keys[(at + lane) * KEY_SIZE + k + i];
      scores[lane] = sum * SCALE;
    }
    SYNCHRONISE
    for (int k = slice < SLICES ? slice : some; k < some; k += SLICES) {
      float score = scores[k], next = max(top, score);
      float kept = exp(top - next), weight = exp(score - next);
      top = next;
      total = total * kept + weight;
      EACH_COLUMN sums[i] = sums[i] * kept + weight * values[(at + k) * VALUE_SIZE + column + i];
    }
    SYNCHRONISE
  }
  scores[lane] = top;
  totals[lane] = total;
  parts[lane] = sums;
  SYNCHRONISE
  if (slice > 0) return;
  for (int other = lane + PIECES; other < SLICES * PIECES; other += PIECES) {
    float next = max(top, scores[other]);
    float kept = exp(top - next), weight = exp(scores[other] - next);
    top = next;
    total = total * kept + weight * totals[other];
    sums = sums * kept + weight * parts[other];
  }
  EACH_COLUMN results[row * VALUE_SIZE + column + i] = total == 0.0 ? 0.0 : sums[i] / total;
}
"""

WRITE_ROWS = """
void main() {
  for (int at = int(gl_GlobalInvocationID.x); at < ELEMENTS; at += STRIDE) {
    int row = at / ROW_SIZE, plane = row / ROWS, start = int(starts[plane / PLANES]);
    int target = IS_CIRCULAR == 1 ? (wrapped(start) + row % ROWS) % WINDOW
                                  : clamp(start, 0, WINDOW - ROWS) + row % ROWS;
    cache[(plane * WINDOW + target) * ROW_SIZE + at % ROW_SIZE] = rows[at];
  }
}
"""
# GLSL leaves the remainder of a negative number undefined.
WRAPPED = "int wrapped(int x) { return x < 0 ? WINDOW - 1 - ~x % WINDOW : x % WINDOW; }"


def is_decoding(inputs: Sequence[Operand], attributes: Mapping[str, Any], outputs: int) -> bool:
    """Other forms are computed as the standard defines them, over the whole cache."""
    if len(inputs) <= LENGTHS or not isinstance(inputs[LENGTHS], Variable):
        return False
    queries, _, values, *mask_and_past = inputs[:LENGTHS]
    if outputs > 1 or queries is None or values is None or attributes.get("softcap"):
        return False
    flat_heads = [attributes.get(f"{x}_num_heads", 0) for x in ("q", "kv")]
    heads, value_heads = flat_heads if queries.ndim == 3 else (queries.shape[1], 1)
    value_size = values.shape[-1] // max(value_heads, 1)
    return (
        all(x is None for x in mask_and_past)
        and all(x is not None and 0 not in x.shape for x in inputs[:3])
        and queries.shape[-2] <= MOST_QUERIES
        and queries.shape[0] * heads * queries.shape[-2] <= MOST_GROUPS
        and value_size // math.gcd(value_size, 4) <= WORKGROUP_SIZE
    )


def with_heads(x: Tensor, count: int) -> Tensor:
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], count, -1).transpose(1, 2)


@operator(Kind.HEAVY, "Attention", since=24, serves=is_decoding)
def attention(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: None,
    past_keys: None,
    past_values: None,
    lengths: Tensor,
    *,
    is_causal: int = 0,
    q_num_heads: int = 0,
    kv_num_heads: int = 0,
    scale: float | None = None,
    left_window_size: int = -1,
    right_window_size: int = -1,
    softcap: float = 0.0,
    softmax_precision: int = 0,
    qk_matmul_output_mode: int = 0,
) -> Tensor:
    is_flat, queries = queries.ndim == 3, with_heads(queries, q_num_heads)
    keys, values = with_heads(keys, kv_num_heads), with_heads(values, kv_num_heads)
    batch, heads, count, key_size = sizes(queries)
    _, key_heads, window, value_size = sizes(values)
    if heads % key_heads or sizes(keys) != (batch, key_heads, window, key_size):
        raise ValueError("the keys don't fit the queries and the values")
    if sizes(lengths) != (batch,) or sizes(values)[0] != batch:
        raise ValueError("each sequence needs its values and one length")
    behind, ahead = (
        side if 0 <= side < window + count else window + count
        for side in (left_window_size, right_window_size)
    )
    source = macros(
        HEADS=heads,
        SHARING=heads // key_heads,
        QUERIES=count,
        WINDOW=window,
        KEY_SIZE=key_size,
        VALUE_SIZE=value_size,
        UNROLLED=math.gcd(key_size, 8),
        WIDTH=math.gcd(value_size, 4),
        SCALE=f"float({key_size**-0.5 if scale is None else scale!r})",
        BEHIND=behind,
        AHEAD=0 if is_causal else ahead,
    )
    (results,) = run_glsl(
        source + ATTENTION,
        batch * heads * count,
        {"results": empty((batch, heads, count, value_size), dtypes.float)},
        {"queries": queries, "keys": keys, "values": values, "lengths": lengths},
    )
    return results.transpose(1, 2).reshape(batch, count, -1) if is_flat else results


def write_rows(
    cache: Tensor, rows: Tensor, starts: Tensor, axis: int = -2, mode: str = "linear"
) -> Tensor:
    """TensorScatter, for a cache whose old value nothing needs."""
    elements = math.prod(sizes(rows))
    groups = groups_for(elements)
    source = macros(
        ELEMENTS=elements,
        STRIDE=groups * WORKGROUP_SIZE,
        PLANES=math.prod(sizes(cache)[1:axis]),
        WINDOW=sizes(cache)[axis],
        ROWS=sizes(rows)[axis],
        ROW_SIZE=math.prod(sizes(cache)[axis:][1:]),
        IS_CIRCULAR=int(mode == "circular"),
    )
    given = {"rows": rows, "starts": starts}
    return run_glsl(source + WRAPPED + WRITE_ROWS, groups, {"cache": cache}, given)[0]


SCATTER_IN_PLACE = Operator(write_rows, Kind.HEAVY)
