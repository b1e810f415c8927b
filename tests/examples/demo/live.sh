#!/bin/bash
# The demo records its own traces through Mesa, and compares start-up with Mesa's.
# shellcheck source=tests/examples/demo/common.bash
. "${top_srcdir:?}/tests/examples/demo/common.bash"
need_dataset
need_mesa

demo --live | tee output
expect_match '^\$ grrec-capture --from raw traces/train ' output
for row in 'Mesa, shader cache empty' 'Mesa, shader cache filled' replay; do
	expect_match "^$row( +[0-9.]+ ms){2} +[1-9][0-9.]* MiB$" output
done
expect_accuracy 80 output
