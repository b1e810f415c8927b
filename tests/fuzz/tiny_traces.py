"""Small traces, made up from the formats in docs/, for the fuzzers and the tests of limits."""

import struct
import zlib

PAGE = 4096
NEXT_FILE = b"\n--next file--\n"
RAW_HEADER = b"GRRAW\r\n\x1a" + struct.pack("<II", 1, 1)

JOB, DATA, CODE, TABLE_ROOT = 0x10000, 0x20000, 0x30000, 0x80000000
NO_EXECUTE, GPU_WRITES = 8, 4

KBASE_START = """\
R,0,60a00002 R,100,ff W,28,100 W,30,1 R,2c,100 W,24,100 W,28,781 W,1008,ffffffff W,2008,ffffffff
W,1a0,1 R,220,1 R,220,0 R,2c,600 W,24,600 R,160,1 W,180,ff R,2c,600 W,24,600 R,140,ff
W,2430,42000006 W,2400,80000000 W,2404,0 W,2418,1 R,2428,0 W,2410,2f W,2418,2 W,2418,4 R,2428,0"""
KBASE_JOB = """\
R,38,1 W,18c0,10000 W,18c4,0 W,18d0,ff W,18d4,0 W,18d8,83300 W,18f0,1 W,18e0,1
R,100c,2 W,1004,2 R,1010,0 R,1000,0"""
KBASE_END = "W,30,8 R,20,20000 W,24,20000 W,2430,1 W,2400,0 W,2418,1"


def kbase_history(jobs: int = 2) -> bytes:
    lines = []
    for access in " ".join([KBASE_START, *[KBASE_JOB] * jobs, KBASE_END]).split():
        kind, offset, value = access.split(",")
        lines.append(f"500,{kind},0x{int(offset, 16):08x},{int(value, 16):08x}\n")
    return "".join(lines).encode()


