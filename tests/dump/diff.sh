#!/usr/bin/env bash
# --diff shows what a patch or a pass changed, and nothing else.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o net.gro
grlink -o net.gr net.gro
expect_equal "a file and itself" '' "$(grdump --diff net.gr - < <(cat net.gr))"
expect_equal "as JSON" true "$(grdump --diff --json net.gr net.gr | jq .same)"

grpatch --to mali-g71 -o g71.gr net.gr
grdump --diff net.gr g71.gr >changes
expect_match '^\+\+\+ g71.gr' changes
expect_match '^-.* for mali-g52 ' changes
expect_match '^\+  run-job .*cores=0xff' changes
expect_match '^@@ .* Shader at 0x' changes
expect_equal "as JSON" "$(cat changes)" "$(grdump --diff --json net.gr g71.gr | jq -r '.lines[]')"

grlink --disable fold-jobs -o unfolded.gr net.gro
grdump --diff unfolded.gr net.gr >changes
expect_equal "folded jobs" '4 4' "$(grep -c '^-  begin-job' changes) $(grep -c '^+  run-job' changes)"
! grep -q '^@@ .* Shader' changes || fail "fold-jobs changed no shader"

# One byte of a descriptor shows as its upload and as one line of the job.
sed 's/0000020000000000 07/0800020000000000 07/; /<relocation place/d' "$fixtures/v1/echo.xml" >moved.xml
grdump --diff "$fixtures/v1/echo.xml" moved.xml >changes
expect_match '^\+  upload .* crc ' changes
expect_match '^\+    \+0020  08000200 ' changes

expect_failure 2 'takes two files' grdump --diff net.gr
expect_failure 1 'missing.gr' grdump --diff net.gr missing.gr
