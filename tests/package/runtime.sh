#!/usr/bin/env bash
# --disable-tools builds with three libraries, and installs commands and a bare-metal builder that work.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command pkg-config aarch64-linux-gnu-gcc
unset MAKEFLAGS MFLAGS MAKELEVEL

mkdir libraries build
for library in libelf libzstd zlib libdeflate; do
	! pkg-config --exists $library || cp "$(pkg-config --variable=pcfiledir $library)/$library.pc" libraries
done
make -s -C "$top_builddir" distdir distdir="$scratch/source"
(
	cd build
	PKG_CONFIG_LIBDIR=$scratch/libraries ../source/configure --quiet --disable-tools --enable-werror \
		--disable-static --prefix="$scratch/root" CFLAGS=-O0
	make -s -j2 install
) >build.log 2>&1 || fail "$(tail -n 20 build.log)"
rm -rf build source

expect_equal 'the commands' 'grcheck grclient grdrm grserve' "$(cd root/bin && echo *)"
expect_equal 'their libraries' 'libc libdeflate libelf libm libz' \
	"$(readelf -d root/bin/* | grep -oP 'NEEDED.*\[\Klib\w+' | sort -u | xargs)"
grrec-capture --gpu rk3566 --run-only -- root/bin/grcheck

container=$top_srcdir/lib/diagnose/containers/arithmetic.mali-g52.gr
head -c 2048 /dev/zero >input.bin
printf '\x89PNG\r\n\x1a\n' >input.png
replay() {
	grrec-capture --gpu mali-g52 --run-only -- root/bin/grdrm "$container" "$@"
}
replay -i input=input.bin -O output=output.npy
grrun "$container" -i input=input.bin --expect output.npy
expect_failure 1 'input.png: this build has no libraries for images' replay -i input=input.png
expect_failure 1 'output.npz: this build has no libraries' replay -i input=input.bin -O output=output.npz

root/share/gpureplay/scripts/baremetal -i input=input.bin -o installed.elf "$container"
GR_BUILD=$top_builddir "$top_srcdir/scripts/baremetal" -i input=input.bin -o built.elf "$container"
cmp built.elf installed.elf
diff -r "$top_srcdir/packaging/overlays" root/share/gpureplay/overlays
