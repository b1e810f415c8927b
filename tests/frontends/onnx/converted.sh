#!/bin/bash
# A slice of the TFLite operators, from their files to containers that agree with LiteRT.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

"$python" "$top_srcdir/tests/frontends/tflite/operators.py" --write cases
"$python" "$here/converted.py" "$gpu" cases 17
mkdir detector
cp cases/detection-by-class-uint8.* detector
"$python" "$here/converted.py" "$gpu" detector

# In a deep network, one rounding spreads past the usual three steps.
PYTHONPATH=$top_srcdir/tests/frontends/tflite "$python" "$here/deep.py"
record -o deep.gr deep.tflite 2>stderr
expect_match 'warning: .*each node is within one step, but that spreads' stderr
expect_failure 1 'is the first that differs from LiteRT.*raise --steps' record --steps 3 -o x.gr deep.tflite
