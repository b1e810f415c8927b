#!/usr/bin/env bash
# grrun's faults, retries and debugging options, as a user meets them.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

need_command readelf
link_rotation state.gr state
run=(grrun state.gr -i words=abc --repeat 2)

# The second job has changed the state by the time that the third fails.
for fault in cores-offline=job-fault page-invalid=mmu-fault interrupt-lost=timeout \
	interrupt-late=timeout HANG=timeout clock-jump=timeout; do
	"${run[@]}" --inject "${fault%=*}:at=3" -O words=words --stats >stats 2>stderr
	expect_words "$fault" bca words
	expect_equal "$fault: retries" 1 "$(jq .retries stats)"
	expect_match "^grrun: warning: recovered from state.gr: action .*\[${fault#*=}\]$" stderr

	expect_failure 1 "action [0-9]+ \(run-job in 'rotate', from rotation:[1-3]\): .*\[${fault#*=}\]$" \
		"${run[@]}" --inject "${fault%=*}:at=3:count=always" -O words=lost
	expect_equal "$fault: lines" 1 "$(wc -l <stderr)"
	expect_absent lost
done
"${run[@]}" --inject out-of-pages:at=2:count=2 -O words=words
expect_words "after a shortage" bca words
expect_failure 1 'no room for 4.0 KiB more \[no-memory\]' "${run[@]}" --inject out-of-pages:at=2:count=always

# The first retry is immediate, the second has delays, and there are only as many as asked.
time_with() {
	"${run[@]}" --stats --retry-delay 1s "$@" 2>/dev/null | jq '.model_ns / 1e9 | floor'
}
expect_equal "seconds with one retry" 0 "$(time_with --inject cores-offline)"
[ "$(time_with --inject cores-offline:count=2)" -ge 3 ] || fail "the second retry has no delays"
expect_failure 1 job-fault "${run[@]}" --inject cores-offline --retries 0
expect_failure 1 job-fault "${run[@]}" --inject cores-offline:count=3
"${run[@]}" --inject cores-offline:count=3 --retries 3 2>/dev/null

# A job of 600 ms needs a longer timeout than the 500 recorded.
slow=(--inject interrupt-late:count=always:time=600ms)
expect_failure 1 'no interrupt came within 500.0 ms \[timeout\]' "${run[@]}" "${slow[@]}"
"${run[@]}" "${slow[@]}" --job-timeout 700 -O words=words
expect_words "a slow job" bca words

# No retry, from a checkpoint or not, hides a divergence that lasts.
link_rotation diverges.gr state '<origin line="77"/><read register="L2_READY_LO" value="0x0"/>'
for every in 1 2 100; do
	expect_failure 1 'from rotation:77.* L2_READY_LO: expected 0x0, got 0x1 .*\[diverged\]' \
		grrun diverges.gr -i words=abc --checkpoint-every $every
done

# A container that only just fits runs without retries, unless they are asked for.
cap=$(grverify --json state.gr | jq '[.. | .total_bytes? | numbers][0]')
"${run[@]}" --max-gpu-mem "$cap"
expect_failure 1 '\[memory-cap\]' "${run[@]}" --max-gpu-mem "$cap" --retries 1
"${run[@]}" --max-gpu-mem $((cap + 4096)) --retries 1
expect_failure 1 '\[memory-cap\]' "${run[@]}" --max-gpu-mem $((cap + 4096)) --checkpoint-every 1

words_in_dump() { # core file
	local offset
	offset=$(readelf -lW "$1" | awk '$1 == "LOAD" && $3 ~ /^0x0*20000$/ { print $2 }')
	head -c $((offset + 24)) "$1" | tail -c 24 >words
}
for stop in 1=ac 2=ab 3=cab 4=cb; do
	"${run[@]}" --stop-after-job "${stop%=*}" --dump-memory core
	words_in_dump core
	expect_words "after job $stop" "${stop#*=}" words
done
readelf -a core >listing 2>warnings
[ ! -s warnings ] || fail "$(cat warnings)"
expect_match 'LOAD.* 0x0+21000 ' listing
"${run[@]}" --stop-after-job 99 --dump-memory core --inject hang:at=99 --preempt-at 99 2>stderr
expect_equal "warnings of what never came" 3 "$(grep -c warning stderr)"
words_in_dump core
expect_words "at the end" bca words

"${run[@]}" --trace 2>trace
expect_equal "traced jobs" 6 "$(grep -cE ' ns  action [0-9]+: run-job .*; rotation:[1-3]$' trace)"
expect_match ' ns +write JS1_HEAD_NEXT_LO 0x10000$' trace

for text in '' hangs hang: hang:at=0 hang:at hang:count=-1 hang:time=1s clock-jump:time=5 \
	clock-jump:time=99999999999999s; do
	expect_failure 2 '^grrun: --inject: ' "${run[@]}" --inject "$text"
done
expect_failure 2 'takes a time' "${run[@]}" --preempt-at 3+
expect_failure 2 'named twice' "${run[@]}" --dump-memory state.gr
expect_failure 2 'named twice' "${run[@]}" --save-checkpoint abc
expect_failure 2 'named twice' "${run[@]}" --dump-memory ./same -O words=same

# Links the rotation with its jobs in register writes, and these actions after each interrupt.
link_by_registers() { # container, actions
	local job='<begin-job/>' write
	for write in HEAD_NEXT_LO=0x10000 HEAD_NEXT_HI=0 AFFINITY_NEXT_LO=3 CONFIG_NEXT=0x83300 COMMAND_NEXT=1; do
		job+="<write register=\"JS1_${write%=*}\" value=\"${write#*=}\"/>"
	done
	job+='<wait-interrupt line="job" timeout-us="500000"/>'
	rotation state | sed "s|<run-job.*|$job$2|" | grlink -O0 -o "$1" -
}

# A handler that clears a job's failure without reading it hides nothing.
link_by_registers careless.gr '<write register="JOB_IRQ_CLEAR" value="0x20002"/><end-interrupt/><end-job/>'
grrun careless.gr -i words=abc -O words=words --inject cores-offline:at=2 2>stderr
expect_words "with a careless handler" cab words
expect_match 'recovered from .*\[job-fault\]$' stderr

# Nor does one that clears nothing, so that each later job seems to end at once, and a delay does
# the waiting. That job may fail afterwards, or still run when the GPU is asked for.
link_by_registers stale.gr '<end-interrupt/><end-job/><delay ns="10000000"/><read register="L2_READY_LO" value="0x1"/>'
last=$(grdump --json stale.gr | jq '[.actions[].action] | rindex("end-job") + 1')
for option in --inject=cores-offline:at=3 --preempt-at="$last"; do
	grrun stale.gr -i words=abc -O words=words "$option" 2>stderr
	expect_words "with a stale interrupt and $option" cab words
	expect_match 'recovered from' stderr
done
