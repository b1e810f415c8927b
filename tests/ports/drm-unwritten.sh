#!/bin/bash
# v3d hides a fault, so an output that no job wrote must show by its marks.
export CAPTURE_GPU=v3d-4.2
# shellcheck source=tests/ports/drm.bash
. "${top_srcdir:?}/tests/ports/drm.bash"

link() { # the output's type, shape and address, then sed's commands
	sed "/name=\"out\"/s|type=.*|type=\"$1\" shape=\"$2\" address=\"$3\" overwritten=\"true\"/>|; ${4-}" \
		"$top_srcdir/tests/support/lookup.xml" | grlink -o net.gr -
}

expect_unwritten() { # element, the capture's options
	expect_failure 1 "^grdrm: net.gr: .*(never wrote element $1 of port 'out' \\[unwritten\\]|\\[timeout\\])$" \
		grrec-capture --gpu "$gpu" --run-only "${@:2}" -- grdrm net.gr -i in=in.bin -O out=out.bin
	[ ! -e out.bin ] || fail "a wrong output was saved"
}

noise 1 128 in.bin
link uint32 128 0xa0000
grrun net.gr -i in=in.bin -O out=expected
expect_quiet run_only grdrm net.gr -i in=in.bin -O out=actual --repeat 3
expect_same "with marks" expected actual
expect_unwritten '[0-9]+' --inject page-invalid

# The job writes 512 bytes. Zeros from an earlier action don't count as written.
link uint32 130 0xa0000 '/<copy-in/i <fill address="0xa0000" size="520"/>'
expect_unwritten 128
expect_match '\[unwritten\]' stderr
link uint8 1 0xa0200
expect_unwritten 0
expect_match '\[unwritten\]' stderr

# One in 256 marks matches a result of one byte, and that must never fail a replay.
link uint8 1 0xa0000
for retries in 0 1; do
	run_only grdrm net.gr -i in=in.bin -O out=actual --repeat 1500 --retries $retries 2>stderr
	cmp -n 1 expected actual
done
