#!/usr/bin/env bash
# With random inputs and a random fault each, a replay gives the right output or reports an error.
# GR_FAULTS sets how many replays there are for each of the eight containers.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

need_shared
import_examples
grrec-capture --from kbase "$traces/mnist" -o mnist.gro
{
	echo entries:
	for job in 0 3 6; do echo "  - { name: part$job, first_job: $job }"; done
} >parts.yaml
grlink -O0 -o mnist-faithful.gr mnist.gro
grlink -o mnist.gr mnist.gro
grlink --fuse-jobs -o mnist-fused.gr mnist.gro
grlink -o classify.gr classify.gro
grlink -O0 -o train-faithful.gr train.gro
grlink -o train.gr train.gro
grlink -m parts.yaml -o train-parts.gr train.gro
link_rotation rotation.gr state

count=${GR_FAULTS:-$([ -n "$SANITIZER_FLAGS" ] && echo 8 || echo 30)} first=0
for container in *.gr; do
	"$programs/faults" "$container" $first "$count"
	first=$((first + count))
done >tallies
expect_every_fault_recovered tallies
[ "$(jq -s 'map(.reported) | add' totals)" -gt 0 ] || fail "no lasting fault was reported"
