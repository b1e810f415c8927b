"""How values become tinygrad's tensors, and the operations that tinygrad lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from tinygrad import Tensor, dtypes
from tinygrad.dtype import DType
from tinygrad.uop.ops import KernelInfo, Ops, UOp

from ..values import Array, Sizes, Unsupported, Variable

# tinygrad never opens this device. Its name selects no views of buffers, and 8 buffers a kernel.
DEVICE = "WEBGPU"

# A call of a GLSL function, whose second operand is a place in this list. tinygrad has no such
# operation, so it borrows one that has no meaning or rules for floats.
CALL_FUNCTION = Ops.THREEFRY
CALLABLE = ("roundEven", "opaque")

INT32_MAX = 2**31 - 1
WORD_SIZE = 4
WORKGROUP_SIZE = 64
MOST_GROUPS = 65535

# Every float is computed as float32.
COMPUTED_AS = {
    "bool": dtypes.bool,
    "float16": dtypes.float32,
    "float32": dtypes.float32,
    "float64": dtypes.float32,
    "int8": dtypes.int8,
    "int16": dtypes.int16,
    "int32": dtypes.int32,
    "int64": dtypes.int64,
    "uint8": dtypes.uint8,
    "uint16": dtypes.uint16,
    "uint32": dtypes.uint32,
    "uint64": dtypes.uint64,
}


def computed_as(dtype: np.dtype[Any]) -> DType:
    if dtype.name not in COMPUTED_AS:
        kind = "string" if dtype.kind in "OSU" else dtype.name
        raise Unsupported(f"the GPU has no {kind} tensors")
    return COMPUTED_AS[dtype.name]


def sizes(x: Tensor) -> Sizes:
    """tinygrad's shapes may be symbolic, but ours never are."""
    return cast(Sizes, x.shape)


def empty(shape: Sizes, dtype: DType) -> Tensor:
    return Tensor.empty(*shape, dtype=dtype, device=DEVICE)


def placeholder(variable: Variable) -> Tensor:
    return empty(variable.shape, computed_as(variable.dtype))


def filled(shape: Sizes, value: float, dtype: DType) -> Tensor:
    return Tensor.full(shape, value, dtype=dtype, buffer=False)


def tensor(value: Tensor | Array) -> Tensor:
    """A single number goes into the kernel's code. float16 stays that size in memory."""
    if isinstance(value, Tensor):
        return value
    dtype = computed_as(value.dtype)
    if value.size <= 1:
        return filled(value.shape, value.item() if value.size else 0, dtype)
    stored = np.ascontiguousarray(value, np.float32 if value.dtype == np.float64 else None)
    return Tensor(stored, device=DEVICE).cast(dtype)


def collapsed(value: Tensor | Array) -> Tensor:
    """A constant that is the same everywhere costs no load."""
    is_uniform = isinstance(value, np.ndarray) and (value == value.flat[0]).all()
    return tensor(value.reshape(-1)[:1].reshape((1,) * value.ndim) if is_uniform else value)


def permuted(value: Tensor | Array, order: Sequence[int]) -> Tensor:
    """A constant is rearranged now, and not on every run."""
    return value.permute(order) if isinstance(value, Tensor) else tensor(value.transpose(order))


def stored_as(value: Tensor | Array, order: Sequence[int]) -> Tensor:
    """A constant lies in memory with its axes in this order, so that a load gets several."""
    if isinstance(value, Tensor):
        return value
    return permuted(value, order).permute(np.argsort(order).tolist())


def inner_axis(x: Tensor) -> int | None:
    """The axis along which a view's neighbours are neighbours in memory, if it is plain to see."""
    views, u = [], x.uop
    while u.op in (Ops.PERMUTE, Ops.RESHAPE, Ops.SHRINK, Ops.CAST):
        views.append(u)
        u = u.src[0]
    if u.op not in (Ops.BUFFER, Ops.COPY, Ops.CONTIGUOUS):
        return None
    # Its pages are never touched, unless a reshape has to copy.
    likeness = np.empty(cast(Sizes, u.shape), np.uint8)
    for view in reversed(views):
        if view.op is Ops.PERMUTE:
            likeness = likeness.transpose(view.marg)
        elif view.op is Ops.SHRINK:
            likeness = likeness[tuple(map(slice, cast(Sizes, view.shape)))]
        else:
            likeness = likeness.reshape(cast(Sizes, view.shape))
    found = (at for at, size in enumerate(likeness.shape) if size > 1 and likeness.strides[at] == 1)
    return next(found, None)


