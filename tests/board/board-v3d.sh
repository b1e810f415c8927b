#!/bin/bash
# The V3D model under the stock v3d driver.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"
# shellcheck source=tests/board/stock.bash
. "$top_srcdir/tests/board/stock.bash"

board build tools
prepare_classifier classify-v3d
check_stock_stack v3d-4.2
