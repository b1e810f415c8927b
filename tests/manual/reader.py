"""A reader of objects and containers that follows gr-format(5), and shares nothing with the tools.

It checks what the page promises about a file, and raises FormatError where that does not hold.
"""

import enum
import itertools
import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

PAGE_SIZE = 4096
ELF_HEADER_SIZE = 64
ET_REL, EM_NONE = 1, 0
FIXED_SECTIONS = [".gr." + name for name in "header mappings ports entries actions data".split()]
CHECKSUM_OFFSET = ELF_HEADER_SIZE + 3 * 4
SIGNATURE_MARK, SIGNATURE_SIZE = b"GR-Ed25519\n", 79
HAS_DELAY = 0x40
EXTENT = struct.Struct("<QI")

KINDS = {1: "object", 2: "container"}
FAMILIES = {1: "mali", 2: "v3d", 3: "v3d7", 4: "csf"}
ACCESSES = ["r", "rw", "rx"]
ROLES = ["input", "output", "weight", "state"]
BINDINGS = ["address", "value", "both"]
ELEMENT_SIZES = dict(bytes=1, float32=4, float16=2, int8=1, uint8=1, int16=2, uint16=2, int32=4,
                     uint32=4, int64=8, uint64=8, bool=1)
TYPES = list(ELEMENT_SIZES)
CODES = dict(zip(TYPES, "BfebBhHiIqQB", strict=True))
OPERANDS = {
    "read": "register value mask flags",
    "wait": "register value mask timeout",
    "write": "register value mask flags",
    "wait-interrupt": "line timeout",
    "end-interrupt": "",
    "begin-job": "",
    "end-job": "",
    "run-job": "head slot cores flags timeout",
    "reset": "",
    "set-page-table": "format config",
    "flush": "scope",
    "map": "address size access",
    "unmap": "address size",
    "upload": "packing extents offset size",
    "fill": "address size",
    "copy": "address source size",
    "copy-in": "port",
    "copy-out": "port",
}
OPCODES = list(OPERANDS)


class FormatError(Exception):
    pass


def require(condition: bool, promise: str) -> None:
    if not condition:
        raise FormatError(f"it is not so that {promise}")


class Flags(enum.IntFlag):
    RELOCATABLE = 1
    STRIPPED = 2
    HAS_INIT = 4


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def more(self) -> bool:
        return self.position < len(self.data)

    def take(self, size: int) -> bytes:
        self.position += size
        require(self.position <= len(self.data), "a record lies within its section")
        return self.data[self.position - size:self.position]

    def number(self) -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise FormatError("a number has over 64 bits")

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def name(self) -> str:
        return self.take(self.data.index(0, self.position) + 1 - self.position)[:-1].decode()

    def rows(self, width: int) -> Iterator[list[int]]:
        while self.more():
            yield self.numbers(width)

    def records(self, count: int) -> Iterator["Cursor"]:
        """Stands at each record of a section that starts with their offsets."""
        for offset in struct.unpack(f"<{count}I", self.take(4 * count)):
            require(offset == self.position, "records follow their offsets, in order")
            yield self
        require(not self.more(), "nothing follows the last record")


@dataclass
class Range:
    address: int
    size: int
    access: str


@dataclass
class Image:
    layout: str
    order: str
    resize: bool
    scale: float
    means: list[float]
    deviations: list[float]


@dataclass
class Domain:
    low: float
    high: float
    nan: bool


class Port:
    def __init__(self, record: Cursor, has_conditions: bool) -> None:
        self.name = record.name()
        self.role = ROLES[record.number()]
        self.binding = BINDINGS[record.number()]
        self.type = TYPES[record.number()]
        self.stored_type = TYPES[record.number()]
        self.shape = record.numbers(record.number())
        self.address = record.number()
        self.loops = [record.numbers(2) for _ in range(record.number())]
        self.size = math.prod(self.shape) * ELEMENT_SIZES[self.type]
        self.image: Image | None = None
        self.overwritten = False
        self.direct = "no"
        self.domain: Domain | None = None
        if has_conditions and (flags := record.number()):
            low, high = (self.value(bits.to_bytes(8, "little")) for bits in record.numbers(2))
            self.domain = Domain(low, high, bool(flags & 2))

    def value(self, element: bytes) -> float:
        value: float = struct.unpack_from("<" + CODES[self.type], element)[0]
        return value


@dataclass
class Relocation:
    place: int
    buffer: int
    addend: int
    shift: int