def is_computed(x: Tensor) -> bool:
    """Whether it depends on anything but constants."""
    return any(u.op is Ops.BUFFER for u in x.uop.toposort(lambda u: u.op is not Ops.COPY))


def in_aligned_rows(x: Tensor) -> Tensor:
    """A copy, each of whose rows starts on a vector's boundary."""
    width = sizes(x)[-1]
    return x.pad((0, -width % 4)).contiguous()[..., :width]


def in_memory(x: Tensor) -> Tensor:
    """Keeps the work behind x out of a kernel that reads each element many times."""
    base = x.uop.base
    base = base.src[0].base if base.op is Ops.CAST else base
    is_packed = not is_computed(x) and any(u.op is Ops.COPY for u in x.uop.toposort())
    return x if is_packed or base.op in (Ops.BUFFER, Ops.CONTIGUOUS) else x.contiguous()


def divide(a: Tensor, b: Tensor) -> Tensor:
    """Rounds as a CPU does. The GPU's own a * (1 / b) can make floor(49 / 49) zero."""
    a, b = a._broadcasted(b)
    return a.alu(Ops.FDIV, b)


def subtract(a: Tensor, b: Tensor) -> Tensor:
    """tinygrad and Mesa regroup sums, which would turn x + (mask * 1e9 - 1e9) into 0.

    Neither regroups this: tinygrad has no rules for it, and the shader hides its constants.
    """
    a, b = a._broadcasted(b)
    return a.alu(Ops.SUB, b)


def flip_negatives(bits: Tensor) -> Tensor:
    return bits ^ ((bits >> 31) & INT32_MAX)


def ranks(x: Tensor) -> Tensor:
    """Integers in the order of the floats, with NaN last. A GPU's own maximum drops a NaN."""
    if not x.is_floating_point():
        return x
    return x.isnan().where(INT32_MAX, flip_negatives(x.bitcast(dtypes.int32)))


def from_ranks(ranked: Tensor, dtype: DType) -> Tensor:
    return flip_negatives(ranked).bitcast(dtype) if dtypes.is_float(dtype) else ranked


def largest(x: Tensor, axes: Sequence[int], keepdim: bool = False) -> Tensor:
    if 0 in x.shape:
        return x.max(tuple(axes), keepdim)
    return from_ranks(ranks(x).max(tuple(axes), keepdim), x.dtype)


def call_function(name: str, x: Tensor) -> Tensor:
    return x.alu(CALL_FUNCTION, x.const_like(CALLABLE.index(name)))


def round_even(x: Tensor) -> Tensor:
    """tinygrad's own adds a half, which a compiler may fuse with the product before it."""
    return call_function("roundEven", x)


def as_computed(x: Tensor) -> Tensor:
    """Keeps x's last product from being fused or regrouped with what follows, as on a CPU.

    Before a quantisation, one different bit can change a value by a whole step.
    """
    return call_function("opaque", x)


@dataclass(frozen=True)
class WrittenKernel(KernelInfo):
    """A kernel in GLSL, for loops whose rounds depend on each other."""

    body: str = ""
    names: tuple[str, ...] = ()
    output_count: int = 0
    groups: int = 1
    threads: int = WORKGROUP_SIZE


def groups_for(elements: int) -> int:
    """For a kernel whose threads stride over the elements, if there are too many for one each."""
    return min(-(-elements // WORKGROUP_SIZE), MOST_GROUPS)


def macros(**values: object) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def run_glsl(
    body: str,
    groups: int,
    outputs: dict[str, Tensor],
    inputs: dict[str, Tensor],
    threads: int = WORKGROUP_SIZE,
) -> list[Tensor]:
    """The body sees each tensor as a flat array of that name. No element may be under 32 bits."""
    info = WrittenKernel(
        body=body,
        names=(*outputs, *inputs),
        output_count=len(outputs),
        groups=groups,
        threads=threads,
    )
    stored = [x.clone(DEVICE) if x.uop.device is None else x.contiguous() for x in inputs.values()]
    results = Tensor.custom_kernel(
        *outputs.values(), *stored, fxn=lambda *buffers: UOp.sink(*buffers, arg=info)
    )
    return results[: len(outputs)]
