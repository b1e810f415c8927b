#!/bin/bash
# A slice of ONNX's backend node tests, on each family. `make check-onnx` runs them all.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

"$python" "$here/backend.py" mali-g52 --every 31
"$python" "$here/backend.py" v3d-4.2 --every 37
