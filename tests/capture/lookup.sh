#!/bin/bash
# Pruning keeps the parts of a table that no recorded run read.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa

expect_recorded lookup 64
grdump --footprints x.gr >footprints
expect_match 'reads +bound' footprints
