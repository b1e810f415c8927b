"""The optimiser and libgr on the real traces, and every tool on ten times the largest."""
import re
import struct
from pathlib import Path

from harness import Bench, cost, milliseconds, number, run, run_json, say, zero_inputs

SIZE_TARGETS = {"mnist": 24_000, "alexnet": 32_000, "mobilenet": 36_000}
COPIES = 10
INSTRUCTIONS_PER_JOB, WORKING_BYTES = 2000, 65536
REGION = struct.Struct("<QQQIB")
PAGE_RECORD = 16 + 4096
NO_EXECUTE = 8
TRACED_HIGH_HALF = 0xFFFF
# As the trace spells a write to each.
JS1_HEAD_NEXT_LO, JS1_HEAD_NEXT_HI, AS0_TRANSCFG_LO = "W,0x000018c0", "W,0x000018c4", "W,0x00002430"

Costs = dict[str, tuple[float, int]]


def allowed_accesses(jobs: int) -> int:
    return 12 * jobs + 8


def instructions_per_job(container: str, jobs: int, program: str = "bench-minimal") -> tuple[float, int]:
    """In steady state: without the copying of ports, and that copying for one inference."""
    counts = {}
    for runs in 1, 3:
        Path("tape").write_bytes(run("bench-tape", container, str(runs)))
        for with_ports in False, True:
            toggles = ["gr_replay", "platform_read", "platform_write", "platform_wait", "platform_now"]
            toggles += ["platform_sync"] if with_ports else ["copy_port*"]
            run("valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=counts",
                *(f"--toggle-collect={name}" for name in toggles),
                program, container, "tape", str(runs))
            totals = re.findall(r"^totals: (\d+)", Path("counts").read_text(), re.MULTILINE)
            counts[runs, with_ports] = int(totals[0])
    without, whole = ((counts[3, ports] - counts[1, ports]) // 2 for ports in (False, True))
    assert whole > without, "callgrind found no function that copies the ports"
    return without / jobs, whole - without


def measure_trace(bench: Bench, name: str) -> None:
    say(f"the real trace of {name}")
    trace, container = bench.traces / name, f"{name}.gr"
    run("grrec-capture", "--from", "kbase", trace, "-o", f"{name}.gro")
    run("grlink", "--strip", "-o", container, f"{name}.gro")
    run("grlink", "--fuse-jobs", "-o", "fused.gr", f"{name}.gro")
    replay = ["--input-dir", str(zero_inputs(container, Path(name))), "--stats"]
    init = run_json("grrun", container, "--entry", "init", *replay)
    whole, fused = run_json("grrun", container, *replay), run_json("grrun", "fused.gr", *replay)
    jobs = whole["jobs"] - init["jobs"]
    history = (trace / "gr_io_history").read_text().split()
    recorded_ns = sum(int(line.split(",")[0]) for line in history)
    Path("raw").write_bytes(b"".join(path.read_bytes() for path in sorted(trace.glob("gr_*"))))
    per_job, port_copies = instructions_per_job(container, jobs)

    bench.at_most(f"{name}: delays, of the recorded time", 100 * whole["delay_ns"] / recorded_ns, 0.1, "%")
    bench.at_most(f"{name}: accesses in an inference of {jobs} jobs",
                  whole["register_accesses"] - init["register_accesses"], allowed_accesses(jobs))
    bench.at_most(f"{name}: the same with --fuse-jobs", fused["register_accesses"] - init["register_accesses"], 20)
    bench.at_most(f"{name}: stripped container, bytes", Path(container).stat().st_size, SIZE_TARGETS[name])
    bench.note(f"{name}: its raw files under xz -9, bytes", number(len(run("xz", "-9", "-c", "raw"))))
    bench.at_most(f"{name}: libgr's instructions per job", per_job, INSTRUCTIONS_PER_JOB)
    bench.note(f"{name}: and to copy the ports, per inference", number(port_copies))
    bench.at_most(f"{name}: libgr's working memory, bytes", whole["working_bytes"], WORKING_BYTES)
    seconds = cost("grrun", container, *replay)[0]
    bench.note(f"{name}: grrun's CPU time for init and one inference", milliseconds(seconds * 1e9))


def moved_memory(memory: bytes, copy: int) -> bytes:
    """The same regions, 4 GiB lower for each copy, with the pointers in them following."""
    def move(word: int) -> int:
        shift = next((shift for shift in (32, 40) if word >> shift == TRACED_HIGH_HALF), None)
        return word - (copy << shift) if shift else word

    moved, offset = bytearray(), 0
    while offset < len(memory):
        start, end, pages, flags, dumped = REGION.unpack_from(memory, offset)
        moved += REGION.pack(move(start), move(end), pages, flags, dumped)
        offset += REGION.size
        for _ in range(pages * dumped):
            count = PAGE_RECORD // 8 if flags & NO_EXECUTE else 1
            moved += struct.pack(f"<{count}Q", *map(move, struct.unpack_from(f"<{count}Q", memory, offset)))
            moved += memory[offset + 8 * count:offset + PAGE_RECORD]
            offset += PAGE_RECORD
    return bytes(moved)


def multiply_trace(trace: Path, folder: Path) -> None:
    """A trace that runs the network COPIES times over, each in memory of its own."""
    folder.mkdir()
    (folder / "gr_pgt").write_bytes((trace / "gr_pgt").read_bytes())
    memory = (trace / "gr_mem_contents").read_bytes()
    (folder / "gr_mem_contents").write_bytes(b"".join(moved_memory(memory, copy) for copy in range(COPIES)))

    ranges = list(struct.iter_unpack("<QQQ", (trace / "gr_sync_as").read_bytes()[4:]))
    # Every copy's weights, then the first copy's input and the last one's output.
    chosen = [(copy, sync) for copy in range(COPIES) for sync in ranges[:-2]]
    chosen += [(0, ranges[-2]), (COPIES - 1, ranges[-1])]
    (folder / "gr_sync_as").write_bytes(struct.pack("<I", len(chosen)) + b"".join(
        struct.pack("<QQQ", start - (copy << 32), end - (copy << 32), size) for copy, (start, end, size) in chosen))

    lines = (trace / "gr_io_history").read_text().splitlines(keepends=True)
    first = next(i for i, line in enumerate(lines) if JS1_HEAD_NEXT_LO in line)
    last = max(i for i, line in enumerate(lines) if AS0_TRANSCFG_LO in line)
    jobs = "".join(lines[first:last])
    heads = [f"{JS1_HEAD_NEXT_HI},{TRACED_HIGH_HALF - copy:08x}" for copy in range(COPIES)]
    copies = (jobs.replace(heads[0], head) for head in heads)
    (folder / "gr_io_history").write_text("".join([*lines[:first], *copies, *lines[last:]]))


def tool_costs(kind: str, trace: Path, name: str) -> Costs:
    return {
        "grrec-capture": cost("grrec-capture", "--from", kind, trace, "-o", f"{name}.gro"),
        "grlink": cost("grlink", "-o", f"{name}.gr", f"{name}.gro"),
        "grverify": cost("grverify", f"{name}.gr"),
        "grdump": cost("grdump", "--all", "-d", f"{name}.gr"),
        "grrun": cost("grrun", f"{name}.gr", "--input-dir", zero_inputs(f"{name}.gr", Path(name)), repeats=1),
    }


def judge_growth(bench: Bench, name: str, small: Costs, large: Costs) -> None:
    for tool in small:
        # A fifth over linear is allowed for caches, and for noise.
        for index, what in enumerate(("time", "memory")):
            bench.at_most(f"{tool} at {COPIES} times {name}: {what}",
                          large[tool][index] / small[tool][index], 1.2 * COPIES, "x")


def measure_growth(bench: Bench) -> None:
    say(f"{COPIES} times mobilenet")
    trace = bench.traces / "mobilenet"
    multiply_trace(trace, Path("many"))
    small = tool_costs("kbase", trace, "small")
    judge_growth(bench, "mobilenet", small, tool_costs("kbase", Path("many"), "large"))
    squeeze = cost("xz", "-9", "-c", *sorted(trace.glob("gr_*")))[0]
    bench.at_most("grverify on mobilenet, against xz -9", small["grverify"][0] / squeeze, 1, "x")


def measure(bench: Bench) -> None:
    for name in SIZE_TARGETS:
        measure_trace(bench, name)
    measure_growth(bench)
