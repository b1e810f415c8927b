#!/bin/bash
# The operators that grrec-onnx accepts do record, and match OpenCV's CPU target.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/frameworks/common.bash"
need_opencl
need_python cv2 onnx

operators.py .
for model in accepted-*.onnx; do
	expect_quiet grrec-onnx --gpu "$gpu" --tolerance 1e-5 -o x.gr "$model"
done
