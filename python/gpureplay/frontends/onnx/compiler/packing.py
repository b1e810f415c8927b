"""Weights of 8 or 4 bits, which a kernel widens as it loads them."""

from dataclasses import dataclass

import numpy as np
from tinygrad import Tensor, dtypes

from ..values import Array
from .tensors import collapsed, tensor

BLOCK = 32  # rows that share a scale
WORD_BITS = 32


@dataclass
class Packed:
    """A matrix whose elements are (code - zero) * scale.

    Scales and zeros have a row for each block of its rows, and a column for each of its own or one.
    """

    codes: Array
    scales: Array
    zeros: Array
    bits: int

    def values(self) -> Array:
        blocks = self.codes.reshape(len(self.scales), -1, self.codes.shape[1]).astype(np.float32)
        return np.reshape((blocks - self.zeros[:, None]) * self.scales[:, None], self.codes.shape)

    def words(self) -> Array:
        """A word holds neighbours in a row, since a thread works on several columns."""
        each = WORD_BITS // self.bits
        codes = np.pad(self.codes, ((0, 0), (0, -self.codes.shape[1] % each)))
        packed = codes if self.bits == 8 else codes[:, ::2] | codes[:, 1::2] << 4
        return np.ascontiguousarray(packed).view("<u4")

    def widened(self) -> Tensor:
        rows, columns = self.codes.shape
        shifts = Tensor.arange(0, WORD_BITS, self.bits).cast(dtypes.uint32)
        fields = tensor(self.words()).unsqueeze(2) >> shifts & (1 << self.bits) - 1
        codes = fields.reshape(len(self.scales), rows // len(self.scales), -1)[..., :columns]
        zeros, scales = (collapsed(x[:, None]).float() for x in (self.zeros, self.scales))
        return ((codes.float() - zeros) * scales).reshape(rows, columns)


def rounded(matrix: Array, bits: int) -> Packed | None:
    """Each block's element of the greatest magnitude gets the lowest code, as in ggml's Q4_0.

    Rounding the result again changes nothing. A matrix whose scales float16 can't hold gives None.
    """
    if matrix.dtype != np.float32 or matrix.ndim != 2 or len(matrix) % BLOCK:
        return None
    half, blocks = 1 << bits - 1, matrix.reshape(-1, BLOCK, matrix.shape[1])
    low, high = blocks.min(1), blocks.max(1)
    exact = np.where(high > -low, high, low) / -half
    if not (np.abs(exact) <= np.finfo(np.float16).max).all():
        return None
    # Rounding toward zero keeps that code the lowest, even where the scale is subnormal.
    nearest = exact.astype(np.float16)
    scales = np.where(np.abs(nearest) > np.abs(exact), np.nextafter(nearest, 0), nearest)
    steps = np.rint(blocks / np.where(scales, scales, 1)[:, None])
    codes = (np.clip(steps, -half, half - 1) + half).astype(np.uint8).reshape(matrix.shape)
    return Packed(codes, scales, np.full((len(scales), 1), half, np.uint8), bits)
