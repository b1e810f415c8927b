#!/bin/bash
# Runs the manual's examples that need a board.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build kmod uio drm
prepare_classifier classify
mkdir results
grrun classify.gr --input-dir . -O probabilities=results/expected.npy
copy_in "$top_srcdir/tests/board/linux_ports.guest" .

for page in "$top_srcdir"/{man/*.[1-8],docs/guide/modules.md}; do
	mkdir blocks
	awk -v folder=blocks -f "$top_srcdir/tests/manual/extract.awk" "$page" | while read -r number kind; do
		[ "$kind" != board ] || cat "blocks/$number" >>"${page##*/}.example"
	done
	rm -r blocks
done
expect_equal "pages with such examples" \
	"gpureplay.4.example grcheck.1.example grclient.1.example grserve.8.example modules.md.example" \
	"$(echo ./*.example | sed 's,\./,,g')"

on_linux --gpu mali-g52 <<-'END'
	. ./linux_ports.guest
	load_stock_driver
	. ./grcheck.1.example

	# As if DKMS had installed the modules.
	modprobe uio
	modules=/lib/modules/$(uname -r)
	mkdir /tmp/modules
	cp $modules/modules.dep /board/*.ko /tmp/modules
	printf '%s\n' gpureplay.ko: gpureplay_uio.ko: >>/tmp/modules/modules.dep
	mount --bind /tmp/modules $modules

	for page in gpureplay.4 modules.md; do
		. ./$page.example
		cmp results/expected.npy out.npy
		rm out.npy
		rmmod gpureplay
	done

	. ./grserve.8.example
	wait_until [ -S /run/gpureplay.sock ]
	. ./grclient.1.example
	cmp results/expected.npy out.npy
	kill $!
	wait
END
