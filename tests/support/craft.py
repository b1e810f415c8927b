#!/usr/bin/python3
"""Usage: craft.py CONTAINER NAME...

Writes, under each NAME, an input that no tool would write: a damaged copy of CONTAINER, or a file
or folder just past one limit. Large ones are sparse where they can be.
"""

import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "fuzz"))
import tiny_traces as traces
from tiny_traces import numbers

GIB = 1 << 30
ELF_HEADER, SECTION_HEADER = struct.Struct("<16sHHIQQQIHHHHHH"), struct.Struct("<IIQQQQIIQQ")
CHECKSUM_WORD, PORT_COUNT_WORD, ENTRY_COUNT_WORD = 3, 9, 10
END_INTERRUPT, UPLOAD, FILL = 4, 13, 14
MAPPED = 0x30000

original = Path(sys.argv[1]).read_bytes()


def read_sections() -> dict[str, bytes]:
    header = ELF_HEADER.unpack_from(original)
    rows = [SECTION_HEADER.unpack_from(original, header[6] + 64 * i) for i in range(header[12])]
    names = original[rows[header[13]][4] :]
    found = {names[row[0] :].split(b"\0")[0].decode(): original[row[4] :][: row[5]] for row in rows}
    return {name[4:]: contents for name, contents in found.items() if name.startswith(".gr.")}


def elf(words: dict[int, int] | None = None, **changed: bytes) -> bytes:
    """The container with other header words and sections, and the right checksum."""
    sections = read_sections() | changed
    sections.pop("origins", None)
    named = {f".gr.{name}": contents for name, contents in sections.items()} | {".shstrtab": b""}
    named[".shstrtab"] = names = "\0".join(["", *named, ""]).encode()
    file, table = bytearray(ELF_HEADER.size), bytes(SECTION_HEADER.size)
    for name, contents in named.items():
        kind = 3 if name == ".shstrtab" else 1
        place = names.index(name.encode())
        table += SECTION_HEADER.pack(place, kind, 0, 0, len(file), len(contents), 0, 0, 1, 0)
        file += contents + bytes(-len(contents) % 8)
    count = len(named) + 1
    ELF_HEADER.pack_into(file, 0, original[:16], 1, 0, 1, 0, 0, len(file), 0, 64, 0, 0, 64, count, count - 1)
    file += table
    for word, value in ((words or {}) | {CHECKSUM_WORD: 0}).items():
        struct.pack_into("<I", file, ELF_HEADER.size + 4 * word, value)
    struct.pack_into("<I", file, ELF_HEADER.size + 4 * CHECKSUM_WORD, zlib.crc32(file))
    return bytes(file)


def one_entry(actions: bytes, count: int, **changed: bytes) -> bytes:
    entries = struct.pack("<I", 4) + b"init\0" + numbers(0, count, 0)
    words = {PORT_COUNT_WORD: 0, ENTRY_COUNT_WORD: 1}
    return elf(words, ports=b"", entries=entries, actions=actions, relocations=b"", vectors=b"", **changed)


def uploads(count: int, size: int, stream: bytes) -> bytes:
    """Each claims `size` bytes, for one mapping of that size."""
    data = struct.pack("<QI", MAPPED, size) + stream
    actions = b"".join(numbers(UPLOAD, 1, 1, i * len(data), len(data)) for i in range(count))
    return one_entry(actions, count, mappings=struct.pack("<QQ", MAPPED, size), data=data * count)


def zeros(mebibytes: int) -> bytes:
    """A zlib stream of them, made by repeating one block."""
    packer = zlib.compressobj(9, wbits=-15)
    block = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    adler = (mebibytes << 20) % 65521 << 16 | 1
    return b"\x78\xda" + block * mebibytes + packer.flush() + struct.pack(">I", adler)


def wide_fills() -> bytes:
    pages, count = 1 << 14, 257
    mappings = b"".join(struct.pack("<QQ", i << 12 | i % 2, 4096) for i in range(pages))
    return one_entry(numbers(FILL, 0, pages << 12) * count, count, mappings=mappings, data=b"")