class Action:
    def __init__(self, stream: Cursor) -> None:
        opcode = stream.number()
        self.name = OPCODES[opcode & ~HAS_DELAY]
        self.delay_ns = stream.number() if opcode & HAS_DELAY else 0
        self.operands = {name: stream.number() for name in OPERANDS[self.name].split()}
        self.extents: list[tuple[int, bytes]] = []
        self.relocations: list[Relocation] = []
        self.origin = 0
        self.overwrites: list[list[int]] = []
        self.writes_first: list[list[int]] = []
        self.took_us = 0
        self.chained = False
        self.label: str | None = None


@dataclass
class Vector:
    seed: int
    given: dict[int, bytes]
    expected: dict[int, bytes]
    # Of the exact bytes of the outputs that are rounded.
    checksums: dict[int, int]


def read_sections(file: bytes) -> dict[str, bytes]:
    require(file.startswith(b"\x7fELF\2\1"), "the file is little-endian ELF64")
    file_type, machine, table, row_size, count, names_index = struct.unpack_from("<16xHH20xQ10xHHH", file)
    require((file_type, machine) == (ET_REL, EM_NONE), "it is ET_REL, for EM_NONE")
    rows = [struct.unpack_from("<I20xQQ", file, table + i * row_size) for i in range(count)]
    names_at = rows[names_index][1]
    sections = {}
    end = ELF_HEADER_SIZE
    for index, (name_at, offset, size) in enumerate(rows[1:]):
        name = Cursor(file[names_at + name_at:]).name()
        if index < len(FIXED_SECTIONS):
            require((name, offset) == (FIXED_SECTIONS[index], end), "six sections lie end to end")
            end += size
        else:
            require(size > 0, "an empty section is left out")
        sections[name] = file[offset:offset + size]
    return sections


def read_extents(upload: bytes, count: int, packing: int) -> list[tuple[int, bytes]]:
    table, contents = upload[:count * EXTENT.size], upload[count * EXTENT.size:]
    if packing:
        contents = zlib.decompress(contents)
    extents = []
    start = 0
    for address, end in EXTENT.iter_unpack(table):
        extents.append((address, contents[start:end]))
        start = end
    require(start == len(contents), "the last extent ends with the contents")
    return extents


