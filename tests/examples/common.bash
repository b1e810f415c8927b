# Sourced by the tests that run programs on llvmpipe.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?run the tests through make check}/tests/common.bash"

PATH=$top_builddir/examples:$top_builddir/tests/examples:$PATH
export LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=llvmpipe MESA_SHADER_CACHE_DIR=$scratch/cache

head -c 3136 /dev/zero >blank
if ! classify blank probe 2>stderr; then
	grep -q EGL stderr || fail "$(cat stderr)"
	skip "llvmpipe is not installed: $(cat stderr)"
fi
