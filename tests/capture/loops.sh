#!/bin/bash
# What one inference of a loop leaves for the next is carried over, reset or refused.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa

values 1 320 -1 1 >in.bin
values 2 320 -4 4 >new.bin

record() { # scenario, options
	capture "${@:2}" -- scenario "$1" in.bin out.bin
}

# No frame of the sample, and no result of one, may be in the object.
expect_no_sample() {
	local file
	grdump --xml x.gro | tr -d ' \n' >x.xml
	for file in in.bin out.bin; do
		od -An -v -tx1 -w8 "$file" | tr -d ' ' | grep -vE '0000|c0c0' >words
		! grep -qFf words x.xml || fail "$1: the object has a part of $file"
	done
}

expect_frames() { # scenario, options
	expect_quiet record "$@"
	expect_no_sample "$*"
	run_only scenario "$1" new.bin expected.bin
	grlink -o x.gr x.gro
	"$top_builddir/tests/capture/habits/replay-frames" x.gr new.bin actual.bin >refusals
	expect_same "$*" expected.bin actual.bin
}

expect_frames filter
# A fault in the middle of the third frame must not advance the state twice.
head -c 256 new.bin >frame.bin
grrun x.gr -i x=frame.bin --repeat 3 -O y=expected.bin
grrun x.gr -i x=frame.bin --repeat 3 -O y=actual.bin --inject hang:at=6 --stats >stats
expect_match '"retries": 1' stats
expect_same "after a fault" expected.bin actual.bin

# The state starts as the program's does. After the last skipped frame, no other shows the resets.
for options in '--warm-up 2' '--warm-up 4' '--skip 2' '--skip 4'; do
	# shellcheck disable=SC2086 # an option and its number
	expect_frames filter $options
done
expect_frames count-on-gpu
expect_frames count-on-gpu --warm-up 2
expect_failure 1 'leave out --warm-up and --skip' record count-on-gpu --skip 2
expect_frames swap
expect_frames renew
expect_frames restart-on-overflow
expect_domain y '-inf to 1000000, or NaN'

for options in '' '--warm-up 4'; do
	# shellcheck disable=SC2086
	expect_frames mute-for-ever $options
	# shellcheck disable=SC2086
	expect_frames mute-for-a-frame $options
done
expect_frames prepare-late

for name in mute-for-three-frames count-on-cpu smooth-on-cpu calibrate; do
	expect_failure 1 'from one inference to the next' record $name
done
expect_failure 1 'what the warm-up made of its input' record calibrate --warm-up 1
expect_failure 1 'called again with other values' record filter --out y=out.bin
expect_failure 1 'from one inference to the next' record count-on-cpu --skip 4

values 1 64 -1 1 >in.bin
expect_quiet record step-on-one-input --in x=in.bin
run_only scenario step-on-one-input frame.bin expected.bin
replay -i x=frame.bin --repeat 5 -O y=actual.bin
expect_same "a loop that marks only its output" expected.bin actual.bin

expect_quiet record warm-up-unmarked --out y=out.bin
expect_no_sample warm-up-unmarked
expect_failure 1 "gets the sample's values as constants" record subtract-first --out y=out.bin
