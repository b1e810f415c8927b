"""The sample that a program is recorded on, and the hostile frames that it is then tried on."""

import numpy as np
from program import COUNT, TABLE, Program

FAR_INDEXES = [-1, -300, 20000, 2**20, 2**30 + 1, -(2**31)]


def as_port(values, program: Program) -> np.ndarray:
    element = np.dtype(program.input_type)
    if element.kind != "f":
        values = np.clip(np.nan_to_num(values), np.iinfo(element).min, np.iinfo(element).max)
    with np.errstate(over="ignore"):
        return np.broadcast_to(values, COUNT).astype(element)


def ordinary(program: Program, draw: np.random.Generator) -> np.ndarray:
    if "int" in program.input_type:
        return as_port(draw.integers(20, 120, COUNT), program)
    return as_port(draw.uniform(0.1, 0.9, COUNT), program)


def with_spike(value: float, program: Program, draw: np.random.Generator) -> np.ndarray:
    values = ordinary(program, draw).astype(float)
    values[draw.integers(COUNT)] = value
    return as_port(values, program)


def sample(program: Program, draw: np.random.Generator) -> list[np.ndarray]:
    return [ordinary(program, draw) for _ in range(program.frames)]


def hostile(program: Program, draw: np.random.Generator) -> list[list[np.ndarray]]:
    """Sequences. NaN and infinities have one of their own, since state never recovers from them."""
    if program.takes_indexes:
        mild = [draw.integers(0, TABLE, COUNT), 0, TABLE - 1, np.arange(COUNT)]
        spikes, harsh = draw.choice(FAR_INDEXES, 3, replace=False), []
    else:
        mild = [draw.uniform(-scale, scale, COUNT) for scale in (draw.choice([4, 300]), 3e4)]
        mild += [0, draw.choice([-1, 1, 255])]
        spikes = program.triggers
        harsh = [with_spike(value, program, draw) for value in (3e38, -np.inf, np.nan)]
    finite = [as_port(values, program) for values in mild]
    finite += [with_spike(value, program, draw) for value in spikes]
    draw.shuffle(finite)
    # An ordinary frame at the end shows what the others left behind.
    return [
        [ordinary(program, draw), *frames, ordinary(program, draw)]
        for frames in (finite, harsh)
        if frames
    ]


def leaves_table(program: Program, frame: np.ndarray) -> bool:
    return program.indexes_unchecked and bool(((frame < 0) | (frame >= TABLE)).any())
