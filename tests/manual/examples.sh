#!/usr/bin/env bash
# Runs the examples in the manual pages. Those that need a board are for tests/board/manual.sh.
# shellcheck source=tests/manual/examples.bash
. "${top_srcdir:?}/tests/manual/examples.bash"

mkdir stage stage/in stage/keys stage/ci
(
	cd stage
	stage pages
	cp new.bin in/image.bin
	openssl genpkey -algorithm ed25519 -out key.pem
	openssl pkey -in key.pem -pubout -out key.pub
	cp key.pub keys/release.pub
	grlink --sign key.pem -o net.gr net.gro
	copy_in "$top_srcdir/examples/gate/policy.yaml" ci
)
run_pages "$top_srcdir"/man/*.[1-8]
