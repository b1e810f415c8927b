"""Normalisations."""

import numpy as np
from tinygrad import Tensor

from ..compiler.tensors import as_computed, sizes, tensor
from ..values import Array
from .movement import along_axis
from .registry import MICROSOFT, Kind, borrow, operator
from .windows import slides, windows

borrow(Kind.REDUCTION, "InstanceNormalization LayerNormalization RMSNormalization")
borrow(Kind.REDUCTION, "SkipLayerNormalization", MICROSOFT)


def for_channels(values: Tensor | Array, x: Tensor) -> Tensor:
    """Before opset 9, the statistics may also vary over the image."""
    return along_axis(values, 1, x.ndim) if values.ndim == 1 else tensor(values)


@operator(Kind.POINTWISE, "BatchNormalization")
def batch_normalization(
    x: Tensor,
    scale: Tensor | Array,
    bias: Tensor | Array,
    mean: Tensor | Array,
    variance: Tensor | Array,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> list[Tensor]:
    running = []
    if training_mode:
        axes = (0, *range(2, x.ndim))
        current = x.mean(axes), x.var(axes, correction=0)
        running = [
            tensor(old) * momentum + new * (1 - momentum)
            for old, new in zip((mean, variance), current)
        ]
        mean, variance = current
    given = (scale, bias, mean, variance)
    known = [item.astype(np.float32) for item in given if isinstance(item, np.ndarray)]
    if len(known) == len(given):
        factor = known[0] * (1 / np.sqrt(known[3] + np.float32(epsilon)))
        scaled = as_computed(x * for_channels(factor, x))
        return [scaled + for_channels(known[1] - known[2] * factor, x)]
    scale, bias, mean, variance = (for_channels(item, x) for item in given)
    return [(x - mean) * (variance + epsilon).rsqrt() * scale + bias, *running]


@operator(Kind.REDUCTION, "GroupNormalization")
def group_normalization(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Tensor:
    """Before opset 21, the scale and bias have one value for each group."""
    normal = x.reshape(x.shape[0], num_groups, -1).layernorm(eps=epsilon)
    parts = normal.reshape(x.shape[0], scale.shape[0], -1)
    return (parts * scale.unsqueeze(1) + bias.unsqueeze(1)).reshape(x.shape)


@operator(Kind.REDUCTION, "LpNormalization")
def lp_normalization(x: Tensor, axis: int = -1, p: int = 2) -> Tensor:
    norm = x.abs().sum(axis, keepdim=True) if p == 1 else x.square().sum(axis, keepdim=True).sqrt()
    return norm.eq(0).where(0.0, x / norm)


@operator(Kind.HEAVY, "LRN")
def local_response_normalization(
    x: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Tensor:
    across_channels = slides(sizes(x)[1:2], [size], "SAME_UPPER")
    squares = windows(x.transpose(1, -1), across_channels, 0).square().sum(-1).transpose(1, -1)
    return x * (bias + squares * (alpha / size)).pow(-beta)
