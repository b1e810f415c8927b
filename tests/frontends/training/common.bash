# What the tests of training and of gpureplay.record() share.
# shellcheck shell=bash
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

need_command clang
use_binding
# tinygrad would take this for clang.
unset CC
# tinygrad's cache would outlive the test.
export PYTHONPATH=$here:$PYTHONPATH CACHELEVEL=0 DEV=CPU

run_python() { # file, arguments
	"$python" "$top_srcdir/tests/frontends/training/$1" "${@:2}"
}
