#!/bin/bash
# grcheck passes on each GPU and through each driver, and names the cause on broken boards.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build drm kmod
chmod 755 .
cat >grcheck.guest <<-'END'
	expect_pass() { # pattern for the GPU, kind of device
		grcheck -o /tmp/report >/dev/null || fail "$(cat /tmp/report)"
		grep -E "^gpu +$1" /tmp/report
		grep -E "^device +$2" /tmp/report
		grep -F "$(uname -r)" /tmp/report
		expect_equal 'exact families' 12 "$(grep -c ' exact ' /tmp/report)"
	}
	expect_problem() { # pattern, command...
		expect_failure 'found 1 problem' "${2-command}" grcheck >/tmp/report
		grep -E "^problem: .*$1" /tmp/report || fail "$(cat /tmp/report)"
	}
END

for variant in mali-g31=mali-g31 hikey960=mali-g71 rpi4=v3d-4.2 'rk3566=mali-g52.*0x7402.*0x1' 'rk3576=mali-g52.*0x7'; do
	on_linux --gpu "${variant%=*}" <<-END
		. ./grcheck.guest
		insmod /board/gpureplay.ko
		expect_pass '$(cut -d'*' -f1 <<<"${variant#*=}" | sed 's/[.]$//')' kernel
		rmmod gpureplay
		load_stock_driver
		expect_pass '${variant#*=}' drm
		expect_quiet_driver
	END
done

copy_in "$top_srcdir/tests/board/clock.dts" .
on_linux --dts clock.dts <<-'END'
	. ./grcheck.guest
	gpu=/sys/bus/platform/devices/c000000.gpu
	expect_problem 'modprobe panfrost.*\[no-driver\]'

	# Any character device of this name stands for Arm's driver, which Debian does not have.
	mknod /dev/mali0 c 1 3
	expect_problem 'boot a kernel with panfrost.*\[vendor-driver\]'
	echo >/tmp/empty.gr
	expect_failure "Arm's vendor driver has the GPU" grdrm /tmp/empty.gr
	rm /dev/mali0

	echo simple-pm-bus >$gpu/driver_override
	echo c000000.gpu >/sys/bus/platform/drivers_probe
	expect_problem "'simple-pm-bus' has the GPU.*\[other-driver\]"
	echo c000000.gpu >$gpu/driver/unbind
	echo >$gpu/driver_override

	load_stock_driver
	expect_problem 'usermod.*\[no-access\]' as_user
	expect_pass mali-g52 drm
	echo 24000000 >$gpu/devfreq/c000000.gpu/max_freq
	expect_problem 'held to 24 of its 800 MHz.*\[slow-clock\]'
END

echo '&gpu { status = "disabled"; };' >disabled.dts
on_linux --dts disabled.dts <<-'END'
	. ./grcheck.guest
	expect_problem 'overlay.*\[no-gpu\]'
END
