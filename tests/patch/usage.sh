#!/bin/bash
# The command line, reports, and files that are not recordings.
# shellcheck source=tests/patch/common.bash
. "${top_srcdir:?}/tests/patch/common.bash"

make_classifier
expect_failure 2 'name the file' grpatch --to mali-g71 -o x
expect_failure 2 'name the target with --to: one of mali-g31' grpatch -o x g52.gr
expect_failure 2 "takes one of .*not 'mali-g99'" grpatch --to mali-g99 -o x g52.gr
expect_failure 2 'name the result' grpatch --to mali-g71 g52.gr
expect_failure 2 'one too many' grpatch --to mali-g71 -o x g52.gr g52.gr
expect_failure 2 "takes page-table, affinity, .*not 'speed'" grpatch --disable speed g52.gr
expect_failure 2 'only one of -o and --json' grpatch --to mali-g71 --json -o - g52.gr

head -c 1000 g52.gr >short.gr
: >empty.gr
for file in short.gr empty.gr missing.gr; do
	expect_refusal "^grpatch: $file" --to mali-g71 "$file"
done

grpatch --to MALI-G71 -o g71.gr g52.gr
grpatch --to mali-g71 -o - - <g52.gr | cmp - g71.gr || fail "a pipe gives other bytes"
cp g52.gr in-place.gr
expect_failure 1 'nothing was written' grpatch --to mali-g71 --disable shader -o in-place.gr in-place.gr
cmp in-place.gr g52.gr || fail "a refusal harmed the file"
grpatch --to mali-g71 -o in-place.gr in-place.gr
cmp in-place.gr g71.gr

grpatch --to mali-g71 --dry-run -o never.gr g52.gr >changes
expect_absent never.gr
grpatch --to mali-g71 --dry-run --json g52.gr >report
jq -r '.changes[] | "\(.place): \(.what): \(.old) -> \(.new) [\(.rule)]"' report | cmp - changes
expect_equal "the report" 'true mali-g52 mali-g71 0' \
	"$(jq -r '"\(.ok) \(.from) \(.to) \(.refusals | length)"' report)"
