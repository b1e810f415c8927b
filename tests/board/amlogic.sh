#!/bin/bash
# On an Amlogic SoC, both Linux ports make the two writes that stock panfrost makes there.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build kmod uio clients drm
prepare_classifier classify
prepare_hostile mali-g52 AS0_TRANSTAB_LO
echo '&gpu { compatible = "amlogic,meson-g12a-mali", "arm,mali-bifrost"; };' >amlogic.dts

on_linux --dts amlogic.dts --trace >/dev/null <<-'END'
	echo part kmod
	insmod /board/gpureplay.ko
	grclient classify.gr --input-dir .
	rmmod gpureplay
	echo part uio
	modprobe uio
	insmod /board/gpureplay_uio.ko
	clients --library
	rmmod gpureplay_uio
	echo part stock
	load_stock_driver
END

writes() { # part
	awk -v part="$1" '/^part / { on = $2 == part } on && / write PWR_/ { print $(NF - 2), $NF }' console |
		sort -u
}

expect_equal "panfrost's writes" 2 "$(writes stock | wc -l)"
expect_equal "the module's writes" "$(writes stock)" "$(writes kmod)"
expect_equal "the library's writes" "$(writes stock)" "$(writes uio)"

# The ODROID-N2's own tree says that its GPU is coherent, which changes how it reads page tables.
echo '&gpu { /delete-property/ dma-noncoherent; dma-coherent; };' >coherent.dts
on_linux --dts coherent.dts --trace >/dev/null <<-'END'
	echo part kmod
	insmod /board/gpureplay.ko
	grclient classify.gr --input-dir . -O probabilities=coherent
	rmmod gpureplay
	echo part uio
	modprobe uio
	insmod /board/gpureplay_uio.ko
	clients --library
	rmmod gpureplay_uio
	echo part stock
	load_stock_driver
	grdrm classify.gr --input-dir .
END
cmp expected coherent

table_flags() { # part
	awk -v part="$1" '/^part / { on = $2 == part } on && / write AS0_TRANSTAB_LO / { print $NF }' console |
		grep -vx '0x0*' | grep -o '...$' | sort -u
}

expect_equal "panfrost's flags" 017 "$(table_flags stock)"
expect_equal "the module's flags" 017 "$(table_flags kmod)"
expect_equal "the library's flags" 017 "$(table_flags uio)"
