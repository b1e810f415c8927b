#!/usr/bin/python3
"""OpenCL programs, each of which turns a file of input into a file of output.

Usage: opencl.py PROGRAM input SEED FILE     writes an input
       opencl.py PROGRAM gpu|cpu INPUT OUTPUT   runs it with OpenCL, or works it out with NumPy
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

CL_DEVICE_TYPE_GPU = 1 << 2
CL_MEM_READ_WRITE = 1 << 0
CLBLAST_ROW_MAJOR = 101
CLBLAST_NO_TRANSPOSE = 111


class Queue:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        platform, device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(CL_DEVICE_TYPE_GPU), 1, byref(device), None)
        self.context = self.make("clCreateContext", None, 1, byref(device), None, None)
        self.handle = self.make("clCreateCommandQueue", self.context, device, c_uint64(0))

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            sys.exit(f"{name}: error {status}")

    def make(self, name: str, *arguments: Any) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        if status.value:
            sys.exit(f"{name}: error {status.value}")
        return made

    def buffer(self, size: int) -> c_void_p:
        return self.make("clCreateBuffer", self.context, c_uint64(CL_MEM_READ_WRITE),
                         c_size_t(size), None)

    def transfer(self, name: str, buffer: c_void_p, array: Any) -> None:
        self.call(name, self.handle, buffer, 1, c_size_t(0), c_size_t(array.nbytes),
                  c_void_p(array.ctypes.data), 0, None, None)

    def upload(self, array: Any) -> c_void_p:
        buffer = self.buffer(array.nbytes)
        self.transfer("clEnqueueWriteBuffer", buffer, array)
        return buffer

    def download(self, buffer: c_void_p, count: int, kind: Any) -> Any:
        array = np.zeros(count, kind)
        self.transfer("clEnqueueReadBuffer", buffer, array)
        return array

    def copy(self, source: c_void_p, start: int, target: c_void_p, at: int, size: int) -> None:
        self.call("clEnqueueCopyBuffer", self.handle, source, target, c_size_t(start), c_size_t(at),
                  c_size_t(size), 0, None, None)

    def run(self, source: str, threads: int, *buffers: c_void_p, times: int = 1) -> None:
        program = self.make("clCreateProgramWithSource", self.context, 1,
                            byref(c_char_p(source.encode())), None)
        self.call("clBuildProgram", program, 0, None, b"", None, None)
        kernel = self.make("clCreateKernel", program, b"work")
        for index, buffer in enumerate(buffers):
            self.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(buffer)),
                      byref(buffer))
        for _ in range(times):
            self.call("clEnqueueNDRangeKernel", self.handle, kernel, 1, None,
                      byref(c_size_t(threads)), None, 0, None, None)


class Sgemm:
    """CLBlast's product of two matrices, whose sides are no multiple of a tile."""

    kind: Any = np.float32
    rows, inner, columns = 70, 45, 52

    def make_input(self, random: Any) -> Any:
        return random.uniform(-1, 1, self.rows * self.inner).astype(self.kind)

    def weights(self) -> Any:
        return np.random.default_rng(0).uniform(-1, 1, (self.inner, self.columns)).astype(self.kind)

    def on_cpu(self, given: Any) -> Any:
        return given.reshape(self.rows, self.inner).astype(float) @ self.weights()

    def on_gpu(self, queue: Queue, given: Any) -> Any:
        rows, inner, columns, start = map(c_size_t, (self.rows, self.inner, self.columns, 0))
        product = queue.upload(np.zeros(self.rows * self.columns, self.kind))
        status = ctypes.CDLL("libclblast.so.1").CLBlastSgemm(
            CLBLAST_ROW_MAJOR, CLBLAST_NO_TRANSPOSE, CLBLAST_NO_TRANSPOSE, rows, columns, inner,
            c_float(1), queue.upload(given), start, inner, queue.upload(self.weights()), start,
            columns, c_float(0), product, start, columns, byref(queue.handle), None)
        if status:
            sys.exit(f"CLBlastSgemm: error {status}")
        return queue.download(product, self.rows * self.columns, self.kind)


