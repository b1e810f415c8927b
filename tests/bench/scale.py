"""The memory and time that the tools take for a network of 200 MB, and for one of 1 GB."""
import json
import random
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from harness import Bench, Word, cost, number, say

MEGABYTE = 10**6
SIZES = 200, 1000
# Each GPU comes with a target for grpatch.
GPUS = {"mali-g52": "mali-g31", "v3d-4.2": "v3d-4.2"}
WIDTH = 1024
LAYER_SIZE = WIDTH * WIDTH * 4
END, BUFFER, CONSTANT, INPUT, SHADER, DISPATCH, OUTPUT = range(7)
# With these high bytes, a float lies between 1/128 and 1/32, and has either sign.
HIGH_BYTES = bytes(0x3C | byte & 0x80 for byte in range(256))
LAYER = f"""#version 310 es
layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Y {{ float y[]; }};
layout(std430, binding = 1) readonly buffer X {{ vec4 x[]; }};
layout(std430, binding = 2) readonly buffer W {{ vec4 w[]; }};
void main() {{
    uint row = gl_GlobalInvocationID.x;
    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < {WIDTH // 4}u; i++)
        sum += x[i] * w[i * {WIDTH}u + row];
    y[row] = clamp(dot(sum, vec4(2.0)), -1.0, 1.0);
}}
"""


def put(plan: BinaryIO, *operands: int | str) -> None:
    for operand in operands:
        text = operand.encode() if isinstance(operand, str) else b""
        plan.write(struct.pack("<I", len(text) if isinstance(operand, str) else operand) + text)


def floats(generator: random.Random, size: int) -> bytearray:
    values = bytearray(generator.randbytes(size))
    values[3::4] = values[3::4].translate(HIGH_BYTES)
    return values


def write_network(megabytes: int) -> int:
    """Writes a perceptron's plan, with the weights in one buffer as grrec-onnx has them. Gives their size."""
    layers, vector, generator = -(-megabytes * MEGABYTE // LAYER_SIZE), WIDTH * 4, random.Random(1)
    weights, scratch, x, y = range(4)
    with open("plan", "wb") as plan:
        for size in layers * LAYER_SIZE, 2 * vector, vector, vector:
            put(plan, BUFFER, size)
        put(plan, CONSTANT, weights, layers * LAYER_SIZE)
        for _ in range(layers):
            plan.write(floats(generator, LAYER_SIZE))
        put(plan, SHADER, "layer", LAYER, INPUT, x, vector, "x")
        plan.write(floats(generator, vector))
        places = [(x, 0), *((scratch, i % 2 * vector) for i in range(layers - 1)), (y, 0)]
        for i in range(layers):
            put(plan, DISPATCH, f"layer{i}", 0, WIDTH // 64, 1, 1, 3, *places[i + 1], vector, *places[i], vector,
                weights, i * LAYER_SIZE, LAYER_SIZE)
        put(plan, OUTPUT, y, vector, "y", END)
    ports = [{"name": name, "role": role, "type": "float32", "shape": [WIDTH]} for name, role in (("x", "input"), ("y", "output"))]
    Path("manifest.yaml").write_text(json.dumps({"ports": ports}))
    return layers * LAYER_SIZE


@dataclass
class Step:
    """Its peak may be so many times the container's size, and so many megabytes more."""
    name: str
    command: tuple[Word, ...]
    files: float
    megabytes: float = 0
    repeats: int = 1


def steps(gpu: str, other: str) -> list[Step]:
    """The container has a test vector, as grrec-onnx's do, so linking and patching replay it."""
    return [
        Step("grrec-capture", ("grrec-capture", "--gpu", gpu, "-m", "manifest.yaml", "-o", "net.gro", "--", "grrec-plan", "plan"), 3),
        Step("grlink", ("grlink", "--vector", "1", "-o", "net.gr", "net.gro"), 1.5),
        Step("grverify", ("grverify", "net.gr"), 1, 64, repeats=3),
        Step("grdump", ("grdump", "net.gr"), 1, 64, repeats=3),
        Step("grpatch", ("grpatch", "--to", other, "-o", "other.gr", "net.gr"), 1.5),
        Step("grrun", ("grrun", "net.gr", "--self-test"), 1, 64),
    ]


def measure_size(bench: Bench, gpu: str, megabytes: int) -> list[float]:
    """Gives each step's CPU time for a byte of weights."""
    say(f"{megabytes} MB of weights on {gpu}")
    weights, chosen = write_network(megabytes), steps(gpu, GPUS[gpu])
    costs = [cost(*step.command, repeats=step.repeats) for step in chosen]
    size = Path("net.gr").stat().st_size
    bench.note(f"{megabytes:,} MB of weights, {gpu}: the container", f"{number(size / MEGABYTE)} MB")
    for step, (seconds, kilobytes) in zip(chosen, costs):
        what, peak = f"  {step.name}, in {seconds:.2g} s: peak", kilobytes * 1024
        if step.megabytes:
            bench.at_most(f"{what} less the file", (peak - step.files * size) / MEGABYTE, step.megabytes, " MB")
        else:
            bench.at_most(f"{what} over the file", peak / size, step.files, "x")
    return [seconds / weights for seconds, _ in costs]


def measure(bench: Bench) -> None:
    """Quadratic time would make a byte cost five times as much. Caches and a busy machine move it by less than two."""
    for gpu, other in GPUS.items():
        small, large = (measure_size(bench, gpu, megabytes) for megabytes in SIZES)
        for step, before, after in zip(steps(gpu, other), small, large):
            bench.at_most(f"  {step.name}: time for a byte, over that at {SIZES[0]} MB", after / before, 2, "x")
