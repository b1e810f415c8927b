#!/bin/bash
# Each way to compile a convolution or a product gives ONNX Runtime's result.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

# The test has a cache of its own, with the user's Mesa.
mkdir -p cache/gpureplay
ln -s "${XDG_CACHE_HOME:-$HOME/.cache}"/gpureplay/mesa-* cache/gpureplay
XDG_CACHE_HOME=$PWD/cache "$python" "$here/kernels.py" mali-g52
"$python" "$here/kernels.py" v3d-4.2

make_models classifier
record --shape N=1 --fp16 -o x.gr classifier.onnx 2>said
expect_match "'prob' differs from ONNX Runtime's by at most [0-9.e-]+ of its largest value" said
