#!/usr/bin/env bash
# The real trace of AlexNet.
# shellcheck source=tests/import/network.bash
. "${top_srcdir:?}/tests/import/network.bash"

check_network alexnet 15 45 sync17 sync18 32000
