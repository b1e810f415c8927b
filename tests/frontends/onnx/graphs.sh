#!/bin/bash
# Old opsets, element types, quantisation, recurrent layers, detection and control flow.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

"$python" "$here/graphs.py" mali-g52
"$python" "$here/graphs.py" v3d-4.2
