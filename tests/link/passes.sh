#!/usr/bin/env bash
# Every pass saves something, can be turned off, and keeps the outputs.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

import_mnist
# The importer leaves no bytes that nothing reads, so these are added.
grdump --xml mnist.gro |
	sed '/<copy-out/i <upload><bytes address="0xffffb8f5f000">0102030405060708</bytes></upload>' >mnist.xml
grlink -O0 -o faithful.gr mnist.xml
grrun faithful.gr --input-dir in -O sync10=expected.bin

matches() { # container, grrun's options
	grrun "$@" --input-dir in --repeat 2 -O sync10=out.bin
	cmp expected.bin out.bin
}

grlink --fuse-jobs --stats -o all.gr mnist.xml >stats.json
expect_equal 'size after the passes' "$(wc -c <all.gr)" "$(jq .after.file_bytes stats.json)"
expect_saving drop-accesses register_actions
expect_saving skip-idle delay_ns
expect_saving fold-jobs actions
expect_saving fuse-jobs jobs
expect_saving drop-bytes uploaded_bytes
expect_saving stage-uploads repeatedly_uploaded_bytes
expect_saving merge-uploads file_bytes
expect_saving best-zlib file_bytes

for pass in $(jq -r '.passes[].name' stats.json); do
	grlink --fuse-jobs --disable "$pass" --stats -o one.gr mnist.xml >one.json
	expect_equal "$pass in the report" 0 "$(jq "[.passes[] | select(.name == \"$pass\")] | length" one.json)"
	matches one.gr
done
grlink --disable "$(jq -r '[.passes[].name] | join(",")' stats.json)" -o none.gr mnist.xml
cmp none.gr faithful.gr

grlink --fuse-jobs --disable fold-jobs -o one.gr mnist.xml 2>warnings
expect_match 'warning: no jobs were fused' warnings

# The same input gives the same bytes, and the passes can run on their own result.
grlink -o small.gr mnist.xml
grlink -o - mnist.xml | cmp - small.gr
grlink --fuse-jobs -o twice.gr small.gr
matches twice.gr

for seed in $(seq 100); do
	grrun small.gr --input-dir in -O sync10=out.bin --timing-seed "$seed" --page-seed "$seed"
	cmp expected.bin out.bin
done
for seed in $(seq 10); do
	matches faithful.gr --timing-seed "$seed" --page-seed "$seed"
done

# Every wait that -O2 keeps is needed: without it, the link or the replay fails.
grlink --disable fold-jobs -o - mnist.xml | grdump --xml - >waits.xml
mapfile -t waits < <(grep -n '<wait' waits.xml | cut -d: -f1)
expect_equal waits 25 ${#waits[@]}
for line in "${waits[@]}"; do
	awk -v line="$line" 'NR == line { open = 1; next } open && /<end-interrupt/ { open = 0; next } { print }' waits.xml >fewer.xml
	if grlink -O0 -o fewer.gr fewer.xml 2>/dev/null && grrun fewer.gr --retries 0 --input-dir in 2>/dev/null; then
		fail "the wait on line $line is not needed"
	fi
done
