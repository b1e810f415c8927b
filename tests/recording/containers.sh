#!/usr/bin/env bash
# A container that is cut or garbled anywhere is refused by every tool.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

grlink -o good.gr "$fixtures/v1/echo.xml"
printf 12345678 >in.bin
size=$(wc -c <good.gr)

refused() { # pattern
	expect_failure 1 "^grverify: bad.gr: $1" grverify bad.gr
	expect_failure 1 "^grdump: bad.gr: $1" grdump bad.gr
	expect_failure 1 "^grlink: bad.gr: $1" grlink -o out.gr bad.gr
	expect_failure 1 "^grrun: bad.gr: $1" grrun bad.gr -i in=in.bin -O out=out.bin
	expect_absent out.gr
	expect_absent out.bin
}

refused 'cannot open'
for length in 0 2 20 64 $((size / 2)) $((size - 1)); do
	head -c $length good.gr >bad.gr
	refused "byte $length: "
done
for ((offset = 0; offset < size; offset += 53)); do
	cp good.gr bad.gr
	set_bytes bad.gr $offset '\xa7'
	cmp -s good.gr bad.gr || refused '(bytes? [0-9-]+|section [0-9]+|header): '
done
cat good.gr good.gr >bad.gr
refused 'bytes 0-[0-9]+: .*\[checksum\]'
cp "$(command -v bash)" bad.gr
refused 'section 1: .*\[not-container\]'
mkdir folder.gr
expect_failure 1 'folder.gr: cannot read' grverify folder.gr
expect_failure 1 'not a container; grlink makes one' grrun "$fixtures/v1/echo.gro"
