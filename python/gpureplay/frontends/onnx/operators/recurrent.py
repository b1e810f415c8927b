"""RNN, GRU and LSTM. One workgroup takes a sequence through all its steps, in a single job."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from tinygrad import Tensor, dtypes

from ..compiler.tensors import empty, macros, permuted, run_glsl, sizes, tensor
from ..values import Array, Sizes, Unsupported
from .registry import Kind, operator

# Two vectors of floats must fit in the 16 KiB of shared memory that OpenGL ES promises.
# The arrays of partial sums are used only by small layers.
LARGEST_HIDDEN_SIZE = 2048
# Mali and V3D allow a workgroup so many.
MOST_THREADS = 256
SHORTEST_SLICE = 4

# Each is GLSL, and the defaults of the alpha and beta that it takes.
ACTIVATIONS: dict[str, tuple[str, tuple[float, ...]]] = {
    "relu": ("max(x, 0.0)", ()),
    "tanh": ("abs(x) < 0.02 ? x - x * x * x / 3.0 : 1.0 - 2.0 / (1.0 + exp(2.0 * x))", ()),
    "sigmoid": ("1.0 / (1.0 + exp(-x))", ()),
    "affine": ("{0} * x + {1}", (1.0, 0.0)),
    "leakyrelu": ("x < 0.0 ? {0} * x : x", (0.01,)),
    "thresholdedrelu": ("x > {0} ? x : 0.0", (1.0,)),
    "scaledtanh": ("{0} * (1.0 - 2.0 / (1.0 + exp(2.0 * {1} * x)))", (1.0, 1.0)),
    "hardsigmoid": ("clamp({0} * x + {1}, 0.0, 1.0)", (0.2, 0.5)),
    "elu": ("x < 0.0 ? {0} * (exp(x) - 1.0) : x", (1.0,)),
    "softsign": ("x / (1.0 + abs(x))", ()),
    "softplus": ("max(x, 0.0) + log(1.0 + exp(-abs(x)))", ()),
}

# A thread keeps the state of its own units in `state`, and shares only the last hidden vector.
# One load gets a unit's weight for every gate, and SLICES threads share each unit's sums.
KERNEL = """
int lane, sequence, row;
#define EACH_UNIT for (int unit = lane; unit < H; unit += THREADS)
#define STATE(part) state[((part) * BATCH + sequence) * H + unit]
#define GIVEN(gate) projected[(row * GATES + (gate)) * H + unit]
#define EXTRA(part) extra[(part) * H + unit]
#define SUM(gate) (GIVEN(gate) + sums[gate])
#define SYNCHRONISE memoryBarrierShared(); barrier();
#define WEIGHT(gate) recurrence[((k + i) * H + unit) * GATES + min(gate, GATES - 1)]
#define VECTOR(vector, partials, slice_of, multiply, from) \\
  shared float vector[SHARED_LENGTH(H)]; \\
  shared vec4 partials[THREADS]; \\
  vec4 slice_of(int unit, int slice) { \\
    vec4 sums = vec4(0.0); \\
    for (int k = slice * (H / SLICES); k < (slice + 1) * (H / SLICES); k += UNROLLED) \\
      for (int i = 0; i < UNROLLED; i++) \\
        sums += vec4(WEIGHT(0), WEIGHT(1), WEIGHT(2), WEIGHT(3)) * vector[k + i]; \\
    return sums; } \\
  void multiply() { if (SLICES > 1) partials[lane] = slice_of(lane % H, lane / H); } \\
  vec4 from(int unit) { \\
    if (SLICES == 1) return slice_of(unit, 0); \\
    vec4 sums = partials[unit]; \\
    for (int slice = 1; slice < SLICES; slice++) sums += partials[slice * H + unit]; \\
    return sums; }
