#!/bin/bash
# grlink keeps the parts of a table that no recorded run read.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
need_command jq

expect_recorded lookup 64
grlink --stats -o x.gr x.gro >stats
dropped=$(jq '.passes[] | select(.name == "drop-bytes") | .saved.uploaded_bytes' stats)
[ "$dropped" -gt 0 ] || fail "drop-bytes dropped nothing, so it did not get as far as the table"
