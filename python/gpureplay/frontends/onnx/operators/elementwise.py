"""Arithmetic, logic and activations."""

import math
from functools import reduce, wraps

import numpy as np
from onnx.helper import tensor_dtype_to_np_dtype
from tinygrad import Tensor, dtypes

from ..compiler.tensors import computed_as, divide, filled, round_even, sizes, subtract, tensor
from ..values import Array, Unsupported
from .registry import MICROSOFT, Kind, borrow, operator, tinygrad_operator

borrow(
    Kind.POINTWISE,
    """
    Abs Acos And Asin Atanh BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Ceil Equal Erf Exp Floor Gelu
    Greater IsInf IsNaN LeakyRelu Less Log Mul Neg Not Or PRelu Reciprocal Selu Shrink Sigmoid Sqrt
    Swish ThresholdedRelu Where Xor""",
)
borrow(Kind.POINTWISE, "BiasGelu FastGelu Gelu", MICROSOFT)
borrow(Kind.POINTWISE, "Binarizer", "ai.onnx.ml")

# Below this, formulas that subtract nearly equal terms give way to a series.
SMALL = 0.05
# Above this, adding 1 to a square changes nothing, and the square may overflow.
LARGE = 1e6
# Every float above this is an even number.
ALL_EVEN = 2.0**24
# They add up to a full turn. The first two are short, so that their multiples are exact.
TURN_PARTS = (6.28125, 0.0019350051879882812, 3.019915981956753e-07)


def near_zero(x: Tensor, series: Tensor, otherwise: Tensor) -> Tensor:
    return ((x > -SMALL) & (x < SMALL)).where(series, otherwise)


def with_sign_of(x: Tensor, magnitude: Tensor) -> Tensor:
    return (x < 0).where(-magnitude, magnitude)


def keeping_nan(result: Tensor, *operands: Tensor) -> Tensor:
    """A GPU's maximum and minimum, and any test for a sign, drop a NaN that ONNX passes on."""
    for x in operands if result.is_floating_point() else ():
        result = x.isnan().where(x, result)
    return result


def borrow_keeping_nan(name: str) -> None:
    function = tinygrad_operator(name)

    @operator(Kind.POINTWISE, name)
    @wraps(function)
    def borrowed(*operands: Tensor, **attributes: float) -> Tensor:
        return keeping_nan(function(*operands, **attributes), *operands)


for borrowed_name in ("Celu", "Elu", "HardSigmoid", "Max", "Min", "Relu", "Sign"):
    borrow_keeping_nan(borrowed_name)


@operator(Kind.POINTWISE, "Clip")
def clip(x: Tensor, min: Tensor | None = None, max: Tensor | None = None) -> Tensor:
    """A bound that is left out is the type's last finite number."""
    if not x.is_floating_point():
        return x if min is None and max is None else x.clip(min, max)
    largest = float(np.finfo(np.float32).max)
    return keeping_nan(x.clip(-largest if min is None else min, largest if max is None else max), x)


operator(Kind.POINTWISE, "Sub")(subtract)


@operator(Kind.POINTWISE, "Add")
def add(a: Tensor, b: Tensor) -> Tensor:
    return a + b if dtypes.is_unsigned(a.dtype) else subtract(a, -b)


@operator(Kind.POINTWISE, "Sum")
def total(*terms: Tensor) -> Tensor:
    return reduce(add, terms)


@operator(Kind.POINTWISE, "Mean")
def mean(*terms: Tensor) -> Tensor:
    return total(*terms) / len(terms)


def within_a_turn(angle: Tensor) -> Tensor:
    """The GPU's own sine is off by 0.002 at an angle of 3,000."""
    turns = round_even(angle / math.tau)
    return reduce(subtract, (turns * part for part in TURN_PARTS), angle)


operator(Kind.POINTWISE, "Sin")(lambda x: within_a_turn(x).sin())
operator(Kind.POINTWISE, "Cos")(lambda x: within_a_turn(x).cos())
operator(Kind.POINTWISE, "Tan")(lambda x: within_a_turn(x).tan())


