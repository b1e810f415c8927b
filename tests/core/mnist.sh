#!/usr/bin/env bash
# The real trace of a small convolutional network.
# shellcheck source=tests/core/network.bash
. "${top_srcdir:?}/tests/core/network.bash"

check_network mnist 5 18 sync09 sync10 24000
