#!/bin/bash
# Indices out of range, NaN, infinities and masks: what seeded inputs never reach.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

"$python" "$here/edges.py" mali-g52
"$python" "$here/edges.py" v3d-4.2
