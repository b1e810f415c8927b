#!/bin/bash
# The demo takes a real kbase trace from import to replay.
# shellcheck source=tests/examples/demo/common.bash
. "${top_srcdir:?}/tests/examples/demo/common.bash"
need_shared

demo "$shared/traces/mali-g71/mnist" | tee output
expect_match '^\$ grrec-capture --from kbase ' output
expect_match '"gpu": "mali-g71", "jobs": [1-9]' output
