#!/usr/bin/env bash
# The tools on a recording for the Mali-G57: listing, verifying, retargeting, faults and preemption.
# GR_FAULTS sets how many replays have a fault.
# shellcheck source=tests/patch/common.bash
. "${top_srcdir:?}/tests/patch/common.bash"

make_classifier
grrec-capture --from raw "$top_srcdir/examples/traces/classify-g57" -o g57.gro
grlink -O0 -o faithful.gr g57.gro
grlink -o g57.gr g57.gro
values 1 4140 -0.25 0.25 >weights.bin
values 2 784 0 1 >image.bin
inputs=(-i weights=weights.bin -i image=image.bin)
grrun g52.gr "${inputs[@]}" -O probabilities=g52.bin
grrun faithful.gr "${inputs[@]}" -O probabilities=g57.bin
expect_within 16 g52.bin g57.bin

gives_the_same() { # container, options
	grrun "$@" "${inputs[@]}" -O probabilities=out.bin
	cmp g57.bin out.bin
}

gives_the_same g57.gr --strict-caches
grverify -q --strict g57.gr
grdump -d -j g57.gr >listing
expect_match 'LD_BUFFER\.i32\.unsigned\.slot1\.wait1 @r37, \^r37, \^r39' listing
expect_match 'resource tables, 112 bytes' listing

# That load's wait is taken away, so the next instruction reads a register that is still loading.
grdump --xml g57.gro | /usr/bin/python3 -c '
import re, sys
def without_wait(match):
    code = bytearray.fromhex(match[2])
    first = next(at for at in range(7, len(code), 8) if code[at] >> 3 & 15 == 2)
    code[first] &= ~(15 << 3)
    return match[1] + code.hex()
print(re.sub("(<bytes address=\"0xa003000\">)([^<]*)", without_wait, sys.stdin.read(), count=1))' >hasty.xml
grlink -O0 -o hasty.gr hasty.xml
expect_failure 1 'r37.*slot 1' grrun hasty.gr "${inputs[@]}"
expect_failure 1 'r37.*slot 1.*\[shader-invalid\]$' grverify --strict hasty.gr

for board in genio-510 genio-1200; do
	grpatch --to $board -o patched.gr g57.gr
	gives_the_same patched.gr --gpu $board
done
gives_the_same patched.gr --gpu genio-700
expect_refusal 'nothing converts from mali-g57 to mali-g52; record it again' --to mali-g52 g57.gr
expect_refusal 'nothing converts from mali-g52 to mali-g57; record it again' --to mali-g57 g52.gr
expect_failure 1 '\[gpu-mismatch\]$' grrun --gpu mali-g57 g52.gr "${inputs[@]}"

run_campaigns g57.gr "${GR_FAULTS:-120}"
