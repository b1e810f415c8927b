#!/bin/bash
# However grlink optimises, splits or merges the captured networks, they give the same bytes.
# shellcheck source=tests/examples/demo/common.bash
. "${top_srcdir:?}/tests/examples/demo/common.bash"

# The training trace also holds a pointer to a shader that never runs, which must not stop a merge.
import_traces
noise 4 4140 weights
noise 5 $((3 * 4 * 784)) images
noise 6 $((3 * 4 * 10)) labels
head -c 3136 images >image

run_classify() { # result, container, option...
	replay "${@:2}" -i weights=weights -i image=images -O "probabilities=$1"
}

run_train() { # result, container, option...
	replay "${@:2}" -i weights=weights -i images=images -i labels=labels -O losses=losses \
		-O weights=trained
	cat losses trained >"$1"
}

expect_same() { # network, what, container, option...
	"run_$1" actual "${@:3}"
	cmp "$1.expected" actual || fail "$1 gives other results $2"
}

split_into_layers() { # jobs
	echo entries:
	for ((job = 0; job < $1; job++)); do
		echo "  - { name: layer$job, first_job: $job }"
	done
}

for network in classify=4 train=9; do
	name=${network%=*} jobs=${network#*=}
	grlink -O0 -o "$name.gr" "$name.gro"
	"run_$name" "$name.expected" "$name.gr"
	split_into_layers "$jobs" >layers.yaml
	for option in -O0 -O2 --fuse-jobs; do
		grlink "$option" -o "$name$option.gr" "$name.gro"
		expect_same "$name" "with $option" "$name$option.gr"
		grlink "$option" -m layers.yaml -o "$name-layers$option.gr" "$name.gro"
		expect_equal "$name's layers" "$jobs" \
			"$(grdump "$name-layers$option.gr" | awk '/ layer[0-9]$/ && $2 == 1' | wc -l)"
		expect_same "$name" "in layers with $option" "$name-layers$option.gr"
	done
done
! cmp -s weights trained || fail "training changed nothing"
grrun classify--fuse-jobs.gr -i weights=weights -i image=image --stats >stats
expect_match '"jobs": 1,' stats

# A layer's entry may be repeated, and may follow later layers.
for option in -O0 -O2; do
	expect_same classify "with layers repeated and $option" "classify-layers$option.gr" \
		--entry=layer{0,1,2,3,1,1,2,0,0,1,2,2,3,3}
done

# Merged, in either order, the classifier uses the weights that training has just left.
split -n 3 -d images images.
split -n 3 -d labels labels.
cp weights stepped
for step in 00 01 02; do
	grrun train.gr -i weights=stepped -i images=images.$step -i labels=labels.$step -O weights=stepped
	grrun classify.gr -i weights=stepped -i image=image -O probabilities=- >>after-training
done
! cmp -s -n 40 after-training classify.expected || fail "training did not change the answer"
cat image image image >thrice
for objects in 'train.gro classify.gro' 'classify.gro train.gro'; do
	for option in -O0 -O2 --fuse-jobs; do
		# shellcheck disable=SC2086 # two names
		grlink "$option" -o both.gr $objects
		replay both.gr --entry=train --entry=classify -i weights=weights -i images=images \
			-i labels=labels -i image=thrice -O probabilities=actual
		cmp after-training actual || fail "$objects, merged with $option, give other results"
	done
done
