#!/usr/bin/env bash
# Preempted at each action in turn, a replay gives the same output, and hands over quickly.
# GR_STRIDE=1 also takes every action of the faithful mnist, in place of a sample.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

need_shared
import_examples
grrec-capture --from kbase "$traces/mnist" -o mnist.gro
grlink -o mnist.gr mnist.gro
grlink -O0 -o mnist-faithful.gr mnist.gro
grlink -o train.gr train.gro
link_rotation rotation.gr state
link_rotation early-output.gr ports '<copy-out port="out"/>'

sparse=$([ -n "$SANITIZER_FLAGS" ] && echo 7 || echo 1)
for run in mnist=$sparse mnist-faithful="${GR_STRIDE:-$((sparse * 41))}" train=$sparse rotation=1 \
	early-output=1; do
	expect_quick_handovers "${run%=*}.gr" "${run#*=}"
done

# The job is stopped first, then the caches are emptied, and then the GPU is reset.
job=$(grdump --json rotation.gr | jq '[.actions[].action] | rindex("run-job")')
grrun rotation.gr -i words=abc -O words=words --preempt-at "$job+1us" --inject hang:at=3 --trace \
	--stats >stats 2>trace
expect_words "after a preemption" cab words
expect_equal "preemptions and retries" '1 0' "$(jq -r '"\(.preemptions) \(.retries)"' stats)"
expect_at_most "handover" 999999 "$(jq .handover_ns stats)"
expect_equal "the handover" 'JS1_COMMAND 0x3,GPU_COMMAND 0x8,GPU_COMMAND 0x1,handed over' \
	"$(sed -n "/action $job:/,/handed over/{p;/handed over/q}" trace |
		grep -oE '(JS1|GPU)_COMMAND 0x.*|handed over' | paste -sd,)"
