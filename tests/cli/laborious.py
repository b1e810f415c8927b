#!/usr/bin/python3
"""Usage: laborious.py KIND COUNT

Prints a valid recording whose XML is small, but whose COUNT submissions each take long to decode.
"""

import struct
import sys
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "fuzz"))
from tiny_traces import CODE, JOB, PAGE, compute_job

CHAIN, UNIFORMS = 0x1000000, 0x2000000
LONGEST_CHAIN, MOST_UNIFORM_BUFFERS, LARGEST_UNIFORM_BUFFER = 65535, 255, 1 << 16
TABLE = 0x200  # of uniform buffers, in compute_job()
# Bifrost clauses of one quadword: one that does nothing, and one that then ends the shader.
IDLE = bytes.fromhex("490000004418cb809365078000000000")
END = bytes.fromhex("490000004418cb809365070000000000")

START = """<reset/><write register="JOB_IRQ_MASK" value="0xffffffff"/><write register="MMU_IRQ_MASK" value="0xffffffff"/>
<write register="L2_PWRON_LO" value="1"/><wait register="L2_READY_LO" value="1" mask="1" timeout-us="9000"/>
<write register="SHADER_PWRON_LO" value="3"/><wait register="SHADER_READY_LO" value="3" mask="3" timeout-us="9000"/>
<set-page-table format="lpae" config="0"/>"""

Memory = dict[int, bytes]


def upload(address: int, contents: bytes) -> str:
    pieces = range(0, len(contents), 1 << 16)
    body = "".join(f'<bytes address="{address + at}">{contents[at : at + (1 << 16)].hex()}</bytes>\n' for at in pieces)
    return f'<upload packing="zlib">{body}</upload>\n'


def run(head: int) -> str:
    return f'<run-job head="{head}" slot="1" cores="3" flags="0x83300" timeout-us="9000000"/>\n'


def chains(count: int) -> tuple[Memory, str]:
    links = [CHAIN + 64 * i for i in range(1, LONGEST_CHAIN)] + [0]
    return {CHAIN: b"".join(struct.pack("<16xIIQ32x", 3, 0, link) for link in links)}, run(CHAIN) * count


def shared_shader(count: int) -> tuple[Memory, str]:
    return {JOB: compute_job(), CODE: IDLE * 60000 + END}, run(JOB) * count


def changing_shader(count: int) -> tuple[Memory, str]:
    memory, _ = shared_shader(0)
    ends = (upload(CODE + len(IDLE) * (59999 - i), END) + run(JOB) for i in range(count))
    return memory, "".join(ends)


def uniforms(count: int) -> tuple[Memory, str]:
    job = bytearray(compute_job(MOST_UNIFORM_BUFFERS))
    entry = struct.pack("<Q", UNIFORMS << 8 | LARGEST_UNIFORM_BUFFER // 16 - 1)
    job[TABLE : TABLE + len(entry) * MOST_UNIFORM_BUFFERS] = entry * MOST_UNIFORM_BUFFERS
    pointers = struct.pack("<II", JOB, CODE) * (LARGEST_UNIFORM_BUFFER // 8)
    return {JOB: bytes(job), CODE: END, UNIFORMS: pointers}, run(JOB) * count


KINDS: dict[str, Callable[[int], tuple[Memory, str]]] = {
    "chains": chains,
    "shared-shader": shared_shader,
    "changing-shader": changing_shader,
    "uniforms": uniforms,
}

memory, actions = KINDS[sys.argv[1]](int(sys.argv[2]))
print('<recording gpu="mali-g52">')
for address, contents in memory.items():
    size = -(-len(contents) // PAGE) * PAGE
    print(f'<map address="{address}" size="{size}" access="{"rx" if address == CODE else "rw"}"/>')
print(f'<entry name="init">{START}', *(upload(*item) for item in memory.items()), "</entry>")
print(f'<entry name="run">{actions}</entry></recording>')
