#!/usr/bin/env bash
# Where V3D 7.1 differs from 4.2: the verifier's rules, faults on a second line, and its two chips.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"
good=$here/lookup.v71.xml

hexadecimal() { # source
	assemble --v71 "$1" - | od -An -v -tx1 | tr -d ' \n'
}

with_code() { # source
	sed "/<bytes address=\"0x20000\">/,/<\/bytes>/c <bytes address=\"0x20000\">$(hexadecimal "$1")</bytes>" "$good"
}

trips() { # rule, pattern, register, value
	expect_rule "$good" "$1" "$2" "$(first infer "<write register=\"$3\" value=\"$4\"/>")"
}

with_code "$here/lookup.v71.s" | grlink -o good.gr -
grlink -o fixture.gr "$good"
for container in good.gr fixture.gr; do
	gives once.bin $container --strict-caches
done
grdump -d good.gr >listing
expect_match 'and rf11, rf3, 15' listing

for register in SMS_REE_CS SMS_TEE_CS GMP_CFG MMU_CTL MMUC_CONTROL BRIDGE_SW_INIT_1; do
	trips register-illegal "$register belongs to the nano driver" $register 0
done
trips value-illegal CSD_QUEUED_CFG7 CSD_QUEUED_CFG7 1
trips value-illegal HUB_INT_CLR HUB_INT_CLR 0x40
trips job-unmapped 0x50000 CSD_QUEUED_CFG5 0x50000
trips order 'all its registers are written' CSD_QUEUED_CFG0 1
trips order 'while a job is running' TFU_ICFG 1
expect_rule "$good" value-illegal CSD_QUEUED_CFG5 's/code="0x20000"/code="0x20004"/'
expect_rule "$good" page-table-illegal 'configuration 0x1' 's/config="0x0"/config="0x1"/'
expect_failure 1 'another kind of GPU.*\[gpu-mismatch\]$' grrun --gpu rpi4 good.gr
expect_failure 1 'nothing converts from v3d-7.1 to v3d-4.2; record it again' grpatch --to rpi4 -o x.gr good.gr

# The hub's line ends the wait at once, whether the job then ends or hangs.
sed '/address="0xa0000"/s/"rw"/"r"/' "$good" >bad.xml
grlink -O0 -o folded.gr bad.xml
grlink -O0 -o spelled.gr "$good" bad.xml
for seed in 1 2 3 4; do
	expect_failure 1 'could not access 0xa0000: WRITE_VIOLATION.*\[mmu-fault\]$' \
		grrun folded.gr --timing-seed $seed -i in=in.bin
	expect_failure 1 '\[mmu-fault\]$' grrun spelled.gr --timing-seed $seed -i lookup.v71.in=in.bin -i bad.in=in.bin
done

count=${GR_FAULTS:-$([ -n "$SANITIZER_FLAGS" ] && echo 40 || echo 120)}
run_campaigns good.gr "$count"

# A container for 16 QPUs suits both chips, and one for 12 only its own.
gives once.bin good.gr --gpu v3d-7.1:0x7
grverify -q --gpu v3d-7.1:0x7 good.gr
grpatch --to v3d-7.1:0x7 -o small.gr good.gr
gives once.bin small.gr
for tool in grrun grverify; do
	expect_failure 1 'cores 0x7 against 0xf.*grpatch --to v3d-7.1 .*\[gpu-mismatch\]$' $tool --gpu rpi5 small.gr
done
expect_failure 1 'more cores.*\[gpu-mismatch\]$' grrec-capture --gpu rpi5 --run-only -- grdrm small.gr -i in=in.bin
expect_failure 2 'always has the cores 0xf or 0x7' grrun --gpu v3d-7.1:0x3 good.gr

# grpatch widens it, unless a shader indexes memory by its thread's number.
grpatch --to rpi5 -o widened.gr small.gr
gives once.bin widened.gr --gpu rpi5
sed '/^eidx/i tidx rf20' "$here/lookup.v71.s" >spills.s
with_code spills.s | grpatch --to v3d-7.1:0x7 -o spills.gro -
expect_failure 1 'record it on a v3d-7.1' grpatch --to rpi5 -o x.gro spills.gro
expect_match 'the shader at 0x20000 spills' stderr
expect_absent x.gro
