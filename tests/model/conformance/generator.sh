#!/bin/bash
# Generated shaders give one answer on two unrelated implementations, and a wrong word is caught.
# shellcheck source=tests/examples/common.bash
. "${top_srcdir:?}/tests/examples/common.bash"
PATH=$top_builddir/tests/model/conformance:$PATH
compare=$top_srcdir/tests/model/conformance/compare

shadergen 7 >first
shadergen 7 | cmp - first || fail "a seed gave two shaders"
expect_failure 2 "SEED takes a number" shadergen x
expect_failure 2 "takes a first seed, a count and a file" shaderrun 1 2

# softpipe stores every invocation's array element at the first one's index.
for seed in $(seq 0 39); do
	shadergen "$seed" >"$seed.comp"
	grep -q 'uint list' "$seed.comp" || echo "$seed" >>seeds
done
shaderrun 0 40 llvmpipe
GALLIUM_DRIVER=softpipe shaderrun 0 40 softpipe
shadercmp llvmpipe softpipe >report || true
expect_match '^[0-9]+ of 40 shaders agree' report
! sed -n 's/^seed \([0-9]*\):.*/\1/p' report | grep -Fxf seeds || fail "$(cat report)"

"$compare" 0 8 env LP_NATIVE_VECTOR_WIDTH=128 GALLIVM_PERF=nopt >report
expect_match '^8 of 8 shaders agree' report
expect_failure 1 'no surfaceless EGL display' "$compare" 0 1 env GALLIUM_DRIVER=none

# Runs a shader that has approximations, with one more statement near its end.
seed=$(grep -l 'approximations = ' ./*.comp | sed -n 1p | tr -dc 0-9)
shaderrun "$seed" 1 right
run_with() {
	sed "/variables\[11\] = sum/a if (id == 0u) $1;" "$seed.comp" >edited
	shaderrun --shader edited "$seed" 1 changed
}
nudge='records[id].approximations[2] = uintBitsToFloat(floatBitsToUint(records[id].approximations[2])'

run_with 'records[id].variables[1] ^= 1u'
expect_failure 1 'results differ' shadercmp right changed
expect_match "^seed $seed: word 53 \(records\[0\].variables, word 1\): 0x.* and 0x.*; 1 in all" stdout
run_with 'counters[19]++'
expect_failure 1 'results differ' shadercmp right changed
expect_match 'word 19 \(a counter\)' stdout
run_with "$nudge + 1u)"
! cmp -s right changed || fail "the approximation did not move"
shadercmp right changed
for wrong in 'records[id].approximations[2] += 1000.0' "$nudge | 0x7fc00000u)"; do
	run_with "$wrong"
	expect_failure 1 'results differ' shadercmp right changed
	expect_match 'approximations, word 2.*not within' stdout
done

echo 'not GLSL' >edited
expect_failure 1 'seed 3: .*cannot compile.*error' shaderrun --shader edited 3 1 out
head -c -1 right >short
expect_failure 1 'short: ends early' shadercmp right short
shaderrun 40 1 other
expect_failure 1 'hold different shaders' shadercmp right other
expect_failure 1 'first: not a results file' shadercmp first right
