#!/usr/bin/env bash
# Runs the examples in the README and under docs. Those that need QEMU are for tests/board.
# shellcheck source=tests/manual/examples.bash
. "${top_srcdir:?}/tests/manual/examples.bash"

need_command aarch64-linux-gnu-gcc
mkdir stage
(
	cd stage
	stage guides
	grlink -o net.gr net.gro
	grrec-onnx --gpu rpi5 -o model.gr model.onnx
	[ ! -d "$traces" ] || "$shared/oracle" make mnist mnist-inputs
)
run_pages "$top_srcdir"/{README.md,docs/*.md,docs/*/*.md}
