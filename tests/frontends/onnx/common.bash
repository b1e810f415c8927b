# What the tests of grrec-onnx share.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

need_front_end
need_mesa
here=$top_srcdir/tests/frontends/onnx
gpu=${GR_GPU:-mali-g52}
mkdir tmp
export TMPDIR=$scratch/tmp PYTHONPATH=$here

record() { # arguments
	grrec-onnx --gpu "$gpu" "$@"
}

# Writes NAME.onnx for each model of that name in small.py.
make_models() { # name...
	"$python" "$here/small.py" "$@"
}

# Runs the Python on standard input, with NumPy as np.
with_numpy() {
	"$python" -c 'import sys, numpy as np; exec(sys.stdin.read())'
}
