"""Compiles a capture to a plan, and finds which state it reads and writes."""

import hashlib
from collections.abc import Mapping
from typing import cast

from tinygrad import Tensor
from tinygrad.device import Buffer as Storage
from tinygrad.uop.ops import Ops, UOp

from ..onnx import Refusal, first_line
from ..onnx.compiler.kernels import TARGET, Scheduling, is_narrow
from ..onnx.compiler.lower import Lowering, pack
from ..onnx.compiler.plan import Buffer, Plan
from ..onnx.compiler.tensors import WORD_SIZE, empty, sizes
from ..onnx.graph.steps import Origin
from .capture import Capture, for_the_gpu, undeclared
from .subject import contents_of


def size_of(memory: UOp) -> int:
    return memory.max_numel() * memory.dtype.itemsize


def written_by(call: UOp) -> list[UOp]:
    ast, *arguments = call.src
    if ast.op is Ops.COPY:
        return arguments[:1]
    targets = (u.src[0].buf_uop for u in ast.toposort() if u.op is Ops.STORE)
    return [arguments[x.arg.slot] for x in targets if x.op is Ops.PARAM]


def check_supported(call: UOp) -> None:
    ast, *arguments = call.src
    if ast.op not in (Ops.SINK, Ops.COPY) or any(
        x.op is not Ops.BUFFER or not isinstance(x.device, str) for x in arguments
    ):
        raise Refusal("it uses several devices, or a kernel that was compiled for another")
    for u in (*arguments, *ast.toposort()):
        is_typed = u.op in (Ops.BUFFER, Ops.CAST, Ops.BITCAST) and u.dtype.bitsize <= 64
        if is_typed and u.dtype not in TARGET.supported_dtypes():
            raise Refusal(f"the GPU has no {u.dtype.name} tensors")


class CaptureLowering(Lowering):
    """Ports and constants are packed, and kernels can write only whole words."""

    def __init__(self, scheduling: Scheduling, constants: dict[bytes, Buffer], name: str) -> None:
        super().__init__([], scheduling, constants)
        self.name = name
        self.state: dict[UOp, str] = {}
        self.written: set[UOp] = set()

    def origin(self) -> list[Origin]:
        return [Origin(-1, f"{self.name}#{len(self.plan.kernels)}", "")]

    def add_port(self, name: str, memory: UOp) -> None:
        self.plan.inputs[name] = self.buffers[memory] = Buffer(size_of(memory))
        self.packed.add(self.buffers[memory])

    def flat(self, memory: UOp, buffer: Buffer) -> Tensor:
        """A tensor of our own device that stands for the buffer."""
        tensor = empty((memory.max_numel(),), memory.dtype)
        self.buffers[tensor.uop.base] = buffer
        return tensor

    def copy(self, memory: UOp, source: Buffer, target: Buffer) -> None:
        self.schedule([self.flat(memory, target).assign(self.flat(memory, source))], self.origin())

    def prepare_to_read(self, memory: UOp) -> None:
        if memory in self.buffers:
            return
        if not cast(Storage, memory.buffer).is_allocated():
            raise Refusal(
                "it reads a tensor that is empty, or that an earlier call made; "
                "put such a tensor in `state`, and change it with assign()"
            )
        contents = contents_of(memory)
        key = hashlib.sha256(contents.data).digest()
        self.buffers[memory] = self.constants.setdefault(key, Buffer(contents.size, contents))
        self.packed.add(self.buffers[memory])

    def prepare_to_write(self, memory: UOp) -> None:
        """State of whole words is written in place. Any other port or constant is copied first."""
        is_state, old = memory in self.state, self.buffers.get(memory)
        if not is_state and cast(Storage, memory.buffer).is_allocated():
            raise undeclared(f"a tensor of {memory.max_numel()} elements")
        self.written.add(memory)
        if old is None or (old in self.packed and (is_narrow(memory) or not is_state)):
            self.buffers[memory] = Buffer(max(size_of(memory), memory.max_numel() * WORD_SIZE))
            if old:
                self.copy(memory, old, self.buffers[memory])

    def add_call(self, call: UOp) -> None:
        check_supported(call)
        (ast, *arguments), targets = call.src, written_by(call)
        for memory in arguments:
            if memory not in targets:
                self.prepare_to_read(memory)
        is_new = arguments[0] not in self.buffers
        for memory in targets:
            self.prepare_to_write(memory)
        if ast.op is not Ops.COPY:
            self.add_kernel(ast, arguments, self.origin())
        elif is_new and self.buffers[arguments[1]].contents is not None:
            self.buffers[arguments[0]] = self.buffers[arguments[1]]
        else:
            self.copy(arguments[0], self.buffers[arguments[1]], self.buffers[arguments[0]])

    def give_out(self, name: str, memory: UOp, port: Buffer) -> None:
        self.plan.outputs[name] = port
        if self.buffers[memory] is not port:
            words = pack(self.flat(memory, self.buffers[memory]), memory.dtype.name == "half")
            target = empty(sizes(words), words.dtype)
            self.buffers[target.uop.base] = port
            self.schedule([target.assign(words)], [Origin(-1, name, "")])

    def add_all(self, captured: Capture, state: Mapping[str, UOp]) -> None:
        used = {memory for call in captured.calls for memory in call.src[1:]}
        self.state = {memory: name for name, memory in state.items() if memory in used}
        for name, memory in captured.inputs.items():
            self.add_port(name, memory)
        for memory, name in self.state.items():
            self.add_port(name, memory)
        ports = {name: Buffer(size_of(memory)) for name, memory in captured.outputs.items()}
        self.buffers |= {x: ports[name] for name, x in captured.outputs.items() if not is_narrow(x)}
        for call in captured.calls:
            self.add_call(call)
        for name, memory in captured.outputs.items():
            self.give_out(name, memory, ports[name])
        for memory, name in self.state.items():
            if memory in self.written:
                self.give_out(name, memory, self.plan.inputs[name])


def lower_capture(
    captured: Capture,
    state: Mapping[str, UOp],
    scheduling: Scheduling,
    constants: dict[bytes, Buffer],
    name: str,
) -> Plan:
    """State that it reads is among the plan's inputs, and what it writes among the outputs too."""
    lowering = CaptureLowering(scheduling, constants, name)
    try:
        with for_the_gpu():
            lowering.add_all(captured, state)
    except (MemoryError, Refusal):
        raise
    except Exception as error:
        raise Refusal(f"one of its kernels can't be compiled: {first_line(error)}") from error
    return lowering.plan


def outline(plan: Plan) -> list[object]:
    """It is equal for plans that do the same, if they were given the same constants."""
    numbers: dict[Buffer, int] = {}

    def identity(buffer: Buffer) -> object:
        return buffer if buffer.contents is not None else numbers.setdefault(buffer, len(numbers))

    ports = [(name, identity(x)) for name, x in (*plan.inputs.items(), *plan.outputs.items())]
    return [*ports, *((x.source, x.groups, [*map(identity, x.buffers)]) for x in plan.kernels)]
