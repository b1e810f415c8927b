#!/usr/bin/env bash
# The overlays for real boards compile, and apply to the trees in Debian's kernel package.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build linux
trees=$(find "$(board kernel-folder)/" -type d -name amlogic ! -path '*/drivers/*' ! -path '*/sound/*')/..

check_overlay() { # overlay, Debian's tree, the GPU's node, its registers
	# An overlay alone has no interrupt parent; the merged tree is checked for one below.
	dtc -Wno-interrupts_property -I dts -O dtb -o "$1.dtbo" \
		"$top_srcdir/packaging/overlays/$1.dtso" 2>warnings
	[ ! -s warnings ] || fail "$1: $(cat warnings)"
	fdtoverlay -i "$trees/$2" -o "$1.dtb" "$1.dtbo"

	# What the modules of ports/uio and ports/kmod look for.
	fdtget "$1.dtb" "$3" compatible | grep -qw arm,mali-bifrost || fail "$1: no Bifrost GPU"
	expect_equal "$1: registers" "$4" "$(fdtget -tx "$1.dtb" "$3" reg)"
	expect_equal "$1: lines" "job mmu gpu" "$(fdtget "$1.dtb" "$3" interrupt-names)"
	expect_equal "$1: interrupt cells" 9 "$(fdtget "$1.dtb" "$3" interrupts | wc -w)"
	expect_equal "$1: CMA" "0 30000000" "$(fdtget -tx "$1.dtb" /reserved-memory/linux,cma size)"

	# dtc checks that every clock, reset and interrupt leads somewhere.
	dtc -I dtb -O dts -o /dev/null "$1.dtb" 2>warnings
	! grep -E 'gpu|cma' warnings || fail "$1: dtc finds fault with the result"
}

check_overlay hikey960 hisilicon/hi3660-hikey960.dtb /soc/gpu@e82c0000 '0 e82c0000 0 4000'
check_overlay odroid-n2 amlogic/meson-g12b-odroid-n2.dtb /soc/gpu@ffe40000 '0 ffe40000 0 40000'
check_overlay odroid-c4 amlogic/meson-sm1-odroid-c4.dtb /soc/gpu@ffe40000 '0 ffe40000 0 40000'
