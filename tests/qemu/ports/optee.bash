# OP-TEE on the virtual board, from Debian's source packages. Sourced by scripts/board.
# shellcheck shell=bash disable=SC2154

readonly optee_packages=(dpkg-dev openssl libssl-dev python3-pyelftools python3-cryptography)
readonly optee_images=$images/optee optee_sources=$cache/optee
readonly optee_kernel_address=0x60000000 optee_initramfs_address=0x68000000

# Debian 12 has no optee-os, and its Trusted Firmware predates OP-TEE's present boot interface.
fetch_optee() { # folder
	local mirror
	mirror=$(debian_mirror)
	printf 'deb-src %s %s main\n' "$mirror" trixie "$mirror" sid | make_apt_state "$1/apt"
	(cd "$1/apt" && apt-get -c apt.conf -qq source optee-os/sid arm-trusted-firmware/trixie >/dev/null)
	mv "$1"/apt/optee-os-*/ "$1/optee-os"
	mv "$1"/apt/arm-trusted-firmware-*/ "$1/trusted-firmware"
	rm -rf "$1/apt"
}

# The board trusts one key, made for this build folder.
make_optee_key() {
	[ ! -f "$optee_images/public.pem" ] || return 0
	openssl genpkey -algorithm ed25519 -out "$optee_images/private.pem"
	openssl pkey -in "$optee_images/private.pem" -pubout -out "$optee_images/public.pem"
}

make_secure_os() {
	local registers
	registers=$(awk '$2 == "BOARD_GPU_BASE" { print $3 }' "$root/ports/baremetal/boards/virt.h")
	# OP-TEE's makefiles add to this list, so it must come from the environment.
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CFLAGS -u LDFLAGS \
		core-platform-subdirs="$root/ports/optee" \
		make -s -j"$(nproc)" -C "$optee_sources/optee-os" O="$optee_images/os" \
		PYTHON3=/usr/bin/python3 CROSS_COMPILE="$cross_compile" CROSS_COMPILE64="$cross_compile" \
		PLATFORM=vexpress-qemu_armv8a CFG_ARM64_core=y CFG_ARM_GICV3=y \
		CFG_USER_TA_TARGETS=ta_arm64 CFG_ENABLE_EMBEDDED_TESTS=n CFG_DT_DRIVER_EMBEDDED_TEST=n \
		CFG_GPUREPLAY_BUILD="$build" CFG_GPUREPLAY_KEY="$optee_images/public.pem" \
		CFG_GPUREPLAY_REGISTERS="$registers" \
		"$optee_images"/os/core/tee-{header,pager,pageable}_v2.bin >&2
}

# For scripts/lint, from the command that OP-TEE noted. Its own folders are the relative ones.
print_secure_flags() {
	echo --target=aarch64-none-elf
	tr ' ' '\n' <"$optee_images/os/$root/ports/optee/.pta.o.cmd" |
		sed -n "/^-include/{N;p}; /^-[DI]/{s|^-I\\([^/]\\)|-isystem$optee_sources/optee-os/\\1|;p}"
}

# The flash holds the boot ROM, and from 256 KiB on the package of all the rest.
make_secure_flash() {
	local os=$optee_images/os/core made=$optee_images/firmware/qemu/release
	(
		unset CFLAGS LDFLAGS CC
		run_make -C "$optee_sources/trusted-firmware" BUILD_BASE="$optee_images/firmware" \
			CROSS_COMPILE="$cross_compile" PLAT=qemu SPD=opteed QEMU_USE_GIC_DRIVER=QEMU_GICV3 \
			BL32_RAM_LOCATION=tdram ARM_LINUX_KERNEL_AS_BL33=1 LOG_LEVEL=0 \
			PRELOADED_BL33_BASE=$optee_kernel_address BL32="$os/tee-header_v2.bin" \
			BL32_EXTRA1="$os/tee-pager_v2.bin" BL32_EXTRA2="$os/tee-pageable_v2.bin" bl1 fip
	) 2> >(grep -vE '^Including |cmdline=' >&2)
	cp "$made/bl1.bin" "$optee_images/flash.new"
	dd if="$made/fip.bin" of="$optee_images/flash.new" bs=256K seek=1 status=none
	mv "$optee_images/flash.new" "$optee_images/flash.bin"
}

build_optee() {
	"$root/scripts/install-packages" "${optee_packages[@]}"
	build_linux
	run_make -C "$build" tests/board/forge tests/board/sign
	install_programs grclient tests/board/meddle
	cached "$optee_sources" fetch_optee
	mkdir -p "$optee_images"
	make_optee_key
	make_secure_os
	print_secure_flags >"$optee_images/lint-flags"
	make_secure_flash
}

# As boot_linux, but through the secure firmware. Its console goes to a file beside the flash.
boot_optee() { # [command...]
	local initramfs=$images/initramfs.cpio flash=$optee_images/flash.bin
	[ -f "$flash" ] || die "OP-TEE is not built; run scripts/board build optee"
	# shellcheck disable=SC2034 # for tests/qemu/lib/boot.bash
	secure=on
	prepare_linux "$@"
	cat >"$run/chosen.dts" <<-END
		/ { chosen {
			bootargs = [$(printf '%s\0' "$command_line" | od -An -v -tx1)];
			linux,initrd-start = <$optee_initramfs_address>;
			linux,initrd-end = <($optee_initramfs_address + $(wc -c <"$initramfs"))>;
		}; };
	END
	tree_additions+=("$run/chosen.dts")
	make_device_tree "$run/tree.dtb" -bios "$flash"
	boot_qemu "${linux_options[@]}" -serial "file:$optee_images/console.log" -bios "$flash" \
		-dtb "$run/tree.dtb" \
		-device "loader,file=$(escaped "$kernel/Image"),addr=$optee_kernel_address,force-raw=on" \
		-device "loader,file=$(escaped "$initramfs"),addr=$optee_initramfs_address,force-raw=on"
	guest_status
}
