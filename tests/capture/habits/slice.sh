#!/bin/bash
# A slice of `make check-habits`.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"
need_mesa
/usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"

/usr/bin/python3 -B "$top_srcdir/tests/capture/habits/check.py" --build "$top_builddir" --seeds 1-16 --jobs 1 |
	tee report
for count in right refused 'frames compared' 'frames outside a domain'; do
	expect_match "\"$count\": [1-9]" report
done
