#!/bin/bash
# The demo learns from the committed traces, takes a trace folder, and refuses wrong calls.
# shellcheck source=tests/examples/demo/common.bash
. "${top_srcdir:?}/tests/examples/demo/common.bash"

mkdir empty inputs
expect_failure 2 "'--fast' is not an option" demo --fast
expect_failure 2 'takes no file or folder' demo --live empty
expect_failure 2 "'c' is one folder too many" demo a b c
expect_failure 1 'missing: there is no such folder' demo missing
expect_failure 1 'empty: not a trace' demo empty

copy_in "$top_srcdir/examples/traces/classify" 'my trace'
demo 'my trace/' >seeded
expect_match '"jobs": 4,' seeded
expect_failure 1 'weights|image' demo 'my trace' inputs
noise 5 4140 inputs/weights.bin
noise 6 784 inputs/image.bin
demo 'my trace' inputs >given
replay 'work/my trace.gr' -i weights=inputs/weights.bin -i image=inputs/image.bin \
	-O probabilities=answer
cmp answer 'work/my trace.probabilities.bin' || fail "the demo did not use the given inputs"

need_dataset
demo | tee output
expect_match '^\$ grverify fashion.gr$' output
expect_match '^training step 400 of 4000: loss' output
expect_accuracy 80 output