VECTOR(hidden, hidden_partials, slice_of_hidden, multiply_hidden, from_hidden)
VECTOR(gated, gated_partials, slice_of_gated, multiply_gated, from_gated)
void main() {
  lane = int(gl_LocalInvocationID.x);
  sequence = int(gl_WorkGroupID.x);
  int count = COUNT;
  EACH_UNIT {
    for (int part = 0; part < PARTS; part++) STATE(part) = 0.0;
    if (count > 0) { START }
    for (int time = count; time < STEPS; time++)
      history[(time * BATCH + sequence) * H + unit] = 0.0;
  }
  for (int done = 0; done < count; done++) {
    row = (REVERSE == 1 ? count - 1 - done : done) * BATCH + sequence;
    EACH_UNIT hidden[unit] = STATE(0);
    SYNCHRONISE
    multiply_hidden();
    SYNCHRONISE
    PREPARE
    EACH_UNIT {
      vec4 sums = from_hidden(unit);
      float next;
      CELL
      STATE(0) = next;
      history[row * H + unit] = next;
    }
    SYNCHRONISE
  }
}
"""


@dataclass
class Cell:
    """What sets the three operators apart. f, g and h are the activations, in ONNX's order."""

    activations: tuple[str, ...]
    code: str
    preparation: str = ""


def activation_functions(
    names: Sequence[str], alphas: Sequence[float], betas: Sequence[float]
) -> list[str]:
    """Each activation takes the next alpha and beta, if it has any."""
    supplies, bodies = (list(alphas), list(betas)), []
    for name in names:
        if name.lower() not in ACTIVATIONS:
            raise Unsupported(f"the activation '{name}' is not known")
        text, defaults = ACTIVATIONS[name.lower()]
        bodies.append(
            text.format(
                *(
                    f"({supply.pop(0) if supply else default!r})"
                    for supply, default in zip(supplies, defaults)
                )
            )
        )
    return bodies


