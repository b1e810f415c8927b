#!/bin/bash
# Every TFLite operator's translation, against LiteRT.
# shellcheck source=tests/frontends/tflite/common.bash
. "${top_srcdir:?}/tests/frontends/tflite/common.bash"

run_script operators.py

run_script operators.py --write files "classifier-int8"
expect_equal "the files of a case" "classifier-int8.t0.npy classifier-int8.tflite" "$(cd files && echo *)"
