#!/bin/bash
# The demo takes a model file to a checked replay, and passes its options on.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

demo() { # arguments
	GR_BUILD=$top_builddir "$top_srcdir/scripts/demo" --no-build --work 'my work' "$@"
}

make_models classifier
demo classifier.onnx --shape N=1 --gpu v3d-4.2 | tee output
expect_match '"gpu": "v3d-4.2", "jobs": [1-9]' output
grrun 'my work/classifier.gr' --self-test
expect_failure 1 'a recording needs every size' demo classifier.onnx
expect_failure 1 'absent.tflite: there is no such file' demo absent.tflite
