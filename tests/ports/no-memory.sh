#!/bin/bash
# libgr-model returns a failure when the host runs out of memory, and prints nothing.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

# A model that has run out of memory is abandoned, not freed.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0

for trace in classify classify-v3d; do
	grrec-capture --from raw "$top_srcdir/examples/traces/$trace" -o "$trace.gro"
	grlink -o "$trace.gr" "$trace.gro"
	"$top_builddir/tests/ports/no_memory" <"$trace.gr" >output 2>&1 || fail "$trace: $(cat output)"
	expect_equal "what it printed" "" "$(cat output)"
done