def xml(body: bytes, prolog: bytes = b"") -> bytes:
    return prolog + b'<recording gpu="mali-g52">\n' + body + b"\n</recording>\n"


def sparse(start: bytes, size: int) -> tuple[bytes, int]:
    return start, size


File = bytes | tuple[bytes, int]


def kbase(**changed: File) -> dict[str, File]:
    return {**traces.kbase_files(), **changed}


def ftrace(name: str, file: File) -> dict[str, File]:
    return {**traces.ftrace_files(), name: file}


def raw(contents: bytes) -> dict[str, File]:
    return {"trace.grraw": traces.raw_file(contents)}


def raw_values() -> dict[str, File]:
    value = numbers(4 * GIB - 1) + bytes(1 << 20)
    return raw(traces.raw_start(5) + numbers(0) + (value + numbers(0, 0) + value) * 3)


def npy(header: bytes) -> bytes:
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header


NPY_HEADER = b"{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"
ONE_RUN = traces.raw_start() + numbers(0)
LAUGHS = "".join(f"k{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(30))
ENTITIES = "".join(f'<!ENTITY a{i + 1} "{f"&a{i};" * 9}">' for i in range(30))

INPUTS: dict[str, Callable[[], File | dict[str, File]]] = {
    "same.gr": elf,
    "overlap.gr": lambda: elf(mappings=read_sections()["mappings"] * 2),
    "bad-stream.gr": lambda: uploads(1, 4096, zeros(1)[:50]),
    "zeros.gr": lambda: uploads(1, 1 << 20, zeros(1)),
    "within-limits.gr": lambda: uploads(1, GIB, zeros(1024)),
    "product.raw": lambda: raw(traces.raw_contents().replace(numbers(0x7212), numbers(0x7093), 1)),
    # ELF.
    "size.gr": lambda: sparse(original, 4 * GIB + 1),
    "ports.gr": lambda: elf({PORT_COUNT_WORD: (1 << 14) + 1}),
    "entries.gr": lambda: elf({ENTRY_COUNT_WORD: (1 << 14) + 1}),
    "mappings.gr": lambda: elf(mappings=bytes(16 * ((1 << 20) + 1))),
    "actions.gr": lambda: one_entry(numbers(END_INTERRUPT) * ((1 << 23) + 1), (1 << 23) + 1),
    "extents.gr": lambda: one_entry(numbers(UPLOAD, 0, 1 << 12, 0, 12 << 12) * 1025, 1025, data=bytes(12 << 12)),
    "inflated.gr": lambda: uploads(9, GIB, zeros(1024)),
    "ratio.gr": lambda: uploads(1, 3 * GIB, zeros(1)),
    "false-size.gr": lambda: uploads(1, 3 * GIB, bytes(4 << 20)),
    "buffers.gr": lambda: elf(buffers=bytes(3 * ((1 << 20) + 1))),
    "relocations.gr": lambda: elf(relocations=bytes(5 * ((1 << 23) + 1))),
    "vectors.gr": lambda: elf(vectors=bytes(2 * ((1 << 16) + 1))),
    "crossings.gr": wide_fills,
    # XML.
    "size.xml": lambda: sparse(xml(b""), 2 * GIB),
    "nesting.xml": lambda: xml(b"<a>" * 100000),
    "elements.xml": lambda: xml(b"<a/>" * (1 << 23)),
    "attributes.xml": lambda: xml(b"<a" + b"".join(b" a%d=''" % i for i in range(200000)) + b"/>"),
    "ports.xml": lambda: xml(b"<port/>" * ((1 << 14) + 1)),
    "entries.xml": lambda: xml(b"<entry/>" * ((1 << 14) + 1)),
    "mappings.xml": lambda: xml(b"<map/>" * ((1 << 20) + 1)),
    "buffers.xml": lambda: xml(b"<buffer/>" * ((1 << 20) + 1)),
    "extents.xml": lambda: xml(b"<bytes/>" * ((1 << 22) + 1)),
    "vectors.xml": lambda: xml(b"<vector/>" * ((1 << 16) + 1)),
    "text.xml": lambda: xml(
        b"<entry name='a'><upload><bytes address='0'>" + b"00\r\n" * 3400000 + b"</bytes></upload></entry>"
    ),
    "laughs.xml": lambda: xml(b"&a30;", f'<!DOCTYPE recording [<!ENTITY a0 "ha">{ENTITIES}]>'.encode()),
    "utf-16.xml": lambda: xml(b"<a" + b"".join(b" a%d=''" % i for i in range(200000)) + b"/>").decode().encode("utf-16"),
    # YAML.
    "size.yaml": lambda: sparse(b"", (4 << 20) + 1),
    "nesting.yaml": lambda: b"[" * (4 << 20),
    "values.yaml": lambda: b"- a\n" * 200001,
    "anchors.yaml": lambda: b"".join(b"- &a%d a\n" % i for i in range(190000)),
    "directives.yaml": lambda: b"".join(b"%%TAG !a%d! a\n" % i for i in range(200000)) + b"---\n",
    "laughs.yaml": lambda: f"k0: &a0 ha\n{LAUGHS}".encode(),
    # Traces.
    "log-size.kbase": lambda: kbase(gr_io_history=sparse(b"", GIB + 1)),
    "dump-size.kbase": lambda: kbase(gr_mem_contents=sparse(b"", 4 * GIB + 1)),
    "tables-size.kbase": lambda: kbase(gr_pgt=sparse(b"", (64 << 20) + 1)),
    "sync-size.kbase": lambda: kbase(gr_sync_as=sparse(b"", (64 << 20) + 1)),
    "lines.kbase": lambda: kbase(gr_io_history=b"0,R,0,0\n" * ((1 << 22) + 1)),
    "regions.kbase": lambda: kbase(gr_mem_contents=traces.kbase_region(0, 0) * ((1 << 20) + 1)),
    "ranges.kbase": lambda: kbase(gr_sync_as=struct.pack("<I", (1 << 14) + 1)),
    "pointers.kbase": lambda: dict(traces.kbase_files(jobs=4100, uniform_buffers=255)),
    "log-size.v3d-ftrace": lambda: ftrace("ftrace.txt", sparse(b"", GIB + 1)),
    "lines.v3d-ftrace": lambda: ftrace("ftrace.txt", b"a-1 1.1: a:\n" * ((1 << 22) + 1)),
    "dump-size.v3d-ftrace": lambda: ftrace("mem_a.elf", sparse(b"", 4 * GIB + 1)),
    "size.raw": lambda: {"trace.grraw": sparse(traces.RAW_HEADER, 16 * GIB + 1)},
    "values.raw": raw_values,
    "pages.raw": lambda: raw(ONE_RUN + numbers(1, 0, (1 << 20) + 1, 0)),
    "jobs.raw": lambda: raw(ONE_RUN + numbers(0, (1 << 24) + 1)),
    "ratio.raw": lambda: raw(ONE_RUN + numbers(0, 1 << 24) + bytes(8 << 20)),
    "runs.raw": lambda: raw(traces.raw_start(runs=25)),
    # The rest.
    "size.npy": lambda: sparse(npy(NPY_HEADER), 3 * GIB),
    "header.npy": lambda: npy(NPY_HEADER.ljust((64 << 10) + 1 - len(npy(b"")))),
    "size.bin": lambda: sparse(b"", 4 * GIB),
    "size.pgm": lambda: b"P5 16384 8193 255\n",
    "size.labels": lambda: sparse(b"", (64 << 20) + 1),
    "size.checkpoint": lambda: sparse(b"", 16 * GIB + 1),
    "size.pem": lambda: sparse(b"-----BEGIN PUBLIC KEY-----\n", (64 << 10) + 1),
}


def write(path: Path, made: File | dict[str, File]) -> None:
    if isinstance(made, dict):
        path.mkdir()
        for name, file in made.items():
            write(path / name, file)
        return
    start, size = made if isinstance(made, tuple) else (made, len(made))
    with path.open("wb") as stream:
        stream.write(start)
        stream.truncate(size)


for wanted in sys.argv[2:]:
    write(Path(wanted), INPUTS[wanted]())