@operator(Kind.POINTWISE, "HardSwish")
def hard_swish(x: Tensor) -> Tensor:
    return x * (x / 6 + 0.5).maximum(0).minimum(1)


@operator(Kind.POINTWISE, "Softplus")
def softplus(x: Tensor) -> Tensor:
    return x.maximum(0) + log1p((-x.abs()).exp())


@operator(Kind.POINTWISE, "Acosh")
def acosh(x: Tensor) -> Tensor:
    return (x > LARGE).where(x.log() + math.log(2), x.acosh())


@operator(Kind.POINTWISE, "Tanh")
def tanh(x: Tensor) -> Tensor:
    return near_zero(x, x * (1 - x * x * (1 / 3 - x * x * (2 / 15))), x.tanh())


@operator(Kind.POINTWISE, "Expm1")
def expm1(x: Tensor) -> Tensor:
    return near_zero(x, x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24)))), x.exp() - 1)


@operator(Kind.POINTWISE, "Log1p")
def log1p(x: Tensor) -> Tensor:
    return near_zero(x, x * (1 - x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x / 5)))), (1 + x).log())


def half_exp(x: Tensor) -> Tensor:
    """It is finite a little further than exp(x) is."""
    return subtract(x, x.const_like(math.log(2))).exp()


@operator(Kind.POINTWISE, "Sinh")
def sinh(x: Tensor) -> Tensor:
    return near_zero(x, x * (1 + x * x / 6), half_exp(x) - half_exp(-x))


@operator(Kind.POINTWISE, "Cosh")
def cosh(x: Tensor) -> Tensor:
    return half_exp(x) + half_exp(-x)


@operator(Kind.POINTWISE, "Asinh")
def asinh(x: Tensor) -> Tensor:
    size = (x.abs() > LARGE).where(x.abs().log() + math.log(2), x.abs().asinh())
    return near_zero(x, x * (1 - x * x / 6), with_sign_of(x, size))


@operator(Kind.POINTWISE, "Atan")
def atan(x: Tensor) -> Tensor:
    size = x.abs()
    reduced = (size > 1).where(size.reciprocal(), size)
    angle = near_zero(reduced, reduced * (1 - reduced * reduced / 3), reduced.atan())
    return with_sign_of(x, (size > 1).where(math.pi / 2 - angle, angle))


@operator(Kind.POINTWISE, "Softsign")
def softsign(x: Tensor) -> Tensor:
    return divide(x, 1 + x.abs())


@operator(Kind.POINTWISE, "Mish")
def mish(x: Tensor) -> Tensor:
    return x * tanh(softplus(x))


@operator(Kind.POINTWISE, "QuickGelu", domain=MICROSOFT)
def quick_gelu(x: Tensor, alpha: float = 1.702) -> Tensor:
    return x * (x * alpha).sigmoid()


operator(Kind.POINTWISE, "Round")(round_even)


@operator(Kind.POINTWISE, "LessOrEqual")
def less_or_equal(a: Tensor, b: Tensor) -> Tensor:
    """tinygrad negates the opposite test, which is wrong for NaN."""
    return (a < b) | a.eq(b)


@operator(Kind.POINTWISE, "GreaterOrEqual")
def greater_or_equal(a: Tensor, b: Tensor) -> Tensor:
    return less_or_equal(b, a)


@operator(Kind.POINTWISE, "Div")
def div(a: Tensor, b: Tensor) -> Tensor:
    return divide(a, b) if a.is_floating_point() else a.div(b, rounding_mode="trunc")