def kbase_region(address: int, flags: int, contents: bytes = b"", pages: int = 1) -> bytes:
    pages = max(pages, -(-len(contents) // PAGE))
    header = struct.pack("<QQQI?", address, address + pages * PAGE, pages, flags, bool(contents))
    return header + b"".join(
        struct.pack("<QQ", address + at, 0) + contents[at : at + PAGE].ljust(PAGE, b"\0")
        for at in range(0, len(contents), PAGE)
    )


def compute_job(uniform_buffers: int = 1) -> bytes:
    """A Bifrost compute job at JOB, with one uniform that points at DATA."""
    state, uniforms, storage, table = 0x100, 0x180, 0x1C0, 0x200
    page = bytearray(PAGE)
    struct.pack_into("<I", page, 16, 0x10009)
    struct.pack_into("<Q", page, 88, JOB + table)
    struct.pack_into("<Q", page, 120, JOB + state)
    struct.pack_into("<Q", page, 176, JOB + storage)
    struct.pack_into("<QQB", page, state, CODE, 0, uniform_buffers)
    struct.pack_into("<Q", page, uniforms, DATA)
    for index in range(uniform_buffers):
        struct.pack_into("<Q", page, table + 8 * index, (JOB + uniforms) << 8)
    return bytes(page)


def kbase_files(jobs: int = 2, uniform_buffers: int = 1) -> dict[str, bytes]:
    tables = struct.pack("<QQQQQ", 48 + PAGE, TABLE_ROOT | 7, 0, 0, TABLE_ROOT) + bytes(PAGE)
    ranges = [(DATA + 128, 16), (DATA, 16), (DATA + 64, 16)]
    return {
        "gr_io_history": kbase_history(jobs),
        "gr_mem_contents": kbase_region(JOB, NO_EXECUTE | GPU_WRITES, compute_job(uniform_buffers))
        + kbase_region(DATA, NO_EXECUTE | GPU_WRITES)
        + kbase_region(CODE, 0, b"\1"),
        "gr_pgt": tables + struct.pack("<Q", 0xFFFFFFFFFF),
        "gr_sync_as": struct.pack("<I", len(ranges))
        + b"".join(struct.pack("<QQQ", start, start + size, size) for start, size in ranges),
    }


def ftrace_access(group: str, direction: str, offset: int, value: int) -> str:
    core = 0 if "core" in group else -1
    return f"v3d_access_reg: group={group} rw={direction} offset={offset:#x} val={value:#x} core={core}"


def ftrace_job(number: int, dump: str) -> list[str]:
    words = {0x908: 0x10000, 0x90C: 0x10000, 0x910: 0x110, 0x914: 0, 0x918: 0x20000, 0x91C: 0x40000, 0x904: 0x10000}
    return [
        ftrace_access("core", "w", 0x30, 1),
        ftrace_access("core", "w", 0x24, 0xF0F0F0F),
        f"v3d_dump_gpu_region: {dump}",
        f"v3d_submit_csd: dev=0, seqno={number}",
        *(ftrace_access("core", "w", offset, value) for offset, value in words.items()),
        ftrace_access("~core", "r", 0x50, 0x80),
        ftrace_access("~core", "w", 0x58, 0x80),
        "v3d_cache_clean_begin: dev=0",
        ftrace_access("core", "w", 0x30, 0x100),
        "v3d_wait_for_reg: group=core offset=0x30 mask=0x100 expected=0x0 core=0",
        ftrace_access("~core", "r", 0x30, 0),
        ftrace_access("core", "w", 0x30, 5),
        "v3d_wait_for_reg: group=core offset=0x30 mask=0x1 expected=0x0 core=0",
        ftrace_access("~core", "r", 0x30, 4),
        "v3d_cache_clean_end: dev=0",
    ]


def ftrace_files(code: bytes = b"") -> dict[str, bytes]:
    """Two compute jobs, one after each kind of dump, and a manifest. Both run `code`."""
    flush = ["v3d_mmu_flush_begin: dev=0", ftrace_access("~hub", "w", 0x1000, 3), "v3d_mmu_flush_end: dev=0"]
    events = [
        *(f"v3d_map_gpu_region: start_page={page:#x} num_pages=2 is_map=1" for page in (0x20, 0x40, 0x60)),
        *flush,
        *ftrace_job(1, "start_page=0 num_pages=0xffff tag=a"),
        *ftrace_job(2, "start_page=0x40 num_pages=1 tag=b"),
        "v3d_map_gpu_region: start_page=0x40 num_pages=2 is_map=0",
        *flush,
    ]
    log = "".join(f"task-7 [001] .... 1.{index:06}: {event}\n" for index, event in enumerate(events))
    dump = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 4, 183, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    uniforms = struct.pack("<3I", 0x60000, 0x60200, 0x60100)
    dump += struct.pack("<IIQQQQQQ", 1, 6, 176, 0x40000, 0, len(uniforms), 2 * PAGE, PAGE)
    dump += struct.pack("<IIQQQQQQ", 1, 6, 176 + len(uniforms), 0x20000, 0, len(code), 2 * PAGE, PAGE)
    ports = "- {name: x, address: 0x60000, shape: [2]}\n- {name: y, role: output, address: 0x60100, shape: [2]}"
    return {
        "ftrace.txt": f"# tracer: nop\n{log}".encode(),
        "mem_a.elf": dump + uniforms + code,
        "mem_b_0x00040000.bin": uniforms.ljust(PAGE, b"\0"),
        "manifest.yaml": f"ports:\n{ports}\n".encode(),
    }


def numbers(*values: int) -> bytes:
    """As ULEB128."""
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def raw_start(tensors: int = 0, runs: int = 1) -> bytes:
    """A capture on the Mali-G52 up to its first run, with inputs and outputs in turn."""
    start = b"\x08mali-g52" + numbers(0x7212, 3, 1, 0, 0) + b"\x05infer" + numbers(tensors)
    for index in range(tensors):
        start += bytes([1, ord("a") + index]) + numbers(index % 2, 0, 1, 0)
    return start + numbers(runs)


def raw_run(kind: int, first_page: int, value: bytes) -> bytes:
    """One write-value job, which copies an input of 8 bytes to the output."""

    def new_page(contents: bytes) -> bytes:
        return numbers(1) + contents.ljust(PAGE, b"\0")

    job = struct.pack("<16xI12xQI4x", 0x10005, (first_page + 1) * PAGE, 7) + value
    tensor = numbers(len(value)) + new_page(value)
    return (
        numbers(kind) + tensor + numbers(0, 0) + tensor
        + numbers(2, first_page, 1, 0, first_page + 1, 1, 0)  # buffers
        + numbers(1, 2, 0, 1, 1, 1, 1, first_page * PAGE, 9000, 2, 0, 1)  # a job, and what it lists
        + numbers(1, 0, 0) + new_page(job)
        + numbers(2, 0, 0) + new_page(b"\1" + job[1:]) + numbers(1, 0) + new_page(value)
        + numbers(0)
    )


def raw_contents() -> bytes:
    user, magic = struct.pack("<2f", 1, 2), struct.pack("<2f", 0.3719321, 0.8123457)
    runs = [raw_run(0, 0x2000, user), raw_run(1, 0x2000, magic), raw_run(2, 0x3000, magic)]
    return raw_start(2, len(runs)) + b"".join(runs)


def raw_file(contents: bytes) -> bytes:
    return RAW_HEADER + zlib.compress(contents)
