"""RNN, GRU and LSTM. One workgroup takes a sequence through all its steps, in a single job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tinygrad import Tensor, dtypes

from ..compiler.tensors import empty, filled, run_glsl, sizes
from ..values import Unsupported
from .registry import Kind, operator

# Two vectors of floats must fit in the 16 KiB of shared memory that OpenGL ES promises.
LARGEST_HIDDEN_SIZE = 2048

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
KERNEL = """
shared float hidden[H], gated[H];
int lane, sequence, row;
#define EACH_UNIT for (int unit = lane; unit < H; unit += THREADS)
#define STATE(part) state[((part) * BATCH + sequence) * H + unit]
#define GIVEN(gate) projected[(row * GATES + (gate)) * H + unit]
#define EXTRA(part) extra[(part) * H + unit]
#define DOT(name, vector) float name(int gate, int unit) { \\
  float sum = 0.0; \\
  for (int k = 0; k < H; k++) sum += recurrence[(gate * H + unit) * H + k] * vector[k]; \\
  return sum; }
DOT(from_hidden, hidden)
DOT(from_gated, gated)
#define SUM(gate) (GIVEN(gate) + from_hidden(gate, unit))
#define SYNCHRONISE memoryBarrierShared(); barrier();
void main() {
  lane = int(gl_LocalInvocationID.x);
  sequence = int(gl_WorkGroupID.x);
  int count = clamp(lengths[sequence], 0, STEPS);
  EACH_UNIT {
    for (int part = 0; part < PARTS; part++)
      STATE(part) = count > 0 ? initial[(part * BATCH + sequence) * H + unit] : 0.0;
    for (int time = count; time < STEPS; time++)
      history[(time * BATCH + sequence) * H + unit] = 0.0;
  }
  for (int done = 0; done < count; done++) {
    row = (REVERSE == 1 ? count - 1 - done : done) * BATCH + sequence;
    EACH_UNIT hidden[unit] = STATE(0);
    SYNCHRONISE
    PREPARE
    EACH_UNIT {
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


def run_recurrence(
    cell: Cell,
    x: Tensor,
    weights: Tensor,
    recurrence: Tensor,
    bias: Tensor | None,
    lengths: Tensor | None,
    states: Sequence[Tensor | None],
    extra: Tensor | None,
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
    (steps, batch, _), (directions, rows, size) = sizes(x), sizes(recurrence)
    if size > LARGEST_HIDDEN_SIZE:
        raise Unsupported(f"its hidden size is past the limit of {LARGEST_HIDDEN_SIZE}")
    bodies = activation_functions(
        activations or cell.activations * directions, activation_alpha, activation_beta
    )
    zeros = filled((directions, batch, size), 0, dtypes.float)
    starts = [zeros if item is None else item.transpose(0, layout) for item in states]
    histories, ends = [], []
    for way in range(directions):
        macros = {
            "H": size,
            "BATCH": batch,
            "STEPS": steps,
            "GATES": rows // size,
            "PARTS": len(states),
            "REVERSE": int(way == 1 or direction == "reverse"),
            "CLIP(x)": f"clamp(x, {-clip!r}, {clip!r})" if clip else "(x)",
            "PREPARE": cell.preparation,
            "CELL": " ".join(cell.code.split()),
        }
        source = "".join(f"#define {name} {text}\n" for name, text in macros.items())
        own = bodies[way * len(cell.activations) :][: len(cell.activations)]
        source += "".join(
            f"float {name}(float x) {{ return {body}; }}\n" for name, body in zip("fgh", own)
        )
        history, end = run_glsl(
            source + KERNEL,
            batch,
            {
                "history": empty((steps, batch, size), dtypes.float),
                "state": empty((len(states), batch, size), dtypes.float),
            },
            {
                "projected": x @ weights[way].T + (0 if bias is None else bias[way]),
                "recurrence": recurrence[way],
                "initial": Tensor.stack(*(start[way] for start in starts)),
                "lengths": filled((batch,), steps, dtypes.int32) if lengths is None else lengths,
                **({} if extra is None else {"extra": extra[way]}),
            },
        )
        histories.append(history)
        ends.append(end)
    all_steps, last = Tensor.stack(*histories, dim=1), Tensor.stack(*ends, dim=1)
    return [
        all_steps.permute(2, 0, 1, 3) if layout else all_steps,
        *(last[part].transpose(0, layout) for part in range(len(states))),
    ]


def both_biases(bias: Tensor | None) -> Tensor | None:
    return None if bias is None else bias.unflatten(1, (2, -1)).sum(1)


@operator(Kind.HEAVY, "RNN")
def rnn(
    x: Tensor,
    weights: Tensor,
    recurrence: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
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
    weights: Tensor,
    recurrence: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
    linear_before_reset: int = 0,
    **options: Any,
) -> list[Tensor]:
    def gate(number: int) -> str:
        return f"f(CLIP(SUM({number}) + {inner(number)}))"

    def inner(number: int) -> str:
        """The second half of the bias goes with the recurrence."""
        return "0.0" if bias is None else f"EXTRA({3 + number})"

    if linear_before_reset:
        reset, preparation = f"{gate(1)} * (from_hidden(2, unit) + {inner(2)})", ""
    else:
        reset = f"from_gated(2, unit) + {inner(2)}"
        preparation = f"EACH_UNIT gated[unit] = {gate(1)} * hidden[unit]; SYNCHRONISE"
    code = f"next = mix(g(CLIP(GIVEN(2) + {reset})), hidden[unit], {gate(0)});"
    return run_recurrence(
        Cell(("Sigmoid", "Tanh"), code, preparation),
        x,
        weights,
        recurrence,
        None if bias is None else bias.chunk(2, 1)[0],
        lengths,
        [hidden],
        bias,
        **options,
    )


@operator(Kind.HEAVY, "LSTM")
def lstm(
    x: Tensor,
    weights: Tensor,
    recurrence: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
    cell: Tensor | None = None,
    peepholes: Tensor | None = None,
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
