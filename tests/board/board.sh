#!/bin/bash
# Debian's kernel and Mesa run the classifier on the model, and the recorder captures that run.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build tools
prepare_classifier
cp "$top_srcdir/examples/classify.yaml" .

on_linux --gpu mali-g52 <<-'END'
	load_stock_driver
	dmesg | grep 'panfrost.*mali-g52 id 0x7212'
	cp classify.yaml image.bin weights.bin /tmp
	cd /tmp
	classify --weights weights.bin image.bin /work/direct
	expect_equal "job chains" 4 "$(chains)"
	grrec-capture -m classify.yaml -o /work/node.gro -- \
		classify --weights weights.bin image.bin probabilities.bin
	cp probabilities.bin /work/captured
	! dmesg | grep -E 'panfrost.*(fault|Fault|timeout|timed out|failed)' || fail "the driver complained"
END
! grep 'model:' console || fail "the model saw the stock driver misuse it"

grlink -o node.gr node.gro
grrun node.gr --input-dir . -O probabilities=replayed
for result in direct captured replayed; do
	cmp expected "$result" || fail "the $result output differs from the committed trace's"
done

# The recording computes; it does not just remember.
"$top_builddir/examples/noise" 3 $((28 * 28)) image.bin
grrun classify.gr --input-dir . -O probabilities=expected
grrun node.gr --input-dir . -O probabilities=replayed
cmp expected replayed
! cmp -s direct replayed || fail "another image gave the same output"
