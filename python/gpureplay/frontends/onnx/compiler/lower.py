"""Compiles a graph's steps to a plan, one layer at a time."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

import numpy as np
from tinygrad import Tensor, dtypes
from tinygrad.device import Buffer as Storage
from tinygrad.uop.ops import Ops, UOp

from .. import Refusal, first_line
from ..graph.requirements import ALL_MET, NO_NODE, Requirement
from ..graph.steps import Origin, Step, needed_for
from ..limits import LONGEST_NAME, check_job_count
from ..values import Array, Variable
from .carry import in_place, updates_in_place
from .kernels import Function, Scheduling, compiling, is_narrow
from .layers import stored_values
from .layouts import CHANNELS_FIRST, CHANNELS_LAST, with_channels_last
from .plan import Buffer, Kernel, Plan
from .tensors import WORD_SIZE, computed_as, empty, filled, sizes, tensor
from .weights import Weights, with_half_weights


def label(origins: Sequence[Origin]) -> str:
    text = ", ".join(dict.fromkeys(origin.label for origin in origins))
    printable = "".join(c if c.isprintable() else "_" for c in text).encode()
    if len(printable) <= LONGEST_NAME:
        return printable.decode()
    return printable[: LONGEST_NAME - 3].decode(errors="ignore") + "..."


def byte_count(value: Variable | Array) -> int:
    return math.prod(value.shape) * value.dtype.itemsize


def pack(x: Tensor, is_half: bool) -> Tensor:
    """Each thread writes a whole word of an output whose elements are narrower."""
    if is_half:
        x = x.cast(dtypes.half).bitcast(dtypes.uint16)
    each = WORD_SIZE // x.dtype.itemsize
    if each <= 1:
        return x
    bits, count = 32 // each, math.prod(sizes(x))
    fields = (x.cast(dtypes.uint32) & (1 << bits) - 1).reshape(count)
    fields = fields.pad(((0, -count % each),)).reshape(-1, each)
    shifts = Tensor.arange(0, 32, bits).cast(dtypes.uint32)
    return (fields << shifts).sum(1)


class Lowering:
    def __init__(
        self, steps: Sequence[Step], scheduling: Scheduling, constants: dict[bytes, Buffer]
    ) -> None:
        self.scheduling, self.channels_last = scheduling, with_channels_last(steps)
        self.weights = Weights(steps, scheduling.bits, scheduling.halves)
        self.plan = Plan()
        # Values are kept as UOps, because tinygrad visits every live Tensor when it schedules.
        self.values: dict[Variable, UOp] = {}
        # For each value, the nodes whose work is not yet in a kernel.
        self.origins: dict[Variable, list[Origin]] = {}
        self.buffers: dict[UOp, Buffer] = {}
        self.packed: set[Buffer] = set()
        self.constants = constants

    def add_input(self, name: str, variable: Variable) -> None:
        dtype = computed_as(variable.dtype)
        port = empty(variable.shape, dtypes.half if variable.dtype == np.float16 else dtype)
        self.plan.inputs[name] = self.buffers[port.uop.base] = Buffer(byte_count(variable))
        self.packed.add(self.plan.inputs[name])
        self.values[variable] = port.cast(dtype).uop

    def add_constant(self, target: UOp, source: UOp) -> None:
        """Equal constants are stored once."""
        contents = np.asarray(cast(Storage, source.buffer)._buf).reshape(-1).view(np.uint8)
        key = hashlib.sha256(contents.data).digest()
        self.buffers[target] = self.constants.setdefault(key, Buffer(contents.size, contents))
        self.packed.add(self.buffers[target])

    def add_kernel(self, ast: UOp, arguments: Sequence[UOp], origins: Sequence[Origin]) -> None:
        for x in arguments:
            self.buffers.setdefault(x, Buffer(x.max_numel() * max(x.dtype.itemsize, WORD_SIZE)))
        buffers = [self.buffers[x] for x in arguments]
        packed = (
            at for at, x in enumerate(arguments) if is_narrow(x) and buffers[at] in self.packed
        )
        function = Function(ast, frozenset(packed))
        shader = self.scheduling.compile(function)
        bound = [buffers[slot] for slot in shader.slots]
        self.plan.kernels.append(
            Kernel(label(origins), shader.source, shader.groups, bound, function)
        )
        check_job_count(len(self.plan.kernels))

    def schedule(self, results: Sequence[Tensor], origins: Sequence[Origin]) -> None:
        """Afterwards each result stands for the buffer that its kernel wrote."""
        for call in Tensor.schedule_linear(*results).src:
            ast, *arguments = call.src
            if ast.op is Ops.COPY:
                self.add_constant(*arguments)
            else:
                self.add_kernel(ast, arguments, origins)

    def with_stored_weights(self, step: Step) -> Step:
        if found := self.weights.stand_in(step):
            position, stored = found
            variable = Variable(sizes(stored), np.dtype(np.float32))
            self.values[variable] = stored.uop
            inputs = [variable if at == position else x for at, x in enumerate(step.inputs)]
            step = replace(step, inputs=inputs)
        return with_half_weights(step) if self.scheduling.halves else step

    def add_step(self, step: Step, stored: set[Variable]) -> None:
        earlier = [origin for x in step.variable_inputs() for origin in self.origins.get(x, ())]
        origins = sorted({*earlier, step.origin})
        with blaming(origins):
            step = self.with_stored_weights(step)
            results = step.apply(lambda variable: Tensor(self.values[variable]))
            kept = {
                x: (
                    result.permute(CHANNELS_LAST) if x in self.channels_last else result
                ).contiguous()
                for x, result in results.items()
                if x in stored
            }
            if kept:
                self.schedule(list(kept.values()), origins)
            kept |= {x: kept[x].permute(CHANNELS_FIRST) for x in self.channels_last & kept.keys()}
        for variable, result in (results | kept).items():
            self.values[variable] = result.uop
            self.origins[variable] = [] if variable in kept else origins

    def add_output(self, name: str, value: Variable | Array) -> None:
        origins = self.origins.get(value) if isinstance(value, Variable) else None
        origins = origins or [Origin(-1, name, "")]
        with blaming(origins):
            result = (
                self.blanked(value, Tensor(self.values[value]))
                if isinstance(value, Variable)
                else tensor(value)
            )
            result = pack(result, value.dtype == np.float16)
            if result.uop.base.op is Ops.COPY:
                # Or tinygrad would take the port itself for the constant, and write no kernel.
                self.schedule([result], origins)
            self.write_port(name, result, byte_count(value), origins)

    def write_port(self, name: str, result: Tensor, size: int, origins: Sequence[Origin]) -> None:
        port = empty(sizes(result), result.dtype)
        self.plan.outputs[name] = self.buffers[port.uop.base] = Buffer(size)
        self.schedule([port.assign(result)], origins)

    def blanked(self, variable: Variable, x: Tensor) -> Tensor:
        """x has the variable's rows. Padding reads -1 in signed integers, and 0 in other types."""
        if not variable.rows:
            return x
        axis, count = variable.rows.axis, Tensor(self.values[variable.rows.count])
        positions = Tensor.arange(x.shape[axis]).reshape(-1, *[1] * (x.ndim - axis - 1))
        blank = filled((), -1 if x.dtype in dtypes.sints else 0, x.dtype)
        return (positions < count.reshape(()).int()).where(x, blank)

    def is_broken(self, required: Requirement) -> Tensor:
        x = Tensor(self.values[required.operand])
        x = x if x.dtype == dtypes.int32 else x.cast(dtypes.int64)
        low, high = (tensor(end.astype(np.int32)) for end in (required.low, required.high))
        inside = (x >= low) & (x <= high)
        broken = self.blanked(required.operand, inside if required.is_excluded else ~inside).any()
        for condition, taken in required.step.branches:
            broken = broken & Tensor(self.values[condition]).reshape(()).eq(taken)
        return broken

    def add_check(self, name: str, requirements: Sequence[Requirement]) -> None:
        """Each requirement has a kernel, since a kernel can read only a few buffers."""
        failed = filled((1,), NO_NODE, dtypes.int32)
        for required in reversed(requirements):
            origins = [required.step.origin]
            with blaming(origins):
                failed = self.is_broken(required).where(origins[0].index, failed)
                if required is requirements[0]:
                    self.write_port(name, failed, WORD_SIZE, origins)
                else:
                    self.schedule([failed := failed.contiguous()], origins)


