#!/bin/bash
# The example programs that need no GPU driver refuse bad input, and harm no file.
# shellcheck source=tests/examples/demo/common.bash
. "${top_srcdir:?}/tests/examples/demo/common.bash"

import_traces
grlink -o classify.gr classify.gro
noise 1 4140 weights
noise 2 784 image
head -c 3135 image >short
echo kept >out
run=(replay classify.gr -i weights=weights -O probabilities=out)

expect_failure 2 'takes a seed, a count and a file' noise 1 2
expect_failure 2 "COUNT takes a number.*'0'" noise 1 0 out
expect_failure 2 'name the container' replay
expect_failure 1 "short: has 3135 bytes, but port 'image' takes 1 times 3136" "${run[@]}" -i image=short
expect_failure 1 "there is no port 'picture'" "${run[@]}" -i picture=image
expect_failure 1 "there is no entry 'infer'" "${run[@]}" -i image=image --entry infer
expect_failure 1 "port 'image' cannot be saved" "${run[@]}" -O image=copy
expect_failure 1 "'image'" "${run[@]}"
expect_failure 1 'nowhere/times: cannot write' "${run[@]}" -i image=image --times nowhere/times
expect_failure 2 "steps takes a number.*'0'" learn --steps 0 classify.gr
expect_failure 1 'missing.gr: cannot open' learn missing.gr
expect_failure 1 'link it from the training step and the classifier' learn classify.gr
expect_equal "the old output" kept "$(cat out)"
