#!/bin/bash
# The translation of published TFLite files, against LiteRT, which must print nothing.
# shellcheck source=tests/frontends/tflite/common.bash
. "${top_srcdir:?}/tests/frontends/tflite/common.bash"

need_shared models
run_script published.py "$shared"/models/*.tflite >output 2>&1 || fail "$(cat output)"
expect_equal "what was printed" "" "$(cat output)"