@contextmanager
def blaming(origins: Sequence[Origin]) -> Iterator[None]:
    try:
        yield
    except (MemoryError, Refusal):
        raise
    except Exception as error:
        raise Refusal(
            f"{', '.join(map(str, origins))}: can't be compiled: {first_line(error)}"
        ) from error


def lower(
    steps: Sequence[Step],
    inputs: Mapping[str, Variable],
    outputs: Mapping[str, Variable | Array],
    scheduling: Scheduling,
    checked: Sequence[Requirement] = (),
    observed: Sequence[Variable] = (),
    constants: dict[bytes, Buffer] | None = None,
) -> Plan:
    """Observed values follow the outputs. They get kernels of their own, and change no other.

    Plans that are given the same `constants` store those that they have in common once.
    """
    computed = [x for x in outputs.values() if isinstance(x, Variable)]
    computed += [x.operand for x in checked]
    computed += [condition for x in checked for condition, _ in x.step.branches]
    computed += [x.rows.count for x in computed if x.rows]
    steps = needed_for(steps, computed)
    updates = updates_in_place(steps, inputs, outputs, computed)
    steps = [in_place(step) if step in updates.values() else step for step in steps]
    stored = stored_values(steps, computed)
    stored.update(x for step in updates.values() for x in step.variable_outputs())
    lowering = Lowering(steps, scheduling, {} if constants is None else constants)
    with compiling():
        for name, variable in inputs.items():
            lowering.add_input(name, variable)
        stored -= set(inputs.values())
        for step in steps:
            lowering.add_step(step, stored)
        for name, value in outputs.items():
            if value is ALL_MET:
                lowering.add_check(name, checked)
            elif name in updates:
                lowering.plan.outputs[name] = lowering.plan.inputs[name]
            else:
                lowering.add_output(name, value)
        for step in steps if observed else ():
            if stored.isdisjoint(step.variable_outputs()):
                lowering.add_step(step, set(step.variable_outputs()))
        for number, value in enumerate(observed):
            lowering.add_output(f"={number}", value)
    return lowering.plan
