#!/usr/bin/env bash
# One container runs on every variant of its GPU, on all the cores, with scratch memory to suit.
# shellcheck source=tests/patch/common.bash
. "${top_srcdir:?}/tests/patch/common.bash"

need_mesa
export MESA_SHADER_CACHE_DIR=$scratch/cache
unset LIBGL_ALWAYS_SOFTWARE

values 1 16384 -1 1 >a.bin
values 2 16384 -1 1 >b.bin
ports=(-i a=a.bin -i b=b.bin -O c=actual.bin)

record() { # GPU, object
	grrec-capture --gpu "$1" --in a=a.bin --in b=b.bin --out c=expected.bin -o "$2" -- \
		workload scratch a.bin b.bin expected.bin
}

on_registers() { # container, GPU, count of cores at work
	expect_equal "cores at work for $1 on $2" "$3" "$(busy_cores "$1" --gpu "$2" --repeat 2 "${ports[@]}")"
	cmp expected.bin actual.bin
}

through_driver() { # container, GPU
	rm -f actual.bin
	grrec-capture --gpu "$2" --run-only -- grdrm "$1" "${ports[@]}"
	cmp expected.bin actual.bin
}

gpu_bytes() { # container, GPU
	grrun "$1" --gpu "$2" "${ports[@]}" --stats | jq .gpu_bytes
}

for recorded in rk3566 odroid-n2 mali-g52:0x5; do
	record "$recorded" net.gro
	grlink --vector 1 -o net.gr net.gro
	grverify net.gr
	expect_equal "areas of scratch memory" 2 "$(grdump --xml net.gr | grep -c '<per-core ')"
	for variant in RK3566=1 mali-g52=2 rk3576=3 mali-g52:0x50005=4 mali-g52:0x80000000=1; do
		on_registers net.gr "${variant%=*}" "${variant#*=}"
		through_driver net.gr "${variant%=*}"
	done
done
expect_equal 'the recorded cores, by default' '[true,false,true]' \
	"$(grrun net.gr "${ports[@]}" --stats | jq -c '.core_workgroups | map(. > 0)')"
expect_at_most 'memory on three cores' $(($(gpu_bytes net.gr mali-g52:0xf) - 1)) "$(gpu_bytes net.gr rk3576)"

grrun net.gr --gpu rk3576 -i a=a.bin -i b=b.bin --checkpoint-every 1 --stop-after-job 1 --save-checkpoint stored
rm actual.bin
grrun net.gr --gpu rk3566 --restore stored "${ports[@]}"
cmp expected.bin actual.bin

# The list survives XML and another link, and a merge makes a new one.
record mali-g52 net.gro
grlink -o net.gr net.gro
grdump --xml net.gr | grlink -O0 -o - - | cmp - net.gr
grlink -o again.gr net.gr
on_registers again.gr rk3576 3
expect_equal 'memory after another link' "$(gpu_bytes net.gr rk3576)" "$(gpu_bytes again.gr rk3576)"
grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o classify.gro
grlink -O0 -o merged.gr net.gr classify.gro
expect_equal 'lists after a merge without the pass' 0 "$(grdump --xml merged.gr | grep -c 'per-core\|most-cores')"
grlink -o merged.gr net.gro classify.gro
expect_equal 'areas after a merge' 2 "$(grdump --xml merged.gr | grep -c '<per-core ')"

# Without the pass, jobs keep to the cores that have memory, which the stock driver cannot promise.
grlink --disable any-cores -o fixed.gr net.gro
expect_at_most 'memory with the pass' "$(gpu_bytes fixed.gr mali-g52)" "$(gpu_bytes net.gr mali-g52)"
on_registers fixed.gr rk3566 1
on_registers fixed.gr rk3576 2
through_driver fixed.gr rk3566
expect_failure 1 'more cores.*grlink.*\[gpu-mismatch\]' \
	grrec-capture --gpu rk3576 --run-only -- grdrm fixed.gr "${ports[@]}"
expect_failure 1 'grpatch --to mali-g52:0xc .*\[gpu-mismatch\]' grrun fixed.gr --gpu mali-g52:0xc "${ports[@]}"
grpatch --to rk3576 -o patched.gr fixed.gr
on_registers patched.gr rk3576 3
through_driver patched.gr rk3576

# A list that would let scratch memory grow over its neighbour is refused.
grdump --xml net.gr | sed -E '0,/(<per-core .*bytes=)"[^"]*"/s//\1"0x10000000"/' >greedy.xml
expect_failure 1 'no room to grow.*\[malformed\]' grverify greedy.xml

# A job that is safe on two cores is not on one.
grdump --xml net.gr | sed -E 's/took-us="[0-9]+"/took-us="200000"/' >slow.xml
grverify --gpu odroid-n2 slow.xml
expect_failure 1 'may take 400 ms on mali-g52:0x1.*\[job-too-long\]' grverify --gpu rk3566 slow.xml

for wrong in mali-g52:0 mali-g52:x mali-g52:0x100000000 mali-g52:; do
	expect_failure 2 'is no mask of cores' grrun net.gr --gpu "$wrong"
done
expect_failure 2 'always has the cores' grrun net.gr --gpu v3d-4.2:3
expect_failure 2 "'rk3566:1' is not known.*rpi4" grrun net.gr --gpu rk3566:1