def sharing(size: int) -> tuple[int, int]:
    """Gives the threads for each unit, and the rounds of their loop that are unrolled."""
    most = max(min(MOST_THREADS // size, size // SHORTEST_SLICE), 1)
    slices = max(count for count in range(1, most + 1) if size % count == 0)
    return slices, math.gcd(size // slices, SHORTEST_SLICE)


def run_recurrence(
    cell: Cell,
    x: Tensor,
    weights: Tensor | Array,
    recurrence: Tensor | Array,
    bias: Tensor | Array | None,
    lengths: Tensor | None,
    states: Sequence[Tensor | Array | None],
    extra: Tensor | Array | None,
    *,
    activation_alpha: Sequence[float] = (),
    activation_beta: Sequence[float] = (),
    activations: Sequence[str] = (),
    clip: float = 0.0,
    direction: str = "forward",
    hidden_size: int = 0,
    layout: int = 0,
) -> list[Tensor]:
    """`bias` is added to the product with x, and `extra` is for the cell to use."""
    x = x.transpose(0, 1) if layout else x
    (steps, batch, _), (directions, rows, size) = sizes(x), cast(Sizes, recurrence.shape)
    if size > LARGEST_HIDDEN_SIZE:
        raise Unsupported(f"its hidden size is past the limit of {LARGEST_HIDDEN_SIZE}")
    bodies = activation_functions(
        activations or cell.activations * directions, activation_alpha, activation_beta
    )
    starts = {
        part: item
        for part, item in enumerate(states)
        if isinstance(item, Tensor) or (item is not None and item.any())
    }
    slices, unrolled = sharing(size)
    histories, ends = [], []
    for way in range(directions):
        settings = {
            "H": size,
            "BATCH": batch,
            "STEPS": steps,
            "GATES": rows // size,
            "PARTS": len(states),
            "SLICES": slices,
            "UNROLLED": unrolled,
            "COUNT": "STEPS" if lengths is None else "clamp(lengths[sequence], 0, STEPS)",
            "START": "".join(f"STATE({at}) = start{at}[sequence * H + unit];" for at in starts),
            "REVERSE": int(way == 1 or direction == "reverse"),
            "CLIP(x)": f"clamp(x, {-clip!r}, {clip!r})" if clip else "(x)",
            "PREPARE": cell.preparation,
            "CELL": " ".join(cell.code.split()),
        }
        source = macros(**settings)
        own = bodies[way * len(cell.activations) :][: len(cell.activations)]
        source += "".join(
            f"float {name}(float x) {{ return {body}; }}\n" for name, body in zip("fgh", own)
        )
        projected = x @ permuted(weights[way], (1, 0))
        history, end = run_glsl(
            source + KERNEL,
            batch,
            {
                "history": empty((steps, batch, size), dtypes.float),
                "state": empty((len(states), batch, size), dtypes.float),
            },
            {
                "projected": projected if bias is None else projected + tensor(bias[way]),
                "recurrence": permuted(recurrence[way].reshape(-1, size, size), (2, 1, 0)),
                **{
                    f"start{part}": tensor(start[:, way] if layout else start[way])
                    for part, start in starts.items()
                },
                **({} if lengths is None else {"lengths": lengths}),
                **({} if extra is None else {"extra": tensor(extra[way])}),
            },
            min(size * slices, MOST_THREADS),
        )
        histories.append(history)
        ends.append(end)
    all_steps, last = Tensor.stack(*histories, dim=1), Tensor.stack(*ends, dim=1)
    return [
        all_steps.permute(2, 0, 1, 3) if layout else all_steps,
        *(last[part].transpose(0, layout) for part in range(len(states))),
    ]


def both_biases(bias: Tensor | Array | None) -> Tensor | Array | None:
    return None if bias is None else bias.reshape(bias.shape[0], 2, -1).sum(1)


@operator(Kind.HEAVY, "RNN")
def rnn(
    x: Tensor,
    weights: Tensor | Array,
    recurrence: Tensor | Array,
    bias: Tensor | Array | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | Array | None = None,
    **options: Any,
) -> list[Tensor]:
    return run_recurrence(
        Cell(("Tanh",), "next = f(CLIP(SUM(0)));"),
        x,
        weights,
        recurrence,
        both_biases(bias),
        lengths,
        [hidden],
        None,
        **options,
    )


@operator(Kind.HEAVY, "GRU")
def gru(
    x: Tensor,
    weights: Tensor | Array,
    recurrence: Tensor | Array,
    bias: Tensor | Array | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | Array | None = None,
    linear_before_reset: int = 0,
    **options: Any,
) -> list[Tensor]:
    def gate(number: int) -> str:
        return f"f(CLIP(SUM({number}) + {inner(number)}))"

    def inner(number: int) -> str:
        """The second half of the bias goes with the recurrence."""
        return "0.0" if bias is None else f"EXTRA({3 + number})"

    if linear_before_reset:
        reset, preparation = f"{gate(1)} * (sums[2] + {inner(2)})", ""
    else:
        reset = f"from_gated(unit)[2] + {inner(2)}"
        preparation = (
            f"EACH_UNIT {{ vec4 sums = from_hidden(unit); gated[unit] = {gate(1)} * hidden[unit];"
            "} SYNCHRONISE multiply_gated(); SYNCHRONISE"
        )
    code = f"next = mix(g(CLIP(GIVEN(2) + {reset})), hidden[unit], {gate(0)});"
    return run_recurrence(
        Cell(("Sigmoid", "Tanh"), code, preparation),
        x,
        weights,
        recurrence,
        None if bias is None else bias[:, : bias.shape[1] // 2],
        lengths,
        [hidden],
        bias,
        **options,
    )


@operator(Kind.HEAVY, "LSTM")
def lstm(
    x: Tensor,
    weights: Tensor | Array,
    recurrence: Tensor | Array,
    bias: Tensor | Array | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | Array | None = None,
    cell: Tensor | Array | None = None,
    peepholes: Tensor | Array | None = None,
    input_forget: int = 0,
    **options: Any,
) -> list[Tensor]:
    def gate(number: int) -> str:
        peep = "" if peepholes is None else f" + EXTRA({number}) * cell"
        return f"f(CLIP(SUM({number}){peep}))"

    code = f"""
        float cell = STATE(1), admitted = {gate(0)};
        float kept = {"1.0 - admitted" if input_forget else gate(2)};
        cell = kept * cell + admitted * g(CLIP(SUM(3)));
        STATE(1) = cell;
        next = {gate(1)} * h(cell);"""
    return run_recurrence(
        Cell(("Sigmoid", "Tanh", "Tanh"), code),
        x,
        weights,
        recurrence,
        both_biases(bias),
        lengths,
        [hidden, cell],
        peepholes,
        **options,
    )
