#!/usr/bin/env bash
# Runs the guides' examples that boot the virtual board themselves.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"
need_mesa
need_command xxd

ln -s "$top_srcdir/scripts" .
ln -s "$top_builddir" build
build/examples/noise 1 784 in.bin
grrec-capture --gpu mali-g52 --in image=in.bin --out scores=expected.bin -o net.gro -- \
	build/examples/classify in.bin expected.bin
grlink -o net.gr net.gro

for page in baremetal optee; do
	board build $page
	rm -rf blocks out.bin
	mkdir blocks
	awk -v folder=blocks -f "$top_srcdir/tests/manual/extract.awk" "$top_srcdir/docs/guide/$page.md" >list
	bash -euxo pipefail "blocks/$(sed -n 's/ qemu$//p' list)" </dev/null
	cmp expected.bin out.bin
done
