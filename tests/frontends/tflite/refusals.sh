#!/bin/bash
# TFLite files that are unsupported, odd or damaged.
# shellcheck source=tests/frontends/tflite/common.bash
. "${top_srcdir:?}/tests/frontends/tflite/common.bash"

run_script refusals.py
run_script damaged.py 4000
