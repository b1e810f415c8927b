#!/usr/bin/env bash
# A run that is stopped and stored goes on in another process.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

link_rotation state.gr state
run=(grrun state.gr -i words=abc)
for stop in 1=cab 2=cab 3=cab 4=bca 5=bca; do
	"${run[@]}" --repeat $(((${stop%=*} + 2) / 3)) --stop-after-job "${stop%=*}" --save-checkpoint saved
	"${run[@]}" --restore saved -O words=words --stats --page-seed 9 >stats
	expect_words "restored after job $stop" "${stop#*=}" words
	expect_equal "jobs after $stop" $(((3 - ${stop%=*} % 3) % 3)) "$(jq .jobs stats)"
	# A fault after the restoring goes back to where the step began.
	"${run[@]}" --restore saved -O words=words --inject hang 2>/dev/null
	expect_words "restored after job $stop, with a fault" "${stop#*=}" words
done
# It holds the state port and the two writable pages, and not the read-only one; then the note.
expect_equal "size" $((36 + 24 + 2 * 4096 + 16 + 2 + 16)) "$(wc -c <saved)"

"${run[@]}" --save-checkpoint between
"${run[@]}" --restore between -O words=words
expect_words "a second step in a second process" bca words

# Only the jobs since the last checkpoint run again.
jobs_with() {
	"${run[@]}" --inject hang:at=3 --stats -O words=words "$@" 2>/dev/null | jq .jobs
	expect_words "with $*" cab words
}
expect_equal "jobs with no checkpoint" 6 "$(jobs_with)"
expect_equal "jobs with checkpoints" 4 "$(jobs_with --checkpoint-every 2)"

head -c 100 saved >short
cp saved damaged && set_bytes damaged 5000 '\x01'
cp saved later && set_bytes later 4 '\x03'
: >empty
for refusal in 'short=damaged or cut short' 'damaged=damaged' 'later=upgrade' \
	'empty=not a checkpoint' 'state.gr=not a checkpoint'; do
	expect_failure 1 "^grrun: ${refusal%=*}: byte [0-9]+: .*${refusal#*=}.*\[checkpoint\]$" \
		"${run[@]}" --restore "${refusal%=*}" -O words=lost
	expect_absent lost
done
link_rotation other.gr state '<flush scope="caches"/>'
expect_failure 1 'another container' grrun other.gr -i words=abc --restore saved

# Weights in read-only memory are left out, so they must be the same.
echo=$fixtures/v1/echo.gr
printf 12345678 >in
grrun "$echo" -i in=in --stop-after-job 1 --save-checkpoint saved
expect_failure 1 'supply the same weights' grrun "$echo" -i in=in -i table=<(printf 4321) --restore saved
printf 87654321 >other
for file in saved "$fixtures"/checkpoint-v{1,2}/echo.checkpoint; do
	expect_failure 1 "port 'in'" grrun "$echo" -i in=other --restore "$file" -O out=out
	grrun "$echo" -i in=in --restore "$file" -O out=out
	cmp in out
done

link_rotation early.gr ports '<copy-out port="out"/>'
sed '$s|^</entry>|</entry><entry name="more"><flush scope="caches"/></entry>|' rotation.xml >two.xml
tac two.xml | sed '0,/<copy-out/{/<copy-out/d}' | tac | grlink -O0 -o early.gr -
grrun early.gr -i in=abc --stop-after-job 3 --save-checkpoint saved
expect_failure 1 "port 'out' was given out before" grrun early.gr -i in=abc --restore saved -O out=lost
expect_absent lost

"${run[@]}" --stop-after-job 1 --save-checkpoint saved
expect_failure 1 'once only' "${run[@]}" --restore saved --entry rotate --entry rotate
