"""Devices, the networks on them, and their runs."""

import ctypes
import os
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import library
from .library import Error, c_text, check, lib
from .ports import Array, Port, array_for, port_of, view_of
from .results import Results

Inputs = Mapping[str, ArrayLike]
Outputs = Mapping[str, Array]
NS_PER_SECOND = 10**9
# Copying this much state after each run costs less than a call to fetch it.
LARGEST_COPIED_STATE = 4096
# These give out state only as a run ends.
SERVICES = "kernel", "optee", "daemon"


class Handle:
    """Closes a C object once nothing, not even a mapped array, refers to it."""

    def __init__(self, pointer: ctypes.c_void_p, close: Callable[[ctypes.c_void_p], None]) -> None:
        self.pointer = pointer
        # C has the addresses of these, and the finalizer keeps them until it has closed it.
        self.bound: dict[tuple[int, bool], Array] = {}
        weakref.finalize(self, lambda bound: close(pointer), self.bound).atexit = False


class Device:
    """A GPU, or the model of one, that networks can share. libgr-device(3) lists the names."""

    def __init__(self, name: str | None = None) -> None:
        pointer = ctypes.c_void_p()
        check(lib.gr_device_open(pointer, None if name is None else c_text(name)))
        self.handle = Handle(pointer, lib.gr_device_close)
        self.name: str = lib.gr_device_name(pointer).decode()


