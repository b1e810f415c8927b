#!/usr/bin/env bash
# A job that goes wrong is contained and named, however the model ends it.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

breaks() { # pattern, sed script
	local seed
	sed "$2" "$good" >bad.xml
	grlink -O0 -o folded.gr bad.xml
	# Merging spells a job out in register writes.
	grlink -O0 -o spelled.gr "$good" bad.xml
	for seed in 1 2 3 4; do
		expect_failure 1 "$1" grrun folded.gr --timing-seed $seed -i in=in.bin -O out=out.bin
		expect_absent out.bin
		expect_failure 1 "action .*\\[${1##*\\[}" grrun spelled.gr --timing-seed $seed -i lookup.in=in.bin -i bad.in=in.bin
	done
}

breaks 'could not access 0xa0000: WRITE_VIOLATION.*\[mmu-fault\]$' '/address="0xa0000"/s/"rw"/"r"/'
breaks 'could not access 0xc0000: PT_INVALID.*\[mmu-fault\]$' 's/00000800 00000a00/00000800 00000c00/'
# Far above every mapping, where a shorter page table would have ended.
breaks 'could not access 0xf0000000: PT_INVALID.*\[mmu-fault\]$' 's/>00000600 /> 000000f0 /'

printf 'again: b again\nnop\nnop\nnop\n' >endless.s
assemble endless.s endless.bin
breaks 'no interrupt came within 1.*\[timeout\]$' "s/timeout-us=\"500000\"/timeout-us=\"1000\"/
/<bytes address=\"0x20000\">/a $(od -An -v -tx1 endless.bin | tr -d ' \n')"

grlink -o good.gr "$good"
for fault in cores-offline page-invalid interrupt-lost hang; do
	gives once.bin good.gr --inject $fault --strict-caches --stats >stats.json 2>warnings
	expect_equal "retries after $fault" 1 "$(jq .retries stats.json)"
	expect_failure 1 '\[(timeout|mmu-fault)\]$' grrun good.gr -i in=in.bin --inject $fault:count=always
done
