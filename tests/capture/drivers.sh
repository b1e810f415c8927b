#!/bin/bash
# How Mesa's drivers are found, and what they must not leave in a recording.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
mesa=$top_srcdir/scripts/mesa
unset LIBGL_DRIVERS_PATH

expect_repeatable() { # what
	expect_recorded plain 64
	mv x.gro first.gro
	expect_quiet capture_scenario plain
	expect_same "$1" first.gro x.gro
}

# Mali's system values come with words of the stack, whose addresses differ in each run. Without
# optimisation, a shader loads the values from among those words.
BIFROST_MESA_DEBUG=noopt MESA_SHADER_CACHE_DISABLE=true expect_repeatable "with loaded system values"
for gpu in v3d-4.2 mali-g52; do
	GBM_NODE=/dev/dri/renderD128 expect_recorded gbm 64
	GBM_NODE=/dev/dri/card0 expect_recorded gbm 64
	expect_repeatable "two captures on $gpu"
done

expect_failure 2 "unknown argument '--vulkan'" "$mesa" --vulkan
# The rest is about drivers that scripts/mesa built, and a board has its own.
[ -e "$drivers/egl_vendor.json" ] || exit 0

export XDG_CACHE_HOME="$scratch/moved here"
expect_failure 1 'drivers are not built; run scripts/mesa$' "$mesa" --no-build
expect_refused plain 'never used the GPU.*scripts/mesa'
LIBGL_DRIVERS_PATH=$drivers expect_quiet capture_scenario plain
expect_same "with the folder named" first.gro x.gro

moved=$XDG_CACHE_HOME/gpureplay/${drivers##*/}
mkdir -p "$moved"
cp "$drivers"/{egl_vendor.json,libEGL*,libgallium*,libgbm*} "$moved"
# A folder that lacks panvk is not finished.
expect_failure 1 'drivers are not built; run scripts/mesa$' "$mesa" --no-build
cp "$drivers"/*panfrost* "$moved"
expect_equal "the moved folder" "$moved" "$("$mesa" --no-build)"
expect_failure 1 'run scripts/mesa --opencl' "$mesa" --opencl --no-build
# A wrapper that sets its own library path still gets the drivers.
run_only env LD_LIBRARY_PATH=/nowhere LD_DEBUG=libs scenario plain in.bin out.bin 2>loaded
expect_match 'init: .*/moved here/.*libgallium' loaded

# Drivers that are installed with the tools, as the wheel's are, come before those in the cache.
mkdir -p installed/bin installed/lib/gpureplay
cp "$top_builddir/grrec-capture" installed/bin
cp "$top_builddir/grrec-preload.so" installed/lib/gpureplay
ln -s "$drivers" installed/lib/gpureplay/mesa
expect_equal "the bundled drivers" "$(realpath installed)/lib/gpureplay/mesa/egl_vendor.json" \
	"$(installed/bin/grrec-capture --gpu "$gpu" --run-only -- printenv __EGL_VENDOR_LIBRARY_FILENAMES)"
