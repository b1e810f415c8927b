#!/bin/bash
# The Mali-G610: Mesa's OpenGL driver on the emulated panthor, and replays through it.
export CAPTURE_GPU=mali-g610
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
need_command jq

"$top_srcdir/tests/examples/demo/agree" "$gpu" classify=5

expect_recorded plain 64
grverify -q --gpu rk3588 x.gr
grrun x.gr -i x=new.bin --strict-caches --expect y=expected.bin
run_only grdrm x.gr -i x=new.bin -O y=node.bin
expect_same "through the render node" expected.bin node.bin
expect_quiet run_only grrec-capture --run-only -- scenario plain new.bin nested.bin
expect_same "on a render node" expected.bin nested.bin
grdump -d x.gr >listing
expect_match 'RUN_COMPUTE' listing

# Merging moves all but the first. A linked input has buffers at both ends of its 4 GiB.
values 1 4140 -1 1 >weights.bin
values 2 784 0 1 >image.bin
values 3 784 0 1 >other.bin
classify=("$top_builddir/examples/classify" --weights weights.bin)
copy_in "$top_srcdir/examples/classify.yaml" .
expect_quiet grrec-capture --gpu "$gpu" -m classify.yaml -o a.gro -- "${classify[@]}" image.bin probabilities.bin
run_only "${classify[@]}" other.bin other-expected.bin
cp a.gro b.gro
grlink -o c.gr a.gro
grlink -o merged.gr a.gro b.gro c.gr x.gro
grverify -q --gpu rk3588 merged.gr
inputs=(-i weights=weights.bin -i a.image=image.bin -i b.image=other.bin -i c.image=other.bin -i x=new.bin)
results=(--expect a.probabilities=probabilities.bin --expect b.probabilities=other-expected.bin
	--expect c.probabilities=other-expected.bin --expect y=expected.bin)
grrun merged.gr "${inputs[@]}" "${results[@]}" --repeat 2 --strict-caches
run_only grdrm merged.gr "${inputs[@]}" "${results[@]}" --stats >stats
expect_equal "waits for four entries" 4 "$(jq .waits stats)"
expect_equal "ports for weights" 1 "$(grdump --ports merged.gr | grep -c weights)"

# A fault ends the group, so the retry needs a new one.
for fault in page-invalid cores-offline hang; do
	rm node.bin
	expect_failure 1 '^grdrm: warning: trying again' grrec-capture --gpu "$gpu" --run-only --inject $fault -- \
		grdrm x.gr -i x=new.bin -O y=node.bin --stats
	expect_same "after $fault" expected.bin node.bin
	expect_equal "retries after $fault" 1 "$(jq .retries stdout)"
done
"$top_builddir/tests/gr/faults" x.gr 0 40 >tallies
[ "$(jq -s 'map(.recovered) | add' tallies)" -gt 10 ] || fail "few faults were recovered: $(cat tallies)"
"$top_builddir/tests/gr/preemption" x.gr 1 >figures
[ "$(jq .handovers figures)" -gt 0 ] || fail "no replay was preempted"

# A G57 has the same shaders. One of these needs more scratch memory on the G610's cores.
for container in "$top_srcdir"/lib/diagnose/containers/*.mali-g57.gr; do
	grpatch --to rk3588 -o patched.gr "$container"
	expect_equal "$container" '1 test vector passed' "$(run_only grdrm patched.gr --self-test)"
done
grrec-capture --from raw "$top_srcdir/examples/traces/classify-g57" -o g57.gro
expect_failure 1 'spelled out in registers' grpatch --to rk3588 -o patched.gro g57.gro
grlink --vector 1 -o g57.gr g57.gro
grpatch --to rk3588 -o patched.gr g57.gr
grrun patched.gr --self-test --strict-caches
inputs=(-i weights=weights.bin -i image=image.bin)
grrun g57.gr "${inputs[@]}" -O probabilities=g57.bin
run_only grdrm patched.gr "${inputs[@]}" -O probabilities=g610.bin --stats >stats
expect_same "on the G610" g57.bin g610.bin
expect_equal waits 1 "$(jq .waits stats)"
expect_failure 1 'record it again' grpatch --to mali-g57 -o back.gr patched.gr
