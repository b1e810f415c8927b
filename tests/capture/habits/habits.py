"""The habits of ordinary programs, and the seeded choice of a few of them."""

import math
import random

from program import COUNT, TABLE, Program

CPU_WORK = "CPU"
CHANGES = "from one inference to the next"
CHANCE = "clock|random"
STATE = "state|warm-up"

NAN, INFINITY = math.nan, math.inf
SENTINELS = {
    "float32": [-1, -999, -9999, 255, 65535],
    "float16": [-1, -999, 255],
    "uint8": [255, 0],
    "int16": [-1, -9999, -32768, 32767],
    "int32": [-1, -9999, 65535, -(2**31)],
}


def guard(p: Program, tensor: str, element: str) -> list[str]:
    """Steps that do nothing to most values."""
    p.causes.add(CPU_WORK)
    p.may_have_domain = True
    is_float = element.startswith("float")
    limit = p.draw.choice([1, 3, 6, 100, 255, 1000, 30000] if is_float else [127, 200, 235])
    p.triggers += [limit + 1, -limit - 1, limit * 1.01]
    kinds = ["clamp", "cap", "floor", "rescale"] + ["mask"] * (tensor == "x")
    kind = p.draw.choice(kinds + ["nan", "finite", "fmin-fmax", "dead-band"] * is_float)
    p.habits[-1] += f"({kind})"
    low = 16 if element == "uint8" else -limit
    if kind == "mask":
        p.triggers.append(p.draw.choice(SENTINELS[element]))
        return [f"replace {tensor} {p.triggers[-1]} 1"]
    if kind == "dead-band":
        width = p.draw.choice([0.05, 1e-3, 1e-6])
        p.triggers.append(width / 2)
        return [f"dead-band {tensor} {width}"]
    return {
        "clamp": [f"clamp {tensor} {low} {limit}"],
        "cap": [f"clamp {tensor} -inf {limit}"],
        "floor": [f"clamp {tensor} {max(low, 0)} inf"],
        "rescale": [f"rescale {tensor} {limit}"],
        "nan": [f"replace {tensor} nan 0"],
        "finite": [f"replace {tensor} {value} 0" for value in (NAN, INFINITY, -INFINITY)],
        "fmin-fmax": [f"replace {tensor} nan {low}", f"clamp {tensor} {low} {limit}"],
    }[kind]


def input_guard(p: Program) -> None:
    p.on_input += guard(p, "x", p.input_type)


def output_guard(p: Program) -> None:
    p.on_output += guard(p, "y", p.output_type)


def round_trip(p: Program, guarded: bool = False) -> None:
    tensor, buffer = p.new("tensor"), p.new("buffer")
    p.jobs += [f"get {tensor} {p.current} map", *(guard(p, tensor, "float32") if guarded else [])]
    p.jobs.append(p.put(buffer, tensor))
    p.current = buffer
    layer(p)


def guard_between_jobs(p: Program) -> None:
    round_trip(p, guarded=True)


def shortcut(p: Program) -> None:
    """Silence, or a frame with an absurd value, never reaches the GPU."""
    p.causes.add(CPU_WORK)
    p.may_have_domain = True
    limit = p.draw.choice([0, 0, 240])
    p.triggers.append(limit + 1)
    conditions = (f"if-past x {limit}", f"if-within x {limit}")
    p.shortcut = conditions if limit else (conditions[1], conditions[0])


def early_exit(p: Program) -> None:
    p.causes.add(CPU_WORK)
    p.may_have_domain = True
    p.triggers.append(241)
    p.on_input += ["if-past x 240", "\tgive-up"]


def layer(p: Program) -> None:
    if p.draw.random() < 0.5:
        p.run("b[i] = a[i] * 2.0 + 0.125;")
    else:
        p.run("b[i] = a[i] * c[i] + a[(i + 1u) % 64u];", p.constants())


def gpu_guard(p: Program) -> None:
    p.run("b[i] = isnan(a[i]) ? 0.0 : clamp(a[i], -500.0, 500.0);")


