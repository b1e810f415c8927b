#!/usr/bin/env bash
# libgr needs no library, and has no writable data, on either CPU.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc
for cpu in x86_64 aarch64; do
	for level in -O0 -Os -O2; do
		# With -mgeneral-regs-only, any use of floating point is an error.
		"$cpu-linux-gnu-gcc" -std=c11 $level -ffreestanding -nostdlib -static -mgeneral-regs-only \
			-nostdinc -isystem "$("$cpu-linux-gnu-gcc" -print-file-name=include)" \
			-I"$top_srcdir"/{include,lib} -I"$top_builddir/lib" -Wl,--entry=gr_init,--fatal-warnings \
			-o libgr.elf "$top_srcdir"/lib/gr/{*,*/*}.c
		expect_equal "$cpu $level: data and bss" '0 0' \
			"$("$cpu-linux-gnu-size" libgr.elf | awk 'NR == 2 { print $2, $3 }')"
	done
done
"$top_srcdir/scripts/size" "$top_builddir" . | grep stack_bytes >size.json
expect_at_most stack 4096 "$(jq .stack_bytes size.json)"
expect_at_most "V3D's stack" 4096 "$(jq .v3d.stack_bytes size.json)"
expect_at_most "V3D 7.1's stack" 4096 "$(jq .v3d7.stack_bytes size.json)"

# A feature costs nothing in a program that does not call it.
linked() { # file, pattern
	aarch64-linux-gnu-nm "$1" | grep -ciE "$2" || true
}
[ "$(linked libgr_mali.elf 'supervise|resume')" -gt 0 ] || fail "the shipped build lacks recovery"
expect_equal "recovery in plain replay" 0 "$(linked libgr_mali_replay_only.elf 'supervise|rollback|attempt|resume')"
expect_equal "other features" 0 "$(linked libgr_mali.elf 'v3d|csf|hosted|relocat|store_checkpoint|_text')"
expect_equal "other GPUs beside V3D 4.2" 0 "$(linked libgr_v3d.elf 'mali|v3d7|version7|sms')"
expect_equal "other GPUs beside V3D 7.1" 0 "$(linked libgr_v3d7.elf 'mali|gr_v3d$|bridge')"
[ "$(linked libgr_v3d7.elf 'version7|sms')" -gt 0 ] || fail "V3D 7.1's own functions were not seen"

# The Mali-G57 has Bifrost's backend, since libgr never looks inside a shader. The G610 has its own.
expect_equal "other GPUs beside the Mali-G610" 0 "$(linked libgr_mali_csf.elf 'v3d|sms|gr_mali$|on_registers|set_page_table')"
[ "$(linked libgr_mali_csf.elf 'gr_mali_csf')" -gt 0 ] || fail "the Mali-G610's backend was not seen"
[ "$(linked libgr_mali.elf 'on_registers|set_page_table')" -gt 1 ] || fail "the job manager's driver was not seen"