def less_product(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """x - a * b, where they nearly cancel. Products of halves of 12 bits are exact."""

    def halves(number: Tensor) -> tuple[Tensor, Tensor]:
        upper = (number.bitcast(dtypes.int32) & ~0xFFF).bitcast(dtypes.float)
        return upper, subtract(number, upper)

    return reduce(subtract, (one * other for one in halves(a) for other in halves(b)), x)


@operator(Kind.POINTWISE, "Mod")
def mod(a: Tensor, b: Tensor, fmod: int = 0) -> Tensor:
    if not a.is_floating_point():
        return a.fmod(b) if fmod else a.mod(b)
    rest = a
    # A quotient past 2^24 is not exact, and what it leaves is reduced again.
    for _ in range(2):
        whole = divide(rest, b).trunc()
        rest = whole.eq(0).where(rest, less_product(rest, whole, b))
    # A quotient that rounded up to a whole number leaves a remainder of the wrong sign.
    model = a if fmod else b
    has_wrong_sign = rest.ne(0) & (rest < 0).ne(model < 0)
    return has_wrong_sign.where(rest + with_sign_of(model, b.abs()), rest)


def whole_power(base: Tensor, exponent: Tensor) -> Tensor:
    """By squaring, since floats would round. Past 63, only 0, 1 and -1 have powers that fit."""
    bits = exponent.clip(0, 62).int() & ~1 | (exponent & 1).int()
    result = base.const_like(1)
    for bit in range(6):
        result = (bits >> bit & 1).ne(0).where(result * base, result)
        base = base * base
    return result


def float_power(base: Tensor, exponent: Tensor | Array) -> Tensor:
    """As C's pow(): a huge exponent is even, and 1 to any power is 1."""
    if isinstance(exponent, np.ndarray) and (np.abs(exponent.astype(float)) < ALL_EVEN).all():
        return base.pow(tensor(exponent).float())
    exponent = tensor(exponent).float()
    is_huge = (exponent > ALL_EVEN) | (exponent < -ALL_EVEN)
    base = is_huge.where(base.abs(), base)
    return base.eq(1).where(1.0, base.pow(exponent))


@operator(Kind.POINTWISE, "Pow")
def power(base: Tensor, exponent: Tensor | Array) -> Tensor:
    if base.is_floating_point():
        return float_power(base, exponent)
    exponent = tensor(exponent)
    if exponent.is_floating_point():
        real = (base.float().log2() * exponent).exp2()
        whole = exponent.eq(exponent.trunc())
        return whole.where(power(base, exponent.int()), real.cast(base.dtype))
    return ((exponent < 0) & base.abs().ne(1)).where(0, whole_power(base, exponent))


@operator(Kind.POINTWISE, "BitShift")
def bit_shift(x: Tensor, amount: Tensor, direction: str) -> Tensor:
    """A GPU takes the amount modulo the width, where ONNX shifts every bit out."""
    fits = (amount >= 0) & (amount < x.dtype.bitsize)
    if direction == "LEFT":
        return fits.where(x << amount, 0)
    return fits.where(x >> amount, (x < 0).where(x.const_like(-1), 0) if x.dtype.min else 0)


@operator(Kind.POINTWISE, "Cast")
def cast(x: Tensor, to: int, saturate: int = 1, round_mode: str = "up") -> Tensor:
    """The last two attributes apply only to 8-bit floats."""
    return x.cast(computed_as(tensor_dtype_to_np_dtype(to)))


@operator(Kind.POINTWISE, "BitCast")
def bit_cast(x: Tensor, to: int) -> Tensor:
    target = tensor_dtype_to_np_dtype(to)
    if x.is_floating_point() and target.itemsize == 2:
        x = x.cast(dtypes.half)
    if x.dtype.itemsize != target.itemsize or target == np.float64:
        raise Unsupported("the GPU has no float64 tensors")
    if dtypes.bool in (x.dtype, computed_as(target)):
        return x.cast(computed_as(target))
    return (
        x.bitcast(dtypes.half).float() if target == np.float16 else x.bitcast(computed_as(target))
    )


@operator(Kind.POINTWISE, "Dropout")
def dropout(
    x: Tensor, ratio: float = 0.5, training_mode: bool = False, seed: int = 0
) -> tuple[Tensor, Tensor]:
    if training_mode and ratio:
        raise Unsupported("in training mode it is random, and a recording has no random source")
    return x, filled(sizes(x), True, dtypes.bool)