class Recording:
    def __init__(self, file: bytes) -> None:
        self.sections = read_sections(file)
        (magic, self.version, oldest_reader, checksum, kind, flags, family, self.product, self.cores,
         port_count, entry_count) = struct.unpack("<4s10I", self.sections[".gr.header"])
        require(magic == b"!GRP" and oldest_reader <= 4, "version 4 can read the file")
        blanked = file[:CHECKSUM_OFFSET] + bytes(4) + file[CHECKSUM_OFFSET + 4:]
        require(zlib.crc32(blanked) == checksum, "the checksum covers the whole file")
        self.kind, self.flags, self.family = KINDS[kind], Flags(flags), FAMILIES[family]
        self.signed = file[-SIGNATURE_SIZE:].startswith(SIGNATURE_MARK)
        self.mappings = [Range(start - start % PAGE_SIZE, size, ACCESSES[start % PAGE_SIZE])
                         for start, size in struct.iter_unpack("<QQ", self.sections[".gr.mappings"])]
        self.buffers = [Range(address, size, ACCESSES[access])
                        for address, size, access in self.section("buffers").rows(3)]
        self.has_conditions = oldest_reader >= 3
        self.ports = [Port(record, self.has_conditions) for record in self.section("ports").records(port_count)]
        for port, in self.section("overwritten").rows(1):
            self.ports[port].overwritten = True
        self.actions: list[Action] = []
        self.needs: list[list[int]] = []
        self.spoils: list[list[int]] = []
        self.entries = dict(self.read_entries(entry_count))
        needs_3 = any(port.domain for port in self.ports) or any(self.needs + self.spoils)
        self.vectors = list(self.read_vectors())
        needs_4 = any(vector.checksums for vector in self.vectors)
        require(oldest_reader == (4 if needs_4 else 3 if needs_3 else 1 + any(port.type == "bool" for port in self.ports)),
                "a file names the oldest reader that will do")
        self.source = self.read_origins()
        self.read_uploads()
        self.read_images()
        self.read_labels()
        for action, *written in self.section("job-writes").rows(3):
            self.actions[action].overwrites.append(written)
        for action, *written in self.section("first-writes").rows(3):
            self.actions[action].writes_first.append(written)
        for action, time in self.section("job-times").rows(2):
            self.actions[action].took_us = time
        chains = int.from_bytes(self.sections.get(".gr.chains", b""), "little")
        for index, job in enumerate(self.actions):
            job.chained = bool(chains >> index & 1)
        for direct, level in zip(self.ports, self.sections.get(".gr.direct-ports", b"")):
            direct.direct = ("no", "mappable", "alone", "swappable")[level]
        self.per_core = [value for value, in self.section("per-core").rows(1)]
        self.scratch = [address for address, in self.section("scratch").rows(1)]
        for action, *fields in self.section("relocations").rows(5):
            self.actions[action].relocations.append(Relocation(*fields))

    def section(self, name: str) -> Cursor:
        return Cursor(self.sections.get(".gr." + name, b""))

    def read_entries(self, count: int) -> Iterator[tuple[str, list[Action]]]:
        stream = self.section("actions")
        for record in self.section("entries").records(count):
            name = record.name()
            first, length, offset = record.numbers(3)
            for lists in self.needs, self.spoils:
                lists.append(record.numbers(record.number()) if self.has_conditions else [])
            require((first, offset) == (len(self.actions), stream.position), "entries lie end to end")
            self.actions += [Action(stream) for _ in range(length)]
            yield name, self.actions[first:]
        require(not stream.more(), "every action is in an entry")

    def read_uploads(self) -> None:
        end = 0
        for action in self.actions:
            if action.name == "upload":
                packing, count, offset, size = action.operands.values()
                require(offset >= end, "uploads are in order, and do not overlap")
                end = offset + size
                action.extents = read_extents(self.sections[".gr.data"][offset:end], count, packing)

    def read_vectors(self) -> Iterator[Vector]:
        stream = self.section("vectors")
        for seed, count in stream.rows(2):
            vector = Vector(seed, {}, {}, {})
            for _ in range(count):
                port, kind, size = stream.numbers(3)
                if kind == 2:
                    vector.checksums[port], length = stream.numbers(2)
                    vector.expected[port] = zlib.decompress(stream.take(length))
                    require(len(vector.expected[port]) == size, "a rounded output has its size")
                else:
                    (vector.expected if kind else vector.given)[port] = stream.take(size)
            yield vector

    def read_origins(self) -> str:
        stream = self.section("origins")
        if not stream.more():
            return ""
        source = stream.name()
        for action, (origin,) in zip(self.actions, stream.rows(1), strict=True):
            action.origin = origin
        return source

    def read_images(self) -> None:
        stream = self.section("images")
        for port, layout, order, resize in stream.rows(4):
            scale, *rest = struct.unpack("<7d", stream.take(7 * 8))
            self.ports[port].image = Image(["auto", "chw", "hwc"][layout], ["rgb", "bgr"][order],
                                           resize == 1, scale, rest[:3], rest[3:])

    def read_labels(self) -> None:
        stream = self.section("labels")
        for action, in stream.rows(1):
            self.actions[action].label = stream.name()

    def inputs(self, vector: Vector) -> Iterator[tuple[Port, bytes]]:
        """What a test vector supplies: the values that it holds, and those drawn from its seed."""
        for (index, port), seed in zip(enumerate(self.ports), splitmix64(vector.seed)):
            if index in vector.given:
                yield port, vector.given[index]
            elif port.binding == "address" and port.role != "output":
                yield port, draw(port, seed)


def splitmix64(state: int) -> Iterator[int]:
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


def draw(port: Port, seed: int) -> bytes:
    is_input = port.role == "input"
    element_type = "float32" if port.type == "bytes" and port.size % 4 == 0 else port.type
    size = ELEMENT_SIZES[element_type]

    def element(r: int) -> bytes:
        if element_type == "float32":
            u = (r >> 11) / 2**53
            return struct.pack("<f", 2 * u - 1 if is_input else u / 16)
        if element_type == "float16":
            return struct.pack("<H", (r & 0x8000) + (r >> 16) % 0x3C00 if is_input else r % 0x2C00)
        return (r % (2 if element_type == "bool" else 128)).to_bytes(size, "little")

    numbers = splitmix64(seed)
    drawn = b"".join(map(element, itertools.islice(numbers, port.size // size)))
    return redraw(port, port.domain, drawn, numbers) if port.domain else drawn


def redraw(port: Port, domain: Domain, drawn: bytes, numbers: Iterator[int]) -> bytes:
    is_float, code = port.type.startswith("float"), "<" + CODES[port.type]
    start, width = (-1.0, 2.0) if is_float else (0.0, 127.0)
    start = max(min(start, domain.high - width), domain.low)
    width = min(width, domain.high - start)

    def inside(value: float) -> float:
        if domain.low <= value <= domain.high:
            return value
        u = (next(numbers) >> 11) / 2**53
        return start + u * width if is_float else math.floor(start + u * (width + 1))

    return b"".join(struct.pack(code, inside(value)) for value, in struct.iter_unpack(code, drawn))
