#!/usr/bin/env bash
# The passes that take work out of an inference each save some, and leave the results as they were.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

import_examples
PATH=$top_builddir/tests/capture:$PATH
values 1 4140 -1 1 >weights
values 2 3136 0 1 >images
values 3 40 0 1 >labels
ports=(-i weights=weights -i images=images -i labels=labels)

# Two steps of training, so that the second meets what the first left behind.
train_with() { # container, grrun's options
	grrun "$@" "${ports[@]}" --repeat 2 -O losses=losses -O weights=trained --stats >stats.json
	cat losses trained >results
}

# The figure must grow without the pass, and the results must not change.
expect_lower() { # figure, pass
	grlink --disable "$2" -o without.gr train.gro
	train_with without.gr
	cmp expected results
	expect_at_most "$1 with $2" $(($(jq ".$1" stats.json) - 1)) "$(jq ".$1" best.json)"
}

grlink -O0 -o faithful.gr train.gro
train_with faithful.gr
mv results expected
grlink -o train.gr train.gro
train_with train.gr
cmp expected results
mv stats.json best.json
jobs=$(($(jq .jobs best.json) / 2))

expect_lower moved_bytes own-descriptors
expect_lower gpu_bytes share-scratch
expect_lower submissions chain-jobs
expect_lower submissions gather-ports
expect_equal 'submissions in two steps' 2 "$(jq .submissions best.json)"

train_with train.gr --separate-jobs
cmp expected results
expect_equal 'submissions of separate jobs' $((2 * jobs)) "$(jq .submissions stats.json)"

# A fault within a chain is blamed on the job that had it, and a retry mends it.
blame() { # job, grrun's options
	! grrun train.gr "${ports[@]}" --retries 0 --inject "hang:at=$1" "${@:2}" 2>stderr ||
		fail "the fault in job $1 went unseen"
	grep -oE 'action [0-9]+' stderr | head -1
}
for job in $(seq "$jobs"); do
	expect_equal "the action blamed for job $job" "$(blame "$job" --separate-jobs)" "$(blame "$job")"
	expect_match 'action [0-9]+' stderr
	train_with train.gr --inject "hang:at=$job"
	cmp expected results
done

# A port stays where it is if a job that it would pass has a use for its bytes.
echo=$fixtures/v1/echo.xml
job=$(sed -n '/<run-job/,/<\/run-job/p' "$echo" | tr -d '\n')
printf 12345678 >in.bin
sed "/<copy-out/a <upload><bytes address=\"0x10030\">6162636465666768</bytes></upload><fill address=\"0x10000\" size=\"16\"/>$job" "$echo" >twice.xml
expect_equal 'an output that a later job overwrites' 12345678 "$(grlink -o - twice.xml | grrun - -i in=in.bin -O out=-)"
sed "s|<copy-in port=\"in\"/>|<upload><bytes address=\"0x10030\">6162636465666768</bytes></upload>$job<fill address=\"0x10000\" size=\"16\"/><upload><bytes address=\"0x10030\">6162636465666768</bytes></upload>&|" "$echo" >late.xml
expect_equal 'an input that comes after other bytes' 12345678 "$(grlink -o - late.xml | grrun - -i in=in.bin -O out=-)"

# Times that add up past the budget of one submission keep the jobs apart.
grdump --xml train.gro | sed -E 's/ took-us="[0-9]+"/ took-us="32768"/' | grlink -o slow.gr -
train_with slow.gr
cmp expected results
expect_equal 'submissions of slow jobs' $((2 * jobs)) "$(jq .submissions stats.json)"
