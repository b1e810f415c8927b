# Builds the plugin and what runs on the board's Linux.
# shellcheck shell=bash disable=SC2154

readonly boot_modules=(virtio_mmio 9pnet_virtio 9p)

# Another test's board may be reading the old one.
put_file() { # path; the contents are on standard input
	cat >"$1.new"
	if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

build_plugin() {
	[ -f "$build/Makefile" ] || die "$build is not a build folder; run scripts/check --build"
	run_make -C "$build" built-sources
	run_make -C "$build" tests/qemu/gpu-plugin.so tests/qemu/gpu-name
}

# The first file system only has to mount the host's folders.
pack_initramfs() {
	local tree=$images/initramfs module
	rm -rf "$tree"
	mkdir -p "$tree"/{bin,modules}
	cp "$(find "$system" -type f -path '*/bin/busybox')" "$tree/bin"
	cp "$root/tests/qemu/guest/init" "$tree"
	PATH=$PATH:/usr/sbin:/sbin modprobe -C /dev/null -d "$kernel" -S "$(cat "$kernel/version")" \
		--show-depends -a "${boot_modules[@]}" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			xz -dcf "$module" >"$tree/modules/$(basename "$module" .xz)"
			basename "$module" .xz >>"$tree/modules/order"
		done
	(cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) | put_file "$tree.cpio"
	rm -rf "$tree"
}

build_linux() {
	[ -z "${linux_is_built-}" ] || return 0
	linux_is_built=yes
	build_plugin
	need_system
	need_kernel
	pack_initramfs
	echo "$userland" | put_file "$images/userland"
	echo "$system" | put_file "$images/system"
	put_file "$guest/functions.sh" <"$root/tests/qemu/guest/functions.sh"
	cpp -dM "$root/ports/baremetal/boards/virt.h" | awk '$2 ~ /^BOARD_/ && $3 { print $2 "=" $3 }' |
		put_file "$guest/map.sh"
}

# Builds targets of this project for the guest, in $cross.
cross_make() { # target...
	local sources=$root libraries=$userland/usr/lib/aarch64-linux-gnu
	local -x PKG_CONFIG_SYSROOT_DIR=$userland
	local -x PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$userland/usr/share/pkgconfig
	# Sources that were configured in place cannot serve a second build folder.
	if [ -f "$root/config.status" ]; then
		sources=$images/sources
		[ -n "${sources_are_copied-}" ] || run_make -C "$root" distdir distdir="$sources"
		sources_are_copied=yes
	fi
	if ! grep -qsF "$userland" "$cross/Makefile"; then
		rm -rf "$cross"
		mkdir -p "$cross"
		(cd "$cross" && "$sources/configure" --quiet --host=aarch64-linux-gnu --disable-shared \
			PKG_CONFIG="$(command -v pkg-config)" MANIFEST_TOOL=: \
			CC="${cross_compile}gcc --sysroot=$userland" CFLAGS=-O1 CPPFLAGS= LDFLAGS=)
	fi
	run_make -C "$cross" built-sources
	run_make -C "$cross" "$@"
}

# Builds programs of this project, and puts them on the guest's PATH.
install_programs() { # target...
	cross_make "$@"
	(cd "$cross" && cp -u "$@" "$guest/bin")
}

# Runs `dkms install` for the guest's kernel, and leaves the modules that it installed in a folder.
install_by_dkms() { # folder
	local version package module
	version=$(cat "$kernel/version")
	package=gpureplay/$(sed -n 's/^VERSION = //p' "$build/Makefile")
	rm -rf "$dkms_root"/{usr/src/gpureplay-*,var/lib/dkms/*,lib/modules/"$version"/updates}
	run_make -C "$build" kernel-sources DESTDIR="$dkms_root"
	# shellcheck disable=SC2016 # for the inner shell
	unshare --map-root-user --mount sh -ec 'mount --rbind /dev "$0/dev"; mount --rbind /proc "$0/proc"; exec "$@"' \
		"$dkms_root" env -i PATH=/usr/sbin:/usr/bin ARCH=arm64 CROSS_COMPILE="$cross_compile" \
		KCFLAGS=-Werror chroot "$dkms_root" dkms install "$package" -k "$version" -a aarch64 >&2 ||
		die "$(cat "$dkms_root/var/lib/dkms/$package"/build/make.log)"
	mkdir -p "$1"
	for module in "$dkms_root/lib/modules/$version"/updates/dkms/*; do
		xz -dcf "$module" | put_file "$1/$(basename "$module" .xz)"
	done
}

build_dkms() {
	local sum
	need_dkms_root
	run_make -C "$build" kernel-sources KERNEL_TREE="$images/dkms"
	sum=$(find "$images/dkms" "$kernel/version" -type f -print0 | sort -z | xargs -0 cat | cksum | tr ' ' -)
	[ -f "$images/dkms-$sum/gpureplay_uio.ko" ] || install_by_dkms "$images/dkms-$sum"
	cp "$images/dkms-$sum"/*.ko "$guest"
}

# Builds the kernel modules from the tree that DKMS would get, and puts them in the guest's /board.
install_modules() {
	local module
	if [ -n "$release" ]; then
		build_dkms
		return
	fi
	need_kernel_headers
	run_make -C "$build" kernel-sources KERNEL_TREE="$images/modules"
	run_make -C "$kernel_headers/build" M="$images/modules" ARCH=arm64 \
		CROSS_COMPILE="$cross_compile" CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS='-Werror -g0' modules
	for module in "$images"/modules/*/*.ko; do put_file "$guest/${module##*/}" <"$module"; done
}

# What clang needs to parse the modules' sources, one to a line.
print_kernel_flags() {
	local folder common
	need_kernel_headers
	common=$(echo "$kernel_headers"/usr/src/*-common)
	for folder in {"$common","$kernel_headers/build"}/{arch/arm64/,}include{,/generated}{,/uapi}; do
		echo "-isystem$folder"
	done
	printf '%s\n' --target=aarch64-linux-gnu -std=gnu11 -nostdinc -O2 -D__KERNEL__ -DMODULE \
		'-DKBUILD_MODNAME="gpureplay"' -Wno-gnu -Wno-pointer-sign \
		-include{linux/compiler-version,linux/kconfig,linux/compiler_types}.h \
		-I"$build/lib" -I"$root"{,/include,/lib,/ports/kernel/include}
}

build_mesa() {
	build_linux
	install_programs examples/classify
}

build_tools() {
	build_mesa
	install_programs grrec-capture grrec-preload.so
}

build_clients() {
	build_linux
	run_make -C "$build" tests/board/forge
	install_programs tests/board/clients
}
