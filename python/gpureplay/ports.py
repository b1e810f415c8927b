"""A network's ports, and the arrays that go through them."""

import math
import os
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .library import PortInfo, PortMap

Array = NDArray[Any]
Role = Literal["input", "output", "weight", "state"]

# These three are in the order of gr.h's enums.
ROLES: tuple[Role, ...] = ("input", "output", "weight", "state")
TYPES = tuple(map(np.dtype, "u1 f4 f2 i1 u1 i2 u2 i4 u4 i8 u8 ?".split()))  # noqa: SIM905
BY_ADDRESS, BY_VALUE, BY_EITHER = range(3)


@dataclass(frozen=True, slots=True)
class Port:
    """`domain` is the lowest and highest value that it may hold, or None for any."""

    name: str
    role: Role
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    domain: tuple[float, float] | None
    is_required: bool
    index: int
    size: int


def port_of(index: int, info: PortInfo) -> Port:
    return Port(
        name=os.fsdecode(info.name),
        role=ROLES[info.role],
        shape=tuple(info.shape[: info.rank]),
        dtype=TYPES[info.type],
        domain=(info.low, info.high) if info.domain else None,
        is_required=ROLES[info.role] != "output" and info.binding == BY_ADDRESS,
        index=index,
        size=info.size,
    )


def without_ones(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]


def array_for(port: Port, value: ArrayLike) -> Array:
    """Floats may be rounded to the port's type. Nothing else may change on the way."""
    array = np.asarray(value)
    if array.shape != port.shape and without_ones(array.shape) != without_ones(port.shape):
        raise ValueError(f"port {port.name!r} has the shape {port.shape}, not {array.shape}")
    if array.dtype == port.dtype:
        return np.ascontiguousarray(array)
    if array.dtype.kind not in ("fiub" if port.dtype.kind == "f" else "iub"):
        raise TypeError(f"port {port.name!r} takes {port.dtype}, not {array.dtype}")
    with np.errstate(over="ignore"):
        converted = np.ascontiguousarray(array, port.dtype).reshape(array.shape)
    if port.dtype.kind == "f":
        fits = np.array_equal(np.isinf(converted), np.isinf(array))
    else:
        fits = np.array_equal(converted, array)
    if not fits:
        raise ValueError(f"port {port.name!r} takes {port.dtype}, which cannot hold these values")
    return converted


def view_of(port: Port, layout: PortMap, pages: Any) -> Array:
    """It has the port's shape where strides can express that, and else the layout's loops."""
    loops = layout.loops[: layout.loop_count]
    counts = tuple(loop.count for loop in loops)
    view: Array = np.ndarray(
        counts, TYPES[layout.stored_type], pages, strides=tuple(loop.stride for loop in loops)
    )
    if math.prod(counts) == math.prod(port.shape):
        shaped = view.reshape(port.shape)
        view = shaped if np.may_share_memory(shaped, view) else view
    view.flags.writeable = port.role == "input"
    return view
