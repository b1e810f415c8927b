#!/bin/bash
# The raw format gives the same object with no program, and refuses damage.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"

values 1 16 0 1 >in.bin
values 2 16 -4 4 >new.bin
run_only client copy new.bin expected.bin

expect_quiet capture --in x=in.bin --out y=out.bin --save-raw raw -- client copy in.bin out.bin
expect_quiet grrec-capture --from raw raw -o again.gro
expect_same "an import" x.gro again.gro
expect_quiet capture --in x=in.bin --out y=out.bin --save-raw second -- client copy in.bin out.bin
expect_same "a second capture" raw/trace.grraw second/trace.grraw
expect_failure 1 'has its own ports' grrec-capture --from raw raw --in x=in.bin -o again.gro

expect_failure 2 'as a part of the trace and as -o' grrec-capture --from raw raw -o raw/trace.grraw
expect_failure 2 'as -o and as --save-raw' capture --save-raw raw -o raw/trace.grraw -- true
echo 'gpu: mali-g71' >other.yaml
grrec-capture --from raw raw -m other.yaml -o again.gro 2>stderr
expect_match "warning: other.yaml: it names mali-g71, but the trace is from $gpu" stderr

# Every version of the format stays readable. Each fixture is such a capture, by that version.
for fixture in "$top_srcdir"/tests/data/raw-v*; do
	expect_quiet grrec-capture --from raw "$fixture" -o x.gro
	replay -i x=new.bin -O y=actual.bin
	expect_same "$fixture" expected.bin actual.bin
done

# A trace gets the oldest version that can hold it.
version_of() { # folder
	od -An -j8 -N8 -tu4 "$1/trace.grraw" | xargs
}

expect_equal "a plain trace" '1 1' "$(version_of raw)"
expect_quiet capture --in x=in.bin --save-raw declared -- client declared in.bin out.bin
expect_equal "one with a label and a declared port" '2 2' "$(version_of declared)"
grrec-capture --from raw "$top_srcdir/tests/data/raw-v2" -o again.gro
expect_same "version 2" x.gro again.gro

echo 'ports: [{name: x, domain: {low: -8, high: 8}}]' >domain.yaml
expect_quiet capture -m domain.yaml --in x=in.bin --out y=out.bin --save-raw limited -- \
	client copy in.bin out.bin
expect_equal "one with a domain" '3 3' "$(version_of limited)"
grrec-capture --from raw "$top_srcdir/tests/data/raw-v3" -o again.gro
expect_same "version 3" x.gro again.gro

# On a busy V3D, a buffer can fall into the same hole in every run.
unmoved raw >said
expect_match 'the driver put the buffer at 0x.* there in every run' said

expect_damage() { # pattern
	rm -f bad.gro
	expect_failure 1 "^grrec-capture: bad/trace.grraw: .*($1)" grrec-capture --from raw bad -o bad.gro
	[ ! -e bad.gro ] || fail "an object was written"
}

mkdir bad
expect_damage 'cannot open'
size=$(wc -c <raw/trace.grraw)
for length in 0 7 16 17 $((size / 3)) $((size / 2)) $((size - 1)); do
	head -c "$length" raw/trace.grraw >bad/trace.grraw
	expect_damage 'not a raw trace|cut short'
done
cat raw/trace.grraw raw/trace.grraw >bad/trace.grraw
expect_damage 'more after the end'
for offset in 16 20 40 100 $((size / 2)) $((size - 2)); do
	cp raw/trace.grraw bad
	printf 'XY' | dd of=bad/trace.grraw bs=1 seek="$offset" conv=notrunc status=none
	expect_damage 'record it again|not one of'
done
cp raw/trace.grraw bad
printf '\11\0\0\0\11' | dd of=bad/trace.grraw bs=1 seek=8 conv=notrunc status=none
expect_damage 'version 9, needs a newer GPUReplay'
