#!/usr/bin/env bash
# libgr in OP-TEE's secure world, with strict caches, and a normal world that tries to interfere.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build optee
prepare_classifier "$mali_trace"
prepare_hostile "$mali" AS0_TRANSTAB_LO
key=$top_builddir/board.d/optee/private.pem

mv classify.gr unsigned.gr
grlink --sign "$key" -o classify.gr classify.gro
openssl genpkey -algorithm ed25519 -out stranger.pem
grlink --sign stranger.pem -o stranger.gr classify.gro
for container in hostile.gr greedy.gr; do
	"$top_builddir/tests/board/sign" "$key" $container
done
# A call into the secure world outlasts its caller, so the job that hangs keeps its usual timeout.
cp classify.gr patient.gr
cp classify.gr altered.gr
printf x | dd of=altered.gr bs=1 seek=100 conv=notrunc status=none
head -c $((2 << 20)) /dev/zero | cat classify.gr - >long.gr

cat >guest.sh <<-'END'
	. /board/functions.sh
	. ./linux_ports.guest
	service=/dev/tee0
	modprobe optee

	check_replay
	check_recovery page-invalid cores-offline hang
	check_refusals
	before=$(chains)
	for container in unsigned stranger altered; do
		expect_failure '\[signature\]' grclient -s $service $container.gr --input-dir .
	done
	expect_failure '\[memory-cap\]' grclient -s $service long.gr
	expect_equal "chains after refusals" "$before" "$(chains)"

	inject hang
	meddle classify.gr weights.bin image.bin /tmp/meddled
	cmp expected /tmp/meddled || fail "a change to the shared container reached the replay"

	expect_bus_error() { # address
		local status=0
		(devmem "$@") 2>/dev/null || status=$?
		expect_equal "the status of devmem $*" 135 $status
	}
	start_hung_replay -O probabilities=/tmp/result
	before=$(chains)
	expect_bus_error $BOARD_GPU_BASE
	expect_bus_error $BOARD_GPU_BASE 32 0
	for megabyte in $(seq 0 15); do
		expect_bus_error $((BOARD_SECURE_RAM_BASE + (megabyte << 20)))
	done
	expect_equal "chains, so the replay is still under way" "$before" "$(chains)"
	wait $hung
	cmp expected /tmp/result || fail "the normal world disturbed a replay"

	check_killed_client
	expect_healthy_kernel
END
board boot --timeout 900 --gpu "$mali" --strict --trace optee sh guest.sh </dev/null 2>trace ||
	fail "$(cat "$top_builddir/board.d/optee/console.log")"

# The pages that the normal world could not reach are the GPU's: its tables were in that memory.
expect_equal "the page tables' addresses" 0xe \
	"$(sed -n 's/.*write AS0_TRANSTAB_LO .* \(0x.*\)......$/\1/p' trace | sort -u)"
