#!/bin/bash
# State carries over from run to run, and a container with several shapes picks the right one.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

use_binding
for gpu in mali-g52 v3d-4.2; do
	PYTHONPATH=$here:$PYTHONPATH "$python" "$here/streams.py" $gpu
done
# The G610's recordings are merged in a way of their own.
PYTHONPATH=$here:$PYTHONPATH "$python" -c 'import streams; streams.harness.warm_up(); streams.check_shapes("rk3588")'
