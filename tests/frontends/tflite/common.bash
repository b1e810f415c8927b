# Sourced by the tests of the TFLite translator.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"
need_front_end

run_script() { # name, arguments
	PYTHONPATH=$top_srcdir/python "$python" "$top_srcdir/tests/frontends/tflite/$1" "${@:2}"
}
