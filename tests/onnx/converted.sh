#!/bin/bash
# A slice of the TFLite operators, from their files to containers that agree with LiteRT.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/onnx/common.bash"

"$python" "$top_srcdir/tests/tflite/operators.py" --write cases
"$python" "$here/converted.py" "$gpu" cases 17
mkdir detector
cp cases/detection-by-class-uint8.* detector
"$python" "$here/converted.py" "$gpu" detector
