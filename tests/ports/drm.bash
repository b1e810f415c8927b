# Sourced by the tests of ports/drm on our own render node.
# shellcheck shell=bash source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_command jq
PATH=$top_builddir/examples:$top_builddir/tests/gr:$PATH

# Uses net.gro, a recording of the example classifier.
check_port() {
	local option
	noise 7 4140 weights.bin
	noise 8 784 image.bin
	for option in -O0 -O2 --strip; do
		grlink "$option" -o net.gr net.gro
		grrun net.gr --input-dir . -O probabilities=expected
		expect_quiet run_only grdrm net.gr --input-dir . -O probabilities=actual --repeat 2 --stats >stats
		expect_same "linked with $option" expected actual
		expect_match '"jobs": ?8, ?"register_accesses": ?0,.*"retries": ?0' stats
		rm actual
	done
	hosted net.gr

	# A profile has the model's counts, and times that fit in the measured run.
	local counts='[.layers[] | [.name, .instructions, .loaded_bytes]]'
	run_only grdrm net.gr --input-dir . --profile --stats >stats
	expect_equal "the profile's counts" "$(grrun net.gr --input-dir . --profile --stats | jq -c "$counts")" \
		"$(jq -c "$counts" stats)"
	jq -e '([.layers[].ns] | min > 0) and ([.layers[].ns] | add) <= .run_ns' stats
	run_only grdrm net.gr --input-dir . --profile >table
	expect_match '^Times are measured' table

	# Two at once share the node's addresses, so at most one has the recorded ones.
	# shellcheck disable=SC2016 # for the inner shell
	expect_quiet run_only sh -ec 'grdrm net.gr --input-dir . -O probabilities=first --repeat 5 &
		grdrm net.gr --input-dir . -O probabilities=second --repeat 5; wait $!'
	expect_same "the first of two" expected first
	expect_same "the second of two" expected second

	grdump --xml net.gr >net.xml
	sed '/<relocation /d; s/addressing="relocatable"/addressing="fixed-address"/' net.xml | grlink -O0 -o fixed.gr -
	expect_failure 1 '^grdrm: fixed.gr: header: it is fixed-address.*\[fixed-address\]$' \
		run_only grdrm fixed.gr --input-dir .
	expect_failure 1 '\[memory-cap\]' run_only grdrm net.gr --input-dir . --max-gpu-mem 8K
	expect_failure 1 '^grdrm: /dev/zero: .*\[not-container\]' run_only grdrm /dev/zero
	head -c 1000 net.gr >short.gr
	expect_failure 1 '^grdrm: short.gr: ' run_only grdrm short.gr
}

# The node's owner reports the failed job too, so its own status is 1.
expect_recovery() { # fault, pattern of the warning
	rm -f actual
	expect_failure 1 "^grdrm: warning: trying again after net.gr: action .*$2" \
		grrec-capture --gpu "$gpu" --run-only --inject "$1" -- \
		grdrm net.gr --input-dir . -O probabilities=actual --stats
	expect_same "after $1" expected actual
	expect_match '"retries": ?1' stdout
}
