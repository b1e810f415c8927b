#!/usr/bin/python3
"""Usage: redump.py CORE <DUMP >DUMP

Fills in the regions that a kbase dump leaves out, from what grrun --dump-memory wrote.
"""

import struct
import sys
from pathlib import Path

PAGE = 4096
REGION, PAGE_HEADER, SEGMENT = struct.Struct("<QQQI?"), struct.Struct("<QQ"), struct.Struct("<IIQQQQQQ")

core = Path(sys.argv[1]).read_bytes()
(table,), (count,) = struct.unpack_from("<Q", core, 32), struct.unpack_from("<H", core, 56)
pages = {}
for _, _, offset, address, _, size, _, _ in SEGMENT.iter_unpack(core[table : table + count * SEGMENT.size]):
    pages |= {address + at: core[offset + at : offset + at + PAGE] for at in range(0, size, PAGE)}

source, target = sys.stdin.buffer, sys.stdout.buffer
while header := source.read(REGION.size):
    start, end, page_count, flags, dumped = REGION.unpack(header)
    target.write(REGION.pack(start, end, page_count, flags, True))
    for page in range(start, start + page_count * PAGE, PAGE):
        target.write(source.read(PAGE_HEADER.size + PAGE) if dumped else PAGE_HEADER.pack(page, 0) + pages[page])
