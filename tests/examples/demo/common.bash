# Sourced by the tests that take the example networks from trace to replay.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?run the tests through make check}/tests/common.bash"

PATH=$top_builddir/examples:$PATH
export MESA_SHADER_CACHE_DIR=$scratch/cache

demo() {
	GR_BUILD=$top_builddir "$top_srcdir/scripts/demo" --no-build --work "$scratch/work" "$@"
}

expect_accuracy() { # percent, file
	tail -n 1 "$2" | awk -v least="$1" '/^accuracy [0-9.]+%$/ && $2 + 0 >= least { ok = 1 }
		END { exit !ok }' || fail "expected an accuracy of $1% or more: $(tail -n 1 "$2")"
}

# Makes NAME.gro from each committed trace.
import_traces() {
	local name
	for name in classify train; do
		grrec-capture --from raw "$top_srcdir/examples/traces/$name" -o "$name.gro"
	done
}
