#!/usr/bin/env bash
# Every tool on V3D files, and every pass of the optimiser.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

grlink -O0 -o faithful.gr "$good"
gives once.bin faithful.gr
grdump --xml faithful.gr | grlink -O0 -o - - | cmp - faithful.gr
readelf -aW faithful.gr 2>warnings >/dev/null
expect_equal "readelf's warnings" '' "$(cat warnings)"
grdump -d faithful.gr >listing
expect_match '20028: .* add +tmua, rf3, r0' listing
grdump --json --jobs faithful.gr >jobs.json
expect_equal job 'compute 0x20000 8 16' "$(jq -r '.chains[0].jobs[0] | "\(.type) \(.shader) \(.groups[0]) \(.group_size[0])"' jobs.json)"
grdump --jobs faithful.gr >listing
expect_match 'job 0: action [0-9]+ of infer$' listing
# Mesa's shaders, some of which end only because CFG5 says that they have one segment.
grrec-capture --from raw "$top_srcdir/examples/traces/classify-v3d" -o classify.gro
grlink --vector 1 -o classify.gr classify.gro
grverify --strict classify.gr
grdump -d classify.gr >/dev/null
# grlink fails unless its result gives what the object did.
for pass in fold-jobs drop-bytes hoist-uploads stage-uploads; do
	grlink --disable $pass --vector 1 -o one.gr classify.gro
done
grrun --self-test --strict-caches classify.gr
grlink --vector 5 -o tested.gr "$good"
grrun --self-test tested.gr

grpatch --to v3d-4.2 -o same.gr faithful.gr
cmp same.gr faithful.gr
expect_failure 1 'nothing converts from v3d-4.2 to mali-g52' grpatch --to mali-g52 -o other.gr faithful.gr
expect_failure 1 'nothing converts from mali-g52 to v3d-4.2' grpatch --to v3d-4.2 -o other.gr "$fixtures/v1/echo.xml"
expect_absent other.gr
expect_failure 1 'made for mali-g52, but the first input is for v3d-4.2' grlink -o mixed.gr "$good" "$fixtures/v1/echo.xml"

# Merging moves both of a job's addresses, and pointers that are four bytes apart.
copy_in "$good" a.xml
sed 's/64000000 65000000/65000000 64000000/' "$good" >b.xml
grlink -o both.gr a.xml b.xml
words 0 1 2 >few.bin
truncate -s 512 few.bin
grrun both.gr -i a.in=in.bin -i b.in=few.bin -O a.out=a.bin -O b.out=b.bin
cmp a.bin once.bin
words 101 100 102 | cmp -n 12 - b.bin

# The table stays, though no one upload holds the whole of its address.
sed 's/ addressing="relocatable"//; /<relocation/d
s,00000600 00000800 00000a00,00000600</bytes><bytes address="0x40006">08</bytes><bytes address="0x4000a">0a,' "$good" |
	grlink -o pieces.gr -
gives once.bin pieces.gr

# Split into entries, a job takes with it the code and uniforms that an earlier one's upload gave.
code=$(od -An -v -tx1 code.bin | tr -d ' \n')
job=$(sed -n '/<run-job/s/>$/\/>/p' "$good")
sed "s/ addressing=\"relocatable\"//; /<relocation/d; /<bytes address=\"0x20000\">/,/<\/bytes>/d
/<copy-in/i <upload><bytes address=\"0x20000\">$code</bytes></upload>
/<\/run-job>/a <fill address=\"0xa0000\" size=\"512\"/><copy-in port=\"in\"/>$job" "$good" >twice.xml
echo 'entries: [{name: first}, {name: second, first_job: 1}]' >halves.yaml
grlink -m halves.yaml -o halves.gr twice.xml
gives once.bin halves.gr --entry init --entry second

make_two_jobs two
grrec-capture --from v3d-ftrace two -m two.yaml -o two.gro
grlink -O0 -o faithful.gr two.gro
grlink --stats -o small.gr two.gro >stats.json
expect_saving drop-accesses actions
expect_saving skip-idle delay_ns
expect_saving fold-jobs register_actions
expect_saving stage-uploads repeatedly_uploaded_bytes
expect_equal 'delays that are left' 0 "$(jq .after.delay_ns stats.json)"
for pass in $(jq -r '.passes[].name' stats.json); do
	grlink --disable "$pass" -o one.gr two.gro
	gives twice.bin one.gr --repeat 2 --strict-caches
done
grlink -o - two.gro | cmp - small.gr
grlink -o again.gr small.gr
gives twice.bin again.gr
grlink --fuse-jobs -o fused.gr two.gro 2>warnings
expect_match 'warning: .*v3d-4.2 has no job chains' warnings
cmp fused.gr small.gr
for seed in $(seq "$([ -n "$SANITIZER_FLAGS" ] && echo 10 || echo 100)"); do
	gives twice.bin small.gr --timing-seed "$seed" --page-seed "$seed"
done
for seed in $(seq 10); do
	gives twice.bin faithful.gr --timing-seed "$seed" --page-seed "$seed" --strict-caches
done

# Code that a later upload replaces with a longer program is measured again.
{ printf 'nop\n%.0s' {1..200}; cat "$here/lookup.s"; } >long.s
assemble long.s long.bin
make_dump two/mem_csd_0002.elf 0x20000+0x3000 0x20000=long.bin 0x40000+0x2000 0x40010=second.bin 0x41000=table.bin
grrec-capture --from v3d-ftrace two -m two.yaml -o - | grlink -o longer.gr -
gives twice.bin longer.gr
expect_equal 'jobs whose shader is listed' '[0] [0,1]' \
	"$(for file in small.gr longer.gr; do grdump -d --json $file | jq -c '[.shaders[].first_job]'; done | xargs)"

# Every wait and every cache command that -O2 keeps is needed, at some timing seed.
grlink --disable fold-jobs -o - two.gro | grdump --xml - >steps.xml
mapfile -t steps < <(grep -n '<wait\|<write register="CTL_.*ACTL"' steps.xml | tail -n 7 | cut -d: -f1)
for line in "${steps[@]}"; do
	awk -v line="$line" 'NR == line { open = /wait-interrupt/; next } open && /<end-interrupt/ { open = 0; next } { print }' steps.xml >fewer.xml
	grlink -O0 -o fewer.gr fewer.xml 2>/dev/null || continue
	for seed in 1 2 3 4 5 6 7 8 none; do
		[ $seed != none ] || fail "line $line is not needed: $(sed -n "${line}p" steps.xml)"
		rm -f out.bin
		grrun fewer.gr --strict-caches --retries 0 --timing-seed $seed -i in=in.bin -O out=out.bin 2>/dev/null || break
		cmp -s out.bin twice.bin || break
	done
done
