#!/bin/bash
# `dkms install` builds both modules for the board's kernel, which then loads them.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build kmod dkms
prepare_classifier classify
# shellcheck disable=SC2119 # It needs no options.
on_linux <<-'END'
	insmod /board/gpureplay.ko
	grclient classify.gr --input-dir . -O probabilities=actual
	rmmod gpureplay
	modprobe uio
	insmod /board/gpureplay_uio.ko
	[ -c /dev/uio0 ]
END
cmp expected actual