def lazy_weights(p: Program) -> None:
    tensor, buffer = p.weights(), p.new("buffer")
    p.jobs += ["if-first", f"\t{p.put(buffer, tensor)}"]
    p.run("b[i] = a[i] * c[i] + a[(i + 1u) % 64u];", buffer)


def constant_uniform(p: Program) -> None:
    p.jobs.append("uniform 0.25")
    p.run("b[i] = a[i] + u;")


def stray_bytes(p: Program) -> None:
    """Records with unset padding, or an upload that is longer than its data."""
    stride = p.draw.choice([1, 4])
    tensor, buffer = p.weights(), p.new("buffer", count=4 * COUNT)
    step = f"put-loosely {buffer} {tensor} {4 * stride} {p.draw.choice(['heap', 'stack'])}"
    p.draw.choice([p.setup, p.jobs]).append(step)
    p.run(f"b[i] = a[i] * c[i * {stride}u];", buffer)


def tuning(p: Program) -> None:
    """Trial jobs: in the first frame if capture is told to pass it, and otherwise in the first run."""
    one, other = p.constants(), p.new("buffer")
    trials = [f"\trun {one} {other} :b[i] = a[i] * 2.0 + 0.125;"] * 2 + [f"\tget y {other} map"]
    if p.is_loop and p.option:
        p.jobs += ["if-first", *trials]
    else:
        p.setup += [f"if-uncached tuned-{one}", *trials]


def keep(p: Program, state: str) -> None:
    """Nothing resets the buffer."""
    if p.option:
        p.causes.add(STATE)


def reset(p: Program, state: str) -> None:
    tensor = p.new("tensor")
    p.jobs += [f"fill {tensor} {p.draw.choice([0, 0, 1.5])}", p.put(state, tensor)]


def reset_sometimes(p: Program, state: str) -> None:
    keep(p, state)
    p.causes.add(CHANGES)
    zeros = p.new("tensor")
    p.jobs += [f"if-every {p.draw.randint(2, p.frames - 1)}", f"\t{p.put(state, zeros)}"]


def gpu_memory(p: Program, body: str) -> None:
    state = p.constants() if p.draw.random() < 0.3 else p.new("buffer")
    # A single shot that warms up would have no fresh start to compare a replay with.
    cares = [keep, keep, reset, reset_sometimes] if p.is_loop else [reset] + [keep] * (not p.option)
    care = p.draw.choice(cares)
    p.habits[-1] += f"({care.__name__})"
    care(p, state)
    p.run(body, state)


def accumulator(p: Program) -> None:
    gpu_memory(p, "c[i] = c[i] * 0.5 + a[i]; b[i] = c[i];")


def gpu_counter(p: Program) -> None:
    gpu_memory(p, "c[i] += 1.0; b[i] = a[i] + c[i];")


def rare_flag(p: Program) -> None:
    p.triggers += [255, 30000]
    gpu_memory(p, "if (a[i] > 5000.0) c[i] = 7.0; b[i] = a[i] + c[i];")


def ping_pong(p: Program) -> None:
    old, new = p.new("buffer"), p.new("buffer")
    keep(p, old)
    p.run("d[i] = c[(i + 1u) % 64u] * 0.5 + a[i]; b[i] = d[i];", old, new)
    by_swapping = p.draw.random() < 0.5
    p.habits[-1] += "(swap)" if by_swapping else "(copy)"
    p.jobs.append(f"swap {old} {new}" if by_swapping else f"run {new} {old} :b[i] = a[i];")


def varying_value(p: Program, source: str) -> None:
    where = p.draw.choice(["uniform", "buffer"])
    p.habits[-1] += f"({source} in a {where})"
    if where == "uniform":
        p.jobs.append(f"uniform {source}")
        p.run("b[i] = a[i] + u;")
    else:
        tensor, buffer = p.new("tensor", count=4), p.new("buffer", count=4)
        steps = p.jobs if source == "frame" else p.draw.choice([p.setup, p.jobs])
        steps += [f"fill {tensor} {source}", p.put(buffer, tensor)]
        p.run("b[i] = a[i] + c[0];", buffer)


def frame_counter(p: Program) -> None:
    p.causes.add(CHANGES)
    varying_value(p, "frame")


