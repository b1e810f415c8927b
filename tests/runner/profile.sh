#!/bin/bash
# grrun --profile: exact counts, times that add up, and the same figures on any host.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"
need_command jq

layers() { # jq's filter, grrun's options
	grrun net.gr --input-dir . --stats --profile "${@:2}" | jq -c ".layers | $1"
}

head -c $((28 * 28 * 4)) /dev/zero >image.bin
head -c $((4140 * 4)) /dev/zero >weights.bin
for name in classify classify-v3d; do
	grrec-capture --from raw "$top_srcdir/examples/traces/$name" -o net.gro
	grlink -o net.gr net.gro
	expect_equal "$name: layers" '["job 0","job 1","job 2","job 3"]' "$(layers 'map(.name)')"
	# The last two jobs each store ten floats.
	expect_equal "$name: stores" '[40,40]' "$(layers '.[2:] | map(.stored_bytes)')"
	expect_equal "$name: layers that load less than the image" 0 \
		"$(layers '.[:1] | map(select(.loaded_bytes < 3136)) | length')"
	# shellcheck disable=SC2016 # It is jq's variable.
	expect_equal "$name: times outside their bounds" 0 "$(layers 'map(select(
		(.bound_ns | del(.start) | [.[]]) as $bounds |
		.work_ns < ($bounds | max) or .work_ns > ($bounds | add) + 2 or .ns < .work_ns)) | length')"
	work=$(layers 'map(del(.ns, .bound))')
	for option in --reference --threads=1 --repeat=3 --separate-jobs --timing-seed=7; do
		expect_equal "$name: with $option" "$work" "$(layers 'map(del(.ns, .bound))' $option)"
	done
	one=$(grrun net.gr --input-dir . --stats | jq .model_ns)
	two=$(grrun net.gr --input-dir . --stats --repeat 2 | jq .model_ns)
	expect_equal "$name: the second run" $((two - one)) "$(layers 'map(.ns) | add' --repeat 2)"

	grrun net.gr --input-dir . --profile >table
	expect_match '^Times and DRAM traffic are estimates for .*published' table
	expect_match '^ +4 .* 100\.0% .* total$' table
done
expect_failure 2 'needs an undisturbed run' grrun net.gr --input-dir . --profile --inject hang
expect_failure 2 'standard output' grrun net.gr --input-dir . --profile -O probabilities=-
