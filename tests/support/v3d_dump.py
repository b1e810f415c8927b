"""v3d_dump.py OUTPUT [--32] [ADDRESS+SIZE [ADDRESS=FILE]...]...

Writes a dump as the traced v3d driver does: an ELF core with a segment for each buffer, less its
last pages if they are zeros. Each FILE's bytes go into the buffer that is named before it.
"""
import struct
import sys
from pathlib import Path

PAGE = 4096
ET_CORE, EM_ARM, EM_AARCH64, PT_LOAD, READ_WRITE = 4, 40, 183, 1, 6


def elf_core(buffers: list[tuple[int, int, bytes]], narrow: bool = False) -> bytes:
    """Each buffer is its address, its size and its first bytes."""
    header = struct.Struct("<16sHHIIIIIHHHHHH" if narrow else "<16sHHIQQQIHHHHHH")
    segment = struct.Struct("<8I" if narrow else "<IIQQQQQQ")
    head = header.pack(b"\x7fELF" + bytes([1 if narrow else 2, 1, 1]), ET_CORE, EM_ARM if narrow else EM_AARCH64,
                       1, 0, header.size, 0, 0, header.size, segment.size, len(buffers), 0, 0, 0)
    start = -(-(header.size + len(buffers) * segment.size) // PAGE) * PAGE
    body = b""
    for address, size, contents in buffers:
        kept = contents + bytes(-len(contents) % PAGE)
        place = (start + len(body), address, 0, len(kept), size)
        head += segment.pack(PT_LOAD, *((*place, READ_WRITE) if narrow else (READ_WRITE, *place)), PAGE)
        body += kept
    return head.ljust(start, b"\0") + body


def main(output: str, *arguments: str) -> None:
    buffers: list[tuple[int, int, bytes]] = []
    for argument in arguments:
        if "=" in argument:
            place, path = argument.split("=")
            address, size, contents = buffers.pop()
            buffers.append((address, size, contents.ljust(int(place, 0) - address, b"\0") + Path(path).read_bytes()))
        elif "+" in argument:
            address, size = (int(number, 0) for number in argument.split("+"))
            buffers.append((address, size, b""))
    Path(output).write_bytes(elf_core(buffers, "--32" in arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
