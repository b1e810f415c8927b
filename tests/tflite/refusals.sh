#!/bin/bash
# TFLite files that are unsupported, odd or damaged.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/tflite/common.bash"

run_script refusals.py
run_script damaged.py 4000
