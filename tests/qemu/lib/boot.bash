# Starts QEMU. The variables come from the options of scripts/board.
# shellcheck shell=bash disable=SC2154

# QEMU's options take a comma as two.
escaped() { # text
	echo "${1//,/,,}"
}

# With -icount the guest's clock counts its instructions, so a busy host causes no timeouts.
machine_options() {
	local cpu=cortex-a53
	# That one has no 16 KiB pages.
	[[ $kernel != *-16k ]] || cpu=cortex-a76
	machine=(-M "virt,gic-version=3,secure=$secure" -cpu "$cpu" -m "$memory" -icount shift=1
		-nic none -display none -no-reboot)
}

# A busy host is not the board's fault, so the time in which it waits for a processor does not count.
end_when_late() { # process, file to write to if it was late
	local start=$SECONDS waited
	while [ "$time_limit" != 0 ] && sleep 1 && kill -0 "$1"; do
		waited=$(cat /proc/"$1"/task/*/schedstat | awk '$2 > ns { ns = $2 } END { print int(ns / 1e9) }') || true
		[ $((SECONDS - start - waited)) -lt "$time_limit" ] || { echo late >"$2" && kill "$1"; }
	done
}

boot_qemu() { # QEMU's arguments...
	local status=0 verdict was_late console=(-monitor none -serial stdio)
	[ -f "$build/tests/qemu/gpu-plugin.so" ] || die "the plugin is not built; run scripts/board build plugin"
	machine_options
	verdict=$(mktemp)
	(
		process=$BASHPID
		end_when_late "$process" "$verdict" </dev/null &>/dev/null &
		exec qemu-system-aarch64 "${machine[@]}" "${console[@]}" \
			-plugin "$(escaped "$build/tests/qemu/gpu-plugin.so"),gpu=$(escaped "$gpu"),secure=$secure$plugin_options" \
			"$@"
	) || status=$?
	was_late=$(cat "$verdict")
	rm "$verdict"
	[ -z "$was_late" ] || die "the board was still running after $time_limit seconds"
	return "$status"
}

# The machine's own tree, with the GPU unless it belongs to the secure world.
make_device_tree() { # output, QEMU's arguments...
	local name node
	name=$("$build/tests/qemu/gpu-name" "$gpu")
	node=$root/tests/qemu/guest/$name.dtsi
	[ -f "$node" ] || node=$root/tests/qemu/guest/${name%%-*}.dtsi
	machine_options
	qemu-system-aarch64 "${machine[@]}" -M "dumpdtb=$(escaped "$1")" "${@:2}" 2>"$1.log" ||
		die "$(cat "$1.log")"
	{
		dtc -q -I dtb -O dts "$1"
		[ "$secure" = on ] || cpp -nostdinc -undef -P -x assembler-with-cpp -I "$root" "$node"
		[ ${#tree_additions[@]} = 0 ] || cat "${tree_additions[@]}"
	} | dtc -q -I dts -O dtb -o "$1.new"
	mv "$1.new" "$1"
}

share() { # tag, folder, more options
	linux_options+=(-fsdev "local,id=$1,path=$(escaped "$2"),security_model=none,multidevs=remap${3-}"
		-device "virtio-9p-device,fsdev=$1,mount_tag=$1")
}

# Sets $run to a fresh folder, and $linux_options and $command_line to what tests/qemu/guest/init needs.
prepare_linux() { # [command...]
	[ -f "$images/initramfs.cpio" ] || die "Linux is not built; run scripts/board build linux"
	run=$(mktemp -d)
	trap 'rm -rf "$run"' EXIT
	[ $# = 0 ] || printf '%s\n' "${*@Q}" >"$run/command"
	linux_options=()
	share system "$(cat "$images/system")" ,readonly=on
	share userland "$(cat "$images/userland")" ,readonly=on
	share modules "$kernel/lib/modules" ,readonly=on
	share board "$guest" ,readonly=on
	share work "$PWD"
	share run "$run"
	command_line="console=ttyAMA0 panic=-1 loglevel=3 cryptomgr.notests iomem=relaxed $kernel_options"
}

guest_status() {
	[ -s "$run/status" ] || die "the guest stopped before its command had ended"
	return "$(cat "$run/status")"
}

boot_linux() { # [command...]
	prepare_linux "$@"
	make_device_tree "$run/tree.dtb"
	boot_qemu "${linux_options[@]}" -kernel "$kernel/Image" -initrd "$images/initramfs.cpio" \
		-dtb "$run/tree.dtb" -append "$command_line"
	guest_status
}
