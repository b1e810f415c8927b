"""Usage: large.py CASE INPUT. Writes a plan for grrec-plan that has a large table of constants."""

import random
import struct
import sys
from pathlib import Path

END, BUFFER, CONSTANT, INPUT, SHADER, DISPATCH, OUTPUT = range(7)
WORDS = 1 << 17
HEAD = """#version 310 es
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer X { uint x[]; };
layout(std430, binding = 1) coherent buffer T { uint table[]; };
layout(std430, binding = 2) buffer Y { uint y; };
"""
SUM = f"y = 0u; for (int i = 0; i < {WORDS}; i++) y += table[i] ^ x[i % x.length()];"
# The table starts with two zeros, so this reads back its own store, and then the last word.
UPDATE = f"table[table[1]] = {WORDS - 1}u; y = x[0] + table[table[0]];"


def encode(*operands):
    texts = [x.encode() if isinstance(x, str) else x for x in operands]
    words = [struct.pack("<I", len(x)) + x if isinstance(x, bytes) else struct.pack("<I", x) for x in texts]
    return b"".join(words)


def main(case, sample):
    table = bytearray(bytes(8) + random.Random(0).randbytes(4 * WORDS - 8))
    if case == "leak":
        # The sample's whole pages are stored once, so its last bytes lie in another extent.
        table[1 << 17 : (1 << 17) + len(sample) + 8] = sample + bytes(8)
    sizes = len(sample), len(table), 4
    plan = b"".join(encode(BUFFER, size) for size in sizes) + encode(INPUT, 0, len(sample), "x") + sample
    plan += (encode(INPUT, 1, len(table), "table") if case == "port" else encode(CONSTANT, 1, len(table))) + table
    plan += encode(SHADER, case, f"{HEAD}void main() {{ {UPDATE if case == 'update' else SUM} }}")
    plan += encode(DISPATCH, case, 0, 1, 1, 1, 3, *(word for i, size in enumerate(sizes) for word in (i, 0, size)))
    sys.stdout.buffer.write(plan + encode(OUTPUT, 2, 4, "y", END))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).read_bytes())
