# Debian's packages for the guest, fetched through apt states of our own and unpacked in the cache.
# shellcheck shell=bash disable=SC2154 source=scripts/apt-state.bash
. "$root/scripts/apt-state.bash"

readonly guest_packages=(busybox-static libegl1 libgles2 libgl1-mesa-dri libegl-dev libgles-dev
	libelf-dev libxml2-dev zlib1g-dev libyaml-dev libspng-dev libturbojpeg0-dev libexif-dev libnetpbm-dev
	libzimg-dev libminizip-dev libdeflate-dev libsodium-dev libseccomp-dev)

# Prints "address suite" for each of the host's Debian repositories, the main one first.
debian_repositories() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(LABEL) $(REPO_URI) $(RELEASE)' 'Origin: Debian' \
		'Identifier: Packages' 'Component: main' |
		awk '$1 ~ /^Debian(-Security)?$/ && NF == 3 && $3 !~ /-(updates|backports)$/' |
		LC_ALL=C sort -u | cut -d' ' -f2-
}

debian_mirror() {
	debian_repositories | awk 'NR == 1 { print $1 }' | grep . ||
		die "apt knows no Debian repository; run apt-get update"
}

guest_apt() { # apt-get or apt-cache, arguments...
	if [ ! -e "$cache/apt/fresh" ] || [ -n "$(find "$cache/apt/fresh" -mmin +600)" ]; then
		debian_mirror >/dev/null
		debian_repositories | sed 's/.*/deb & main/' | make_apt_state "$cache/apt" arm64 >&2
		touch "$cache/apt/fresh"
	fi
	"$1" -c "$cache/apt/apt.conf" "${@:2}"
}

dependency_of() { # package, pattern
	guest_apt apt-cache depends "$1" | awk -v pattern="$2" \
		'$1 == "Depends:" && $2 ~ pattern && !found++ { sub(/:.*/, "", $2); print $2 }'
}

unpack_debs() { # folder of packages, destination
	find "$1" -maxdepth 1 -name '*.deb' -print0 |
		xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$2"
	find "$1" -maxdepth 1 -name '*.deb' -delete
}

unpack_packages() { # destination, package...; without their dependencies
	mkdir -p "$1/debs"
	(cd "$1/debs" && guest_apt apt-get -qq download "${@:2}")
	unpack_debs "$1/debs" "$1"
	rmdir "$1/debs"
}

fetch_userland() { # folder
	local link
	guest_apt apt-get -qq -y --download-only install "${guest_packages[@]}"
	unpack_debs "$cache/apt/cache/archives" "$1"
	# The cross linker follows these links from the host.
	find "$1" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$1$(readlink "$link")" "$link"
	done
}

fetch_kernel() { # folder
	unpack_packages "$1" "$(dependency_of "${GR_BOARD_KERNEL:-linux-image-arm64}" '^linux-image-')"
	[ -d "$1/lib" ] || ln -s usr/lib "$1/lib"
	ln -sr "$1"/boot/vmlinuz-* "$1/Image"
	basename "$1"/lib/modules/* >"$1/version"
	PATH=$PATH:/usr/sbin:/sbin depmod -b "$1" "$(cat "$1/version")"
}

# The headers are the guest's, and the programs that build a module are the host's.
fetch_kernel_headers() { # folder
	local package
	package=linux-headers-$(cat "$kernel/version")
	unpack_packages "$1" "$package" "$(dependency_of "$package" '-common')" \
		"$(dependency_of "$package" '^linux-kbuild'):$(dpkg --print-architecture)"
	ln -s "usr/src/$package" "$1/build"
	# shellcheck disable=SC2016
	sed -i 's,/usr/src/,$(realpath $(dir $(firstword $(MAKEFILE_LIST))))/../,' "$1/build/Makefile"
}

# Each of these fills the folder that the variable of its name holds.
need_userland() {
	userland=$cache/userland-$(cksum <<<"${guest_packages[*]}" | cut -d' ' -f1)
	cached "$userland" fetch_userland
}

need_kernel() {
	cached "$kernel" fetch_kernel
}

need_kernel_headers() {
	need_kernel
	kernel_headers=$cache/headers-$(cat "$kernel/version")
	cached "$kernel_headers" fetch_kernel_headers
}
