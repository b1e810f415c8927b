#!/usr/bin/env bash
# Polling loops, and the other orders in which kbase can notice things, import and replay.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

import_mnist
copy_in "$traces/mnist" trace
original=$traces/mnist/gr_io_history

replays() {
	grrec-capture --from kbase trace -o out.gro
	for level in 0 2; do
		grlink -O$level -o out.gr out.gro
		grrun out.gr --input-dir in -O sync10=out.bin
		"$shared/oracle" check in out.bin
	done
	grdump -a out.gro >actions
}

grdump -a mnist.gro >actions
expect_equal "handlers" 25 "$(grep -c ' wait-interrupt ' actions)"
expect_equal "their ends" 25 "$(grep -c ' end-interrupt' actions)"
expect_equal "folded accesses" 0 "$(grep -c 'register=\(AS0_\|GPU_COMMAND\)' actions || true)"
expect_equal "reads of all cores ready that change state" 1 \
	"$(grep -c 'SHADER_READY_LO value=0xff use=changes-state' actions)"
expect_match 'COHERENCY_FEATURES value=0x3 mask=0x0' actions

# Forty polls for the cores' power become one wait.
awk '{ print } /W,0x00000180/ {
	for (i = 0; i < 40; i++) print "500,R,0x00000140,00000000"
	print "500,R,0x00000140,000000ff"
}' "$original" | sed '/W,0x00000180/,/R,0x0000002c/{/^500,R,0x00000140\|0x00000180\|0x0000002c/!d}' >trace/gr_io_history
replays
expect_equal "waits" 1 "$(grep -c ' wait register=SHADER_READY_LO value=0xff' actions)"
expect_equal "polls" 0 "$(grep -B1 ' wait register' actions | grep -c ' read ' || true)"

# A job that ends while kbase is still in its handler is seen in RAWSTAT, with no interrupt.
awk '/R,0x0000100c/ && ++seen == 8 { sub("0x0000100c", "0x00001000") } { print }' "$original" >trace/gr_io_history
replays
expect_match ' wait register=JOB_IRQ_RAWSTAT value=0x2 mask=0x2' actions

# A read that differs from the chip's stops the replay, at either level.
line=$(grep -n 'R,0x00001010' "$original" | sed -n '9s/:.*//p')
sed "${line}s/00000000$/00000004/" "$original" >trace/gr_io_history
grrec-capture --from kbase trace -o out.gro
for level in 0 2; do
	grlink -O$level -o out.gr out.gro
	expect_failure 1 "action [0-9]+ .*gr_io_history:$line.*JOB_IRQ_JS_STATE: expected 0x4, got 0x0" \
		grrun out.gr --input-dir in -O sync10=never.bin
	expect_absent never.bin
done
