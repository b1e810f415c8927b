#!/bin/bash
# Seeded random graphs, on each family.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

"$python" "$here/random_graphs.py" mali-g52 0 8
"$python" "$here/random_graphs.py" v3d-4.2 32 8
