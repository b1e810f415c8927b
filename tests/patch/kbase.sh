#!/bin/bash
# The real G71 traces, compiled by Arm's compiler, on a G52. GR_ALL_TRACES=1 replays the large ones too.
# shellcheck source=tests/patch/common.bash
. "${top_srcdir:?}/tests/patch/common.bash"
need_shared

for case in mnist:sync10 alexnet:sync18 mobilenet:sync139; do
	name=${case%:*}
	grrec-capture --from kbase "$shared/traces/mali-g71/$name" -o "$name.gro"
	repack "$name.gro" >counts
	expect_match '^[1-9][0-9]+ clauses, .* 0 longer' counts
	grpatch --to mali-g52 -o g52.gro "$name.gro"
	[ "$name" = mnist ] || [ -n "${GR_ALL_TRACES-}" ] || continue
	"$shared/oracle" make "$name" "$name" >/dev/null || skip "the oracle needs python3-numpy"
	grlink -o g52.gr g52.gro
	grrun g52.gr --input-dir "$name" -O "${case#*:}=answer.bin"
	"$shared/oracle" check "$name" answer.bin
done

grpatch --to mali-g52 --disable shader -o g52.gro mnist.gro
grlink -o g52.gr g52.gro
expect_failure 1 'is not an instruction of this GPU' grrun g52.gr --input-dir mnist
expect_refusal 'the limit on mali-g31 is 33 bits of address' --to mali-g31 mnist.gro