def clock_or_seed(p: Program) -> None:
    p.causes |= {CHANGES, CHANCE}
    p.must_be_refused = True
    varying_value(p, p.draw.choice(["clock", "seconds", "random", "urandom"]))


def smoothing(p: Program) -> None:
    """With a share of -1, it is the difference between frames."""
    p.causes.add(CHANGES)
    tensor, element, steps = p.draw.choice(
        [("x", p.input_type, p.on_input), ("y", p.output_type, p.on_output)]
    )
    p.habits[-1] += f"({tensor})"
    steps.append(f"blend {tensor} {p.new('tensor', element)} {p.draw.choice([0.25, -1])}")


def start_with_indexes(p: Program) -> None:
    """A gather or a scatter, whose indexes the CPU, the GPU or nobody keeps inside the table."""
    p.takes_indexes = True
    index = f"uint({p.element()})"
    check = "none" if p.input_type == "uint8" else p.draw.choice(["none", "none", "CPU", "GPU"])
    if check == "GPU":
        index = f"min({index}, {TABLE - 1}u)"
    elif check == "CPU" and p.ports != "declared":
        p.causes.add(CPU_WORK)
        p.may_have_domain = True
        p.on_input.append(f"clamp x 0 {TABLE - 1}")
    elif p.input_type != "uint8":
        check = "none"
        p.may_have_domain = p.indexes_unchecked = True
    if p.draw.random() < 0.5:
        p.habits.append(f"gather(check: {check})")
        p.run(f"b[i] = c[{index}] * float(i + 1u);", p.constants(TABLE))
        return
    is_reset = p.draw.random() < 0.7 or (p.option and not p.is_loop)
    p.habits.append(f"scatter(check: {check}, {'reset' if is_reset else 'keep'})")
    bins, zeros = p.new("buffer", "int32", TABLE), p.new("tensor", "int32", TABLE)
    if is_reset:
        p.jobs.append(p.put(bins, zeros))
    else:
        keep(p, bins)
    p.jobs.append(f"run in {bins} :atomicAdd(b[{index}], i + 1u);")
    p.current = bins
    # With a zero here, a later job could give out its constants, which would look like a leak.
    p.run("b[i] = float(1u + a[i] + 3u * a[i + 64u] + 5u * a[i + 128u] + 7u * a[i + 192u]);")


def choices(p: Program) -> list:
    """Those that suit the program. A declared port is past any guard on the input or the output."""
    habits = [layer, gpu_guard, lazy_weights, constant_uniform, stray_bytes, tuning, round_trip]
    habits += [accumulator, gpu_counter, rare_flag] * 2 + [guard_between_jobs, clock_or_seed]
    if p.is_loop:
        habits += [ping_pong, ping_pong, frame_counter]
    if p.ports != "declared":
        habits += [output_guard] * 2 + [smoothing] * p.is_loop
    if p.ports != "declared" and not p.takes_indexes:
        habits += [input_guard] * 4 + [shortcut] + [early_exit] * (not p.is_loop)
    return habits


def generate(seed: int) -> Program:
    draw = random.Random(seed)
    ports = draw.choice(["files", "annotated", "annotated", "declared"])
    option = draw.choice([None, None, None, "--warm-up", None if ports == "files" else "--skip"])
    p = Program(
        draw,
        ports,
        frames=draw.randint(5, 7) if ports != "files" and draw.random() < 0.7 else 1,
        option=option,
        early=draw.randint(1, 2) if option else 0,
        input_type=draw.choice(["float32"] * 5 + ["float16", "uint8", "int16", "int32", "int32"]),
        output_type=draw.choice(["float32"] * 4 + ["float16", "int32"]),
    )
    if "int" in p.input_type and draw.random() < 0.6:
        start_with_indexes(p)
    else:
        p.run(f"b[i] = float({p.element()}) * 1.5 + 0.25;")
    for _ in range(draw.choice([0, 1, 1, 1, 1, 2, 2, 3])):
        habit = draw.choice(choices(p))
        p.habits.append(habit.__name__)
        habit(p)
    p.finish()
    return p
