"""64-bit integers in GLSL, as a uvec2 whose low word is first.

tinygrad's own emulation divides wrongly, and unrolls each division into thousands of operations.
"""

from tinygrad import dtypes
from tinygrad.dtype import DType
from tinygrad.uop.ops import Ops

TYPE = "uvec2"

# mul64 avoids umulExtended, which Mesa 22.3 folds wrongly when a factor is a constant.
FUNCTIONS = """
uvec2 add64(uvec2 a, uvec2 b) { return uvec2(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x)); }
uvec2 sub64(uvec2 a, uvec2 b) { return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x)); }
uvec2 mul64(uvec2 a, uvec2 b) {
  uint a0 = a.x & 0xffffu, a1 = a.x >> 16, b0 = b.x & 0xffffu, b1 = b.x >> 16;
  uint first = a1 * b0 + (a0 * b0 >> 16), second = a0 * b1 + (first & 0xffffu);
  return uvec2(a.x * b.x, a1 * b1 + (first >> 16) + (second >> 16) + a.x * b.y + a.y * b.x);
}
bool is_negative(uvec2 a, bool is_signed) { return is_signed && int(a.y) < 0; }
uvec2 negated_if(bool condition, uvec2 a) { return condition ? sub64(uvec2(0u), a) : a; }
bool less64(uvec2 a, uvec2 b, bool is_signed) {
  return a.y == b.y ? a.x < b.x : is_signed ? int(a.y) < int(b.y) : a.y < b.y;
}
uvec2 shl64(uvec2 a, uint count) {
  uint n = count & 31u;
  return count > 31u ? uvec2(0u, a.x << n) : uvec2(a.x << n, a.y << n | a.x >> 1 >> (31u - n));
}
uvec2 shr64(uvec2 a, uint count, bool is_signed) {
  uint n = count & 31u, fill = is_negative(a, is_signed) ? ~0u : 0u;
  uint high = a.y >> n | fill << 1 << (31u - n);
  return count > 31u ? uvec2(high, fill) : uvec2(a.x >> n | a.y << 1 << (31u - n), high);
}
uvec2 div64(uvec2 a, uvec2 b, bool is_signed) {
  uvec2 q = negated_if(is_negative(a, is_signed), a), d = negated_if(is_negative(b, is_signed), b);
  uvec2 rest = uvec2(0u);
  if ((q.y | d.y) == 0u) {
    q.x /= max(d.x, 1u);
  } else {
    for (int bit = 0; bit < 64; bit++) {
      bool fits = int(rest.y) < 0;
      rest = shl64(rest, 1u) | uvec2(q.y >> 31, 0u);
      fits = fits || !less64(rest, d, false);
      q = shl64(q, 1u) | uvec2(uint(fits), 0u);
      rest = fits ? sub64(rest, d) : rest;
    }
  }
  return negated_if(is_negative(a ^ b, is_signed), q);
}
float to_float(uvec2 a, bool is_signed) {
  uvec2 size = negated_if(is_negative(a, is_signed), a);
  float value = float(size.y) * 4294967296.0 + float(size.x);
  return is_negative(a, is_signed) ? -value : value;
}
uvec2 from_float(float x) {
  float high = trunc(abs(x) / 4294967296.0);
  return negated_if(x < 0.0, uvec2(uint(abs(x) - high * 4294967296.0), uint(high)));
}
"""

# Bitwise operations and tests of equality work on a uvec2 as they are.
OPERATIONS = {
    Ops.ADD: "add64({0}, {1})",
    Ops.SUB: "sub64({0}, {1})",
    Ops.NEG: "negated_if(true, {0})",
    Ops.MUL: "mul64({0}, {1})",
    Ops.CDIV: "div64({0}, {1}, {signed})",
    Ops.CMOD: "sub64({0}, mul64(div64({0}, {1}, {signed}), {1}))",
    Ops.SHL: "shl64({0}, {1}.x)",
    Ops.SHR: "shr64({0}, {1}.x, {signed})",
    Ops.CMPLT: "less64({0}, {1}, {signed})",
    Ops.MAX: "less64({0}, {1}, {signed}) ? {1} : {0}",
}


def is_signed(dtype: DType) -> str:
    return "true" if dtype in dtypes.sints else "false"


def literal(number: int) -> str:
    return f"uvec2({number & 0xFFFFFFFF}u, {number >> 32 & 0xFFFFFFFF}u)"


def widened(text: str, source: DType) -> str:
    if dtypes.is_float(source):
        return f"from_float({text})"
    return f"uvec2(uint({text}), {f'uint({text} >> 31)' if source in dtypes.sints else '0u'})"


def shortened(text: str, source: DType, wanted: str) -> str:
    if wanted == "float":
        return f"to_float({text}, {is_signed(source)})"
    return f"({text} != uvec2(0u))" if wanted == "bool" else f"{wanted}({text}.x)"
