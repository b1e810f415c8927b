"""libgr-device, as gr-device.h declares it. ctypes releases the GIL during each call."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, ClassVar

NONE = 2**32 - 1
EVERY_ENTRY = NONE - 1
FOR_EVER = 2**64 - 1
PENDING = 80
MAX_RANK = MAX_LOOPS = 6
SONAME = "libgr-device.so.0"


class Error(Exception):
    """A failure of the device or the file. `status` is a name that libgr(3) lists."""

    def __init__(self, message: str, status: str = "argument", errno: int = 0) -> None:
        super().__init__(message)
        self.status, self.errno = status, errno


class Sized(ctypes.Structure):
    """A struct that starts with its own size."""

    _fields_: ClassVar[list[tuple[str, Any]]] = [("struct_size", c_size_t)]

    def __init__(self, **members: int) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **members)


class LastError(ctypes.Structure):
    _fields_ = [
        ("status", c_int),
        ("reason", c_int),
        ("system_error", c_int),
        ("name", c_char_p),
        ("message", c_char_p),
    ]


class Options(Sized):
    _fields_ = [
        ("memory_cap", c_uint64),
        ("time_cap_ns", c_uint64),
        ("job_timeout_us", c_uint64),
        ("separate_jobs", c_int),
        ("retries", c_uint32),
    ]


class PortInfo(Sized):
    _fields_ = [
        ("name", c_char_p),
        ("role", c_int),
        ("binding", c_int),
        ("type", c_int),
        ("rank", c_uint32),
        ("shape", c_uint64 * MAX_RANK),
        ("size", c_uint64),
        ("domain", c_uint32),
        ("low", c_double),
        ("high", c_double),
        ("has_result", c_int),
    ]


class Shape(ctypes.Structure):
    _fields_ = [("port", c_char_p), ("rank", c_uint32), ("sizes", POINTER(c_uint64))]


class Loop(ctypes.Structure):
    _fields_ = [("count", c_uint64), ("stride", c_uint64)]


class PortMap(Sized):
    _fields_ = [
        ("data", c_void_p),
        ("stored_type", c_int),
        ("loop_count", c_uint32),
        ("loops", Loop * MAX_LOOPS),
        ("span", c_uint64),
        ("offset", c_uint64),
        ("buffer_size", c_uint64),
    ]


class Statistics(Sized):
    COUNTS = (
        *("jobs", "register_accesses", "delay_ns", "uploaded_bytes", "finished_jobs", "retries"),
        *("preemptions", "checkpoints", "moved_bytes", "submissions", "waits"),
    )
    _fields_ = [(name, c_uint64) for name in COUNTS]


SIGNATURES: dict[str, tuple[Any, ...]] = {
    "last_error": (POINTER(LastError),),
    "device_open": (c_int, POINTER(c_void_p), c_char_p),
    "device_name": (c_char_p, c_void_p),
    "device_close": (None, c_void_p),
    "network_open": (c_int, POINTER(c_void_p), c_void_p, c_char_p, POINTER(Options)),
    "network_close": (None, c_void_p),
    "network_port_count": (c_uint32, c_void_p),
    "network_entry_count": (c_uint32, c_void_p),
    "network_entry_name": (c_char_p, c_void_p, c_uint32),
    "network_get_port": (c_int, c_void_p, c_uint32, POINTER(PortInfo)),
    "network_get_statistics": (c_int, c_void_p, POINTER(Statistics)),
    "network_bind_input": (c_int, c_void_p, c_uint32, c_void_p, c_size_t),
    "network_bind_output": (c_int, c_void_p, c_uint32, c_void_p, c_size_t),
    "network_choose": (c_int, c_void_p, POINTER(Shape), c_size_t, POINTER(c_uint32)),
    "network_init": (c_int, c_void_p),
    "network_map_port": (c_int, c_void_p, c_uint32, POINTER(PortMap)),
    "network_read_state": (c_int, c_void_p, c_uint32, c_void_p, c_size_t),
    "network_import": (c_int, c_void_p, c_uint32, c_int),
    "network_export": (c_int, c_void_p, c_uint32, POINTER(c_int)),
    "network_run": (c_int, c_void_p, c_uint32),
    "network_start": (c_int, c_void_p, c_uint32),
    "network_poll": (c_int, c_void_p, c_uint64),
    "network_descriptor": (c_int, c_void_p),
}


def open_library() -> ctypes.CDLL:
    """An installation has the library beside this file; a build tree is on the loader's path."""
    beside = Path(__file__).with_name(SONAME)
    library = ctypes.CDLL(str(beside) if beside.exists() else SONAME)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, f"gr_{name}")
        function.restype, function.argtypes = result, arguments
    return library


lib = open_library()


def check(status: int) -> None:
    if status:
        error = lib.gr_last_error().contents
        raise Error(os.fsdecode(error.message), error.name.decode(), error.system_error)


def c_text(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character")
    return encoded
