#!/usr/bin/env bash
# The real trace of MobileNet v1.
# shellcheck source=tests/import/network.bash
. "${top_srcdir:?}/tests/import/network.bash"

check_network mobilenet 50 54 sync138 sync139 36000
