#!/bin/bash
# ncnn's Vulkan kernels are recorded on V3D, Bifrost and the Mali-G610, and replayed on new inputs.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
python=$("$top_srcdir/scripts/python" --no-build peers 2>&1) || skip "$python"

network() { # device, input, output
	"$python" -B "$top_srcdir/tests/capture/ncnn_network.py" "$@"
}

readonly size=$((4 * 16 * 16))
values 1 $size -1 1 >in.bin
values 2 $size -4 4 >new.bin
network cpu new.bin cpu.bin
network cpu in.bin first.bin
! cmp -s cpu.bin first.bin || fail "the network ignores its input"

for gpu in ${NCNN_GPUS:-v3d-4.2 v3d-7.1 mali-g610 rk3566}; do
	program=("$python" -B "$top_srcdir/tests/capture/ncnn_network.py" gpu)
	capture --in x=in.bin --out y=out.bin -- "${program[@]}" in.bin out.bin
	run_only "${program[@]}" new.bin stack.bin
	replay -i x=new.bin --repeat 2 --expect y=stack.bin --stats >stats
	grverify -q --gpu "$gpu" x.gr
	if [ "$gpu" = mali-g610 ]; then
		[ "$(grdump -d x.gr | grep -c RUN_COMPUTE)" -ge 5 ] || fail "the stream has few dispatches"
	else
		expect_match '"jobs": ?[1-9][0-9]' stats
	fi
	grrun x.gr -i x=new.bin --expect y=cpu.bin --tolerance 1e-4
	[ "$gpu" = rk3566 ] || continue
	# On these two, ncnn asks for float16 arithmetic, which Mesa 25.0 does not offer.
	for other in mali-g31 mali-g52; do
		grpatch --to $other -o patched.gr x.gr
		grrun patched.gr -i x=new.bin --expect y=cpu.bin --tolerance 1e-4
	done
done
