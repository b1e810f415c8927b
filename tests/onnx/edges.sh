#!/bin/bash
# Indices out of range, NaN, infinities and masks: what seeded inputs never reach.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/onnx/common.bash"

"$python" "$here/edges.py" mali-g52
"$python" "$here/edges.py" v3d-4.2
