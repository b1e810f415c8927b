#!/bin/bash
# The Mali-G610 under the stock panthor driver, which Debian 12's kernel does not have.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"
# shellcheck source=tests/board/stock.bash
. "$top_srcdir/tests/board/stock.bash"
need_mesa
export GR_BOARD_RELEASE=${GR_BOARD_RELEASE:-trixie} MESA_SHADER_CACHE_DIR=$scratch/cache

board build tools drm
copy_in "$top_srcdir/examples/classify.yaml" .
"$top_builddir/examples/noise" 1 4140 weights.bin
"$top_builddir/examples/noise" 2 $((28 * 28)) image.bin
grrec-capture --gpu rk3588 -m classify.yaml -o classify.gro -- \
	"$top_builddir/examples/classify" --weights weights.bin image.bin probabilities.bin
mv probabilities.bin expected
grlink -o classify.gr classify.gro
grlink -O0 -o spelled.gr classify.gro

copy_in "$top_srcdir/tests/board/drm.guest" .
chmod 755 .
on_linux --gpu rk3588 <<-'END'
	. ./drm.guest
	load_stock_driver
	check_replay
	check_beside_mesa
	grcheck | tee /tmp/report
	grep -E '^gpu +mali-g610, product 0xa867, cores 0x50005$' /tmp/report
	grep '^Every check passed' /tmp/report
	expect_quiet_driver
	check_recovery hang cores-offline
	expect_healthy_kernel

	inject page-invalid
	replay classify.gr
	expect_equal "retries after page-invalid" 1 "$(statistic retries)"
	replay classify.gr
	expect_equal "retries of the next program" 0 "$(statistic retries)"
	# The kernel finds its entry gone as it unmaps the old address space, and says so.
	dmesg -c >/tmp/log
	grep -q 'WARNING:.*__arm_lpae_unmap' /tmp/log || fail "no entry of the kernel's was cleared"
	! grep -E 'BUG:|Oops' /tmp/log || fail "the kernel crashed"
END

check_stock_stack rk3588
