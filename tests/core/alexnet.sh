#!/usr/bin/env bash
# The real trace of AlexNet.
# shellcheck source=tests/core/network.bash
. "${top_srcdir:?}/tests/core/network.bash"

check_network alexnet 15 45 sync17 sync18 32000
