"""Fourier transforms, as products with a table of sines and cosines."""

import numpy as np
from tinygrad import Tensor

from ..compiler.tensors import in_memory, sizes, tensor
from ..limits import check_tensor_size
from ..values import Array, Unsupported
from .registry import Kind, operator


def transform(x: Tensor, length: int, inverse: int, onesided: int) -> Tensor:
    """Along the last axis but one. The last holds a real part, and perhaps an imaginary one."""
    given, parts = sizes(x)[-2:]
    check_tensor_size((given, length, 4))
    units: Array = np.eye(given)[:, None, :] * np.array([1, 1j])[:parts, None]
    if inverse and onesided:
        table = np.fft.irfft(units, length)[..., None]
    else:
        spectra = np.fft.ifft(units, length) if inverse else np.fft.fft(units, length)
        spectra = spectra[..., : length // 2 + 1] if onesided else spectra
        table = np.stack([spectra.real, spectra.imag], -1)
    product = in_memory(x).flatten(-2) @ tensor(table.reshape(given * parts, -1))
    return product.unflatten(-1, table.shape[2:])


@operator(Kind.HEAVY, "DFT", since=20)
def dft(x: Tensor, length: int = 0, axis: int = -2, inverse: int = 0, onesided: int = 0) -> Tensor:
    given = sizes(x)[axis]
    length = length or (2 * (given - 1) if inverse and onesided else given)
    return transform(x.transpose(axis, -2), length, inverse, onesided).transpose(axis, -2)


@operator(Kind.HEAVY, "DFT")
def dft_by_attribute(
    x: Tensor, length: int = 0, axis: int = 1, inverse: int = 0, onesided: int = 0
) -> Tensor:
    return dft(x, length, axis, inverse, onesided)


@operator(Kind.HEAVY, "STFT")
def stft(
    signal: Tensor, step: int, window: Tensor | None = None, length: int = 0, onesided: int = 1
) -> Tensor:
    if window is None and not length:
        raise Unsupported("it has neither a window nor a frame length")
    length = length if window is None else sizes(window)[0]
    frames = signal.reshape(*signal.shape[:2], -1).transpose(1, 2)._pool((length,), step)
    frames = frames if window is None else frames * window
    return transform(frames.permute(0, 2, 3, 1), length, 0, onesided)
