#!/usr/bin/env bash
# A kbase dump that has all of the run's tensors gives an object with none of them.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

nonzero_bytes() { # recording
	grdump --xml "$1" | sed -n '/<bytes/,/<\/bytes/{s/<[^>]*>//g; p}' | tr -d ' \n' | fold -w 2 | grep -vc 00
}

import_mnist
grlink -O0 -o plain.gr mnist.gro
grrun plain.gr --input-dir in -O sync10=expected.bin --dump-memory core

cp -r --no-preserve=mode "$traces/mnist" whole
"$top_srcdir/tests/analysis/redump.py" core <"$traces/mnist/gr_mem_contents" >whole/gr_mem_contents
expect_at_most 'the size of the first dump' "$(($(wc -c <whole/gr_mem_contents) - 1000000))" \
	"$(wc -c <"$traces/mnist/gr_mem_contents")"
grrec-capture --from kbase whole -o whole.gro
expect_at_most 'bytes that are not zero' "$(nonzero_bytes mnist.gro)" "$(nonzero_bytes whole.gro)"
grlink -o whole.gr whole.gro
grrun whole.gr --input-dir in --repeat 2 -O sync10=out.bin
cmp expected.bin out.bin
