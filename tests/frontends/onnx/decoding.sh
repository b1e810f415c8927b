#!/bin/bash
# A token is right at every position, and costs only the context so far.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

use_binding
for gpu in mali-g52 v3d-4.2; do
	PYTHONPATH=$here:$PYTHONPATH "$python" "$here/decoding.py" $gpu
done
