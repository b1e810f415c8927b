#!/usr/bin/env bash
# What the fuzzers have found, each with the answer that is right.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

# Neither may become an object, since no tool could read it.
craft product.raw
expect_failure 1 'the product id is not that of the GPU named' grrec-capture --from raw product.raw -o out
sed '/<port name="in"/i <map address="0x40010" size="0x1000" access="rw"/>' "$echo" >unaligned.xml
expect_failure 1 'unaligned.xml:7: mapping at 0x40010: .*\[map-range\]$' grpatch --to mali-g52 -o out unaligned.xml
expect_absent out
