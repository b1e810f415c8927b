#!/bin/bash
# Both modules raise the GPU's clock, and turn on each of several power domains.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

board build kmod uio
prepare_classifier classify

copy_in "$top_srcdir/tests/board/clock.dts" .
cat >clock.guest <<-'END'
	mount -t debugfs none /sys/kernel/debug
	expect_rate() { expect_equal "the clock $1" "$2" "$(cat /sys/kernel/debug/clk/core/clk_rate)"; }
	expect_rate 'at first' 24000000
END
for module in gpureplay gpureplay_uio; do
	on_linux --dts clock.dts <<-END
		. ./clock.guest
		modprobe uio
		insmod /board/$module.ko
		expect_rate 'under $module' 800000000
	END
done
on_linux --dts clock.dts <<-'END'
	. ./clock.guest
	load_stock_driver
	insmod /board/gpureplay.ko
	expect_rate 'while panfrost is idle' 24000000
	grclient classify.gr --input-dir .
	expect_rate 'of a borrowed GPU' 800000000
	rmmod gpureplay
END

# This controller waits for no answer, so plain memory can stand for its registers.
cat >domains.dts <<-'END'
	/ {
		reserved-memory {
			#address-cells = <2>;
			#size-cells = <2>;
			ranges;
			spare@70000000 { reg = <0 0x70000000 0 0x20000>; no-map; };
		};
		always_on: sysctrl@70000000 { compatible = "syscon"; reg = <0 0x70000000 0 0x1000>; };
		sysctrl@70010000 {
			compatible = "simple-mfd", "syscon";
			reg = <0 0x70010000 0 0x1000>;
			domains: power-controller {
				compatible = "amlogic,meson8-pwrc";
				clocks = <&gpu_clock>;
				clock-names = "vpu";
				#power-domain-cells = <1>;
				amlogic,ao-sysctrl = <&always_on>;
			};
		};
	};
	&gpu { power-domains = <&domains 1>, <&domains 2>; power-domain-names = "core0", "core1"; };
END
on_linux --dts domains.dts <<-'END'
	mount -t debugfs none /sys/kernel/debug
	users() { cat /sys/kernel/debug/pm_genpd/pm_genpd_summary | grep -c 'genpd:.*gpu  *active'; }
	modprobe uio
	for module in gpureplay gpureplay_uio; do
		insmod /board/$module.ko
		expect_equal "domains held by $module" 2 "$(users)"
		rmmod $module
		expect_equal "domains held after $module" 0 "$(users)"
	done
END