class Network:
    """A loaded container, which load() makes. Threads that share one take turns."""

    def __init__(self, handle: Handle, device: Device) -> None:
        self.device = device
        self._handle: Handle | None = handle
        self._lock = threading.RLock()
        self._run: weakref.ref[Run] | None = None
        self._mapped: dict[int, Array] = {}
        self._imported: set[int] = set()
        pointer = handle.pointer
        ports = [port_of(i, self._info(i)) for i in range(lib.gr_network_port_count(pointer))]
        self.ports: Mapping[str, Port] = MappingProxyType({port.name: port for port in ports})
        self.entries = tuple(
            os.fsdecode(lib.gr_network_entry_name(pointer, i))
            for i in range(lib.gr_network_entry_count(pointer))
        )
        self._has_shapes = len(self.entries) > 2 and all("@" in x for x in self.entries[1:])
        self._transient = [port for port in ports if port.role in ("input", "state")]
        self._results = [port for port in ports if port.role in ("output", "state")]
        # By entry, these are the ports that its first run copied out.
        self._results_of: dict[int, list[Port]] = {}
        self._large_state = {
            port.index
            for port in ports
            if port.role == "state"
            and port.size > LARGEST_COPIED_STATE
            and device.name not in SERVICES
        }
        # These results are of the last run, so the state that they lack is still on the GPU.
        self._latest: weakref.ref[Results] | None = None

    def _open(self) -> Handle:
        if not self._handle:
            raise Error("the network is closed")
        return self._handle

    @contextmanager
    def _turn(self) -> Iterator[Handle]:
        with self._lock:
            yield self._idle()

    def _idle(self) -> Handle:
        """A run that was started and then dropped is waited for, and its failure raised."""
        handle = self._open()
        if self._run:
            if self._run():
                raise Error("a run has been started, and its result has not been taken")
            status = library.PENDING
            while status == library.PENDING:
                status = lib.gr_network_poll(handle.pointer, library.FOR_EVER)
            self._run = None
            check(status)
        return handle

    def _info(self, index: int) -> library.PortInfo:
        info = library.PortInfo()
        check(lib.gr_network_get_port(self._open().pointer, index, info))
        return info

    def _port(self, name: str) -> Port:
        if name not in self.ports:
            raise KeyError(f"there is no port {name!r}; the ports are {', '.join(self.ports)}")
        return self.ports[name]

    def _entry(self, name: str | None) -> int:
        if name is None:
            return library.EVERY_ENTRY
        if name not in self.entries:
            raise KeyError(f"there is no entry {name!r}; the entries are {', '.join(self.entries)}")
        return self.entries.index(name)

    def _choose(self, inputs: Inputs, entry: str | None) -> tuple[int, Inputs, str]:
        """Gives the entry, the inputs by their ports' names, and a suffix that the caller omits."""
        index = self._entry(entry)
        if not self._has_shapes:
            return index, inputs, ""
        if entry is None:
            index = self._entry_for({name: np.shape(value) for name, value in inputs.items()})
        suffix = "".join(self.entries[index].rpartition("@")[1:]) if index else ""
        if any(name.endswith(suffix) for name in inputs):
            return index, inputs, ""
        whole = {name: name if name in self.ports else name + suffix for name in inputs}
        return index, {whole[name]: value for name, value in inputs.items()}, suffix

    def _entry_for(self, shapes: Mapping[str, tuple[int, ...]]) -> int:
        given = (library.Shape * len(shapes))()
        for item, (name, shape) in zip(given, shapes.items()):
            item.port, item.rank = c_text(name), len(shape)
            item.sizes = (ctypes.c_uint64 * len(shape))(*shape)
        index = ctypes.c_uint32()
        if lib.gr_network_choose(self._open().pointer, given, len(given), index):
            raise ValueError(
                f"the inputs {shapes} must fit exactly one of {', '.join(self.entries[1:])}"
            )
        return index.value

    def _bind_inputs(self, handle: Handle, inputs: Inputs) -> None:
        """An input counts for one run, so that none is used again by mistake. Weights stay."""
        for name, value in inputs.items():
            port = self._port(name)
            array = array_for(port, value)
            if port.role == "weight":
                array = array.copy()
            address = array.ctypes.data
            check(lib.gr_network_bind_input(handle.pointer, port.index, address, port.size))
            handle.bound[port.index, True] = array
            self._mapped.pop(port.index, None)
            self._imported.discard(port.index)
        for port in self._transient:
            if port.name not in inputs and (port.index, True) in handle.bound:
                check(lib.gr_network_bind_input(handle.pointer, port.index, None, 0))
                del handle.bound[port.index, True]

    def _bind_outputs(self, handle: Handle, entry: int) -> Outputs:
        """An entry's first run takes large state too, which shows what the entry gives out."""
        outputs = {}
        self._latest = None
        for port in self._results_of.get(entry, self._results):
            if port.index in self._imported:
                continue
            if port.index in self._large_state and entry in self._results_of:
                self._unbind_output(handle, port.index)
                continue
            array = self._mapped.get(port.index)
            if array is None:
                array = np.empty(port.shape, port.dtype)
                place = ctypes.byref(ctypes.c_char.from_buffer(array.data))
                check(lib.gr_network_bind_output(handle.pointer, port.index, place, port.size))
                handle.bound[port.index, False] = array
            outputs[port.name] = array
        return outputs

    def _unbind_output(self, handle: Handle, index: int) -> None:
        if (index, False) in handle.bound:
            check(lib.gr_network_bind_output(handle.pointer, index, None, 0))
            del handle.bound[index, False]

    def _read_state(self, results: Results, port: Port) -> Array:
        with self._lock:
            if not self._latest or self._latest() is not results:
                raise Error(f"state {port.name!r} must be looked up before the next run or reset()")
            array = np.empty(port.shape, port.dtype)
            pointer = self._open().pointer
            check(lib.gr_network_read_state(pointer, port.index, array.ctypes.data, port.size))
            return array

    def _collect(self, entry: int, outputs: Outputs, suffix: str) -> Outputs:
        if entry not in self._results_of:
            written = [port for port in self._results if self._info(port.index).has_result]
            self._results_of[entry] = written
            outputs = {port.name: outputs[port.name] for port in written if port.name in outputs}
        elif self._large_state and self._large_state & {x.index for x in self._results_of[entry]}:
            values = {
                port.name.removesuffix(suffix): outputs.get(port.name, port)
                for port in self._results_of[entry]
                if port.name in outputs or port.index in self._large_state
            }
            results = Results(values, self._read_state)
            self._latest = weakref.ref(results)
            return results
        return {name.removesuffix(suffix): x for name, x in outputs.items()} if suffix else outputs

    def _init(self, handle: Handle) -> None:
        """`init` may copy ports out too, and must not write to arrays that the caller has."""
        self._latest = None
        for port in self._results:
            self._unbind_output(handle, port.index)
        check(lib.gr_network_init(handle.pointer))

    def run(self, inputs: Inputs = MappingProxyType({}), entry: str | None = None) -> Outputs:
        """Runs one entry, or else all but `init` in order. It returns new arrays, by port name."""
        with self._lock:
            handle = self._idle()
            index, inputs, suffix = self._choose(inputs, entry)
            self._bind_inputs(handle, inputs)
            outputs = self._bind_outputs(handle, index)
            check(lib.gr_network_run(handle.pointer, index))
            return self._collect(index, outputs, suffix)

    def start(self, inputs: Inputs = MappingProxyType({}), entry: str | None = None) -> "Run":
        """Begins what run() does. The inputs are copied, so the next may be prepared in place."""
        with self._turn() as handle:
            index, inputs, suffix = self._choose(inputs, entry)
            self._bind_inputs(handle, {name: np.array(value) for name, value in inputs.items()})
            run = Run(self, index, self._bind_outputs(handle, index), suffix)
            check(lib.gr_network_start(handle.pointer, index))
            self._run = weakref.ref(run)
            return run

    def _poll(self, timeout_ns: int) -> bool:
        status = lib.gr_network_poll(self._open().pointer, timeout_ns)
        if status == library.PENDING:
            return False
        self._run = None
        check(status)
        return True

    def reset(self, weights: Inputs = MappingProxyType({})) -> None:
        """Runs `init` again, with any new weights. State and mapped ports start from zeros."""
        with self._turn() as handle:
            self._bind_inputs(handle, weights)
            self._init(handle)

    def _map(self, handle: Handle, port: Port) -> Array:
        layout = library.PortMap()
        check(lib.gr_network_map_port(handle.pointer, port.index, layout))
        pages: Any = (ctypes.c_char * layout.span).from_address(layout.data)
        pages.owner = handle
        self._imported.discard(port.index)
        handle.bound.pop((port.index, port.role == "input"), None)
        self._mapped[port.index] = view_of(port, layout, pages)
        return self._mapped[port.index]

    def map(self, name: str) -> Array:
        """Gives a port's own memory. Runs then use it, unless they are given that input."""
        with self._turn() as handle:
            port = self._port(name)
            if port.index in self._imported:
                check(lib.gr_network_import(handle.pointer, port.index, -1))
            return self._map(handle, port)

    def export_dma_buf(self, name: str) -> int:
        """Maps a port, and gives its buffer as a descriptor, which the caller closes."""
        with self._turn() as handle:
            self.map(name)
            descriptor = ctypes.c_int()
            check(lib.gr_network_export(handle.pointer, self._port(name).index, descriptor))
            return descriptor.value

    def import_dma_buf(self, name: str, descriptor: int) -> None:
        """Has runs use this buffer for a port. An imported output is left out of their results."""
        with self._turn() as handle:
            port = self._port(name)
            check(lib.gr_network_import(handle.pointer, port.index, descriptor))
            handle.bound.pop((port.index, port.role == "input"), None)
            self._imported.add(port.index)

    def statistics(self) -> dict[str, int]:
        """Gives the counts of struct gr_statistics, which run from the loading of the file."""
        with self._turn() as handle:
            counts = library.Statistics()
            check(lib.gr_network_get_statistics(handle.pointer, counts))
            return {name: getattr(counts, name) for name in counts.COUNTS}

    def close(self) -> None:
        """Frees the GPU's memory, now or else when the last mapped array has gone."""
        with self._lock:
            # Results outlast their network, so the last take the state that they still lack.
            if self._latest and (results := self._latest()):
                dict(results)
            self._handle = self._latest = None
            self._mapped.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Run:
    """A run that has been started. It can be awaited, or given to select()."""

    def __init__(self, network: Network, entry: int, outputs: Outputs, suffix: str) -> None:
        self._network, self._entry, self._outputs, self._suffix = network, entry, outputs, suffix
        self._has_ended = False
        self._error: Error | None = None

    def fileno(self) -> int:
        """It is readable from the end of the run until done() or result() has seen that."""
        return int(lib.gr_network_descriptor(self._network._open().pointer))

    def _wait(self, timeout_ns: int) -> bool:
        with self._network._lock:
            try:
                if not self._has_ended and self._network._poll(timeout_ns):
                    self._has_ended = True
                    self._outputs = self._network._collect(self._entry, self._outputs, self._suffix)
            except Error as error:
                self._has_ended, self._error = True, error
            return self._has_ended

    def done(self) -> bool:
        return self._wait(0)

    def result(self, timeout: float | None = None) -> Outputs:
        """Returns or raises what run() would, or raises TimeoutError after so many seconds."""
        wait_ns = library.FOR_EVER if timeout is None else timeout * NS_PER_SECOND
        deadline = time.monotonic_ns() + int(min(wait_ns, library.FOR_EVER))
        while not self._wait(min(max(deadline - time.monotonic_ns(), 0), NS_PER_SECOND)):
            if time.monotonic_ns() >= deadline:
                raise TimeoutError(f"the run has not ended after {timeout} s")
        if self._error:
            raise self._error
        return self._outputs

    async def _ended(self) -> Outputs:
        import asyncio  # This takes longer than loading a network, so it waits until it is needed.

        loop, readable, descriptor = asyncio.get_running_loop(), asyncio.Event(), self.fileno()
        loop.add_reader(descriptor, readable.set)
        try:
            while not self.done():
                await readable.wait()
                readable.clear()
        finally:
            loop.remove_reader(descriptor)
        return self.result()

    def __await__(self) -> Generator[Any, None, Outputs]:
        return self._ended().__await__()


def load(
    path: str | os.PathLike[str],
    device: str | Device | None = None,
    *,
    weights: Inputs = MappingProxyType({}),
    retries: int = 0,
    memory_cap: int = 0,
    job_timeout_us: int = 0,
    separate_jobs: bool = False,
) -> Network:
    """Loads a container on a device; by default, on the best that this machine has."""
    limits = {"retries": retries, "memory_cap": memory_cap, "job_timeout_us": job_timeout_us}
    options = library.Options(separate_jobs=separate_jobs, **limits)
    for name, value in limits.items():
        if getattr(options, name) != value:
            raise ValueError(f"{name} cannot be {value}")
    device = device if isinstance(device, Device) else Device(device)
    pointer = ctypes.c_void_p()
    check(lib.gr_network_open(pointer, device.handle.pointer, c_text(path), options))
    network = Network(Handle(pointer, lib.gr_network_close), device)
    if weights:
        network.reset(weights)
    return network
