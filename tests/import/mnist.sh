#!/usr/bin/env bash
# The real trace of a small convolutional network.
# shellcheck source=tests/import/network.bash
. "${top_srcdir:?}/tests/import/network.bash"

check_network mnist 5 18 sync09 sync10 24000