class Integers:
    """Each operation on 64-bit integers, and on bytes and halves at odd places."""

    kind: Any = np.uint8
    threads = 96
    wide = ["a + b", "a - b", "a * b", "a << (b & 63)", "a >> (b & 63)", "(long)a >> (b & 63)",
            "mul_hi(a, b)", "a / (b >> 20 | 1)", "a % (b >> 40 | 1)", "min(a, b)",
            "max((long)a, (long)b)", "(long)(int)a", "clz(a >> (b & 63))", "popcount(a)"]
    narrow = ["x + y", "x * y", "x >> (y & 7)", "(char)x >> (y & 7)", "add_sat(x, y)",
              "max((char)x, (char)y)", "x < y ? y : 7", "(ushort)(x << 8 | y) / 3 >> 4", "hadd(x, y)"]

    def make_input(self, random: Any) -> Any:
        return random.integers(0, 256, 16 * self.threads, self.kind)

    def on_cpu(self, given: Any) -> Any:
        def signed(value: int, bits: int) -> int:
            return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)

        wide = [[a + b, a - b, a * b, a << (b & 63), a >> (b & 63), signed(a, 64) >> (b & 63),
                 a * b >> 64, a // (b >> 20 | 1), a % (b >> 40 | 1), min(a, b),
                 max(signed(a, 64), signed(b, 64)), signed(a, 32),
                 64 - (a >> (b & 63)).bit_length(), a.bit_count()]
                for a, b in given.view("<u8").reshape(-1, 2).tolist()]
        narrow = [[x + y, x * y, x >> (y & 7), signed(x, 8) >> (y & 7), min(x + y, 255),
                   max(signed(x, 8), signed(y, 8)), y if x < y else 7, (x << 8 | y) // 3 >> 4,
                   (x + y) // 2]
                  for x, y in zip(given[1::3].tolist(), given[2::3][:self.threads].tolist())]
        return np.frombuffer(b"".join((value % (1 << 8 * size)).to_bytes(size, "little")
                                      for size, rows in ((8, wide), (1, narrow))
                                      for row in rows for value in row), self.kind)

    def on_gpu(self, queue: Queue, given: Any) -> Any:
        def stores(expressions: list[str]) -> str:
            return "".join(f"out[i * {len(expressions)} + {index}] = {expression};"
                           for index, expression in enumerate(expressions))

        sizes = 8 * len(self.wide) * self.threads, len(self.narrow) * self.threads
        source, wide, narrow = queue.upload(given), *map(queue.buffer, sizes)
        queue.run("kernel void work(global ulong *in, global ulong *out) {"
                  "size_t i = get_global_id(0); ulong a = in[2 * i], b = in[2 * i + 1];"
                  + stores(self.wide) + "}", self.threads, source, wide)
        queue.run("kernel void work(global uchar *in, global uchar *out) {"
                  "size_t i = get_global_id(0); uchar x = in[3 * i + 1], y = in[3 * i + 2];"
                  + stores(self.narrow) + "}", self.threads, source, narrow)
        return np.concatenate([queue.download(buffer, size, self.kind)
                               for buffer, size in zip((wide, narrow), sizes)])


class Copies:
    """Buffers are copied between jobs and after the last, which rusticl does on the CPU."""

    kind: Any = np.float32
    count, turn = 3000, 1001

    def make_input(self, random: Any) -> Any:
        return random.uniform(-1, 1, self.count).astype(self.kind)

    def on_cpu(self, given: Any) -> Any:
        return np.roll(np.roll(given * 3, self.turn) * 3, self.turn)

    def on_gpu(self, queue: Queue, given: Any) -> Any:
        buffer, size, turn = queue.upload(given), given.nbytes, self.turn * given.itemsize
        for _ in range(2):
            queue.run("kernel void work(global float *x) { x[get_global_id(0)] *= 3; }", self.count,
                      buffer)
            turned = queue.buffer(size)
            queue.copy(buffer, 0, turned, turn, size - turn)
            queue.copy(buffer, size - turn, turned, 0, turn)
            buffer = turned
        return queue.download(buffer, self.count, self.kind)


def main(name: str, action: str, source: str, target: str) -> None:
    programs: dict[str, Any] = {"sgemm": Sgemm(), "integers": Integers(), "copies": Copies()}
    program = programs[name]
    if action == "input":
        result = program.make_input(np.random.default_rng(int(source)))
    elif action == "cpu":
        result = program.on_cpu(np.fromfile(source, program.kind))
    else:
        result = program.on_gpu(Queue(), np.fromfile(source, program.kind))
    result.astype(program.kind).tofile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
