# Debian's packages for the guest, fetched through apt states of our own and unpacked in the cache.
# shellcheck shell=bash disable=SC2154 source=scripts/apt-state.bash
. "$root/scripts/apt-state.bash"

readonly system_packages=(busybox-static libegl1 libgles2 libgl1-mesa-dri)
readonly guest_packages=("${system_packages[@]}" libegl-dev libgles-dev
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

release_sources() {
	if [ -n "$release" ]; then
		echo "deb $(debian_mirror) $release main"
	else
		debian_repositories | sed 's/.*/deb & main/'
	fi
}

apt_state() {
	echo "$cache/apt${release:+-$release}${apt_architecture:+-$apt_architecture}"
}

guest_apt() { # apt-get or apt-cache, arguments...
	local state
	state=$(apt_state)
	if [ ! -e "$state/fresh" ] || [ -n "$(find "$state/fresh" -mmin +600)" ]; then
		debian_mirror >/dev/null
		release_sources | make_apt_state "$state" "${apt_architecture:-arm64}" >&2
		touch "$state/fresh"
	fi
	"$1" -c "$state/apt.conf" "${@:2}"
}

dependencies_of() { # package, pattern
	guest_apt apt-cache depends "$1" | awk -v pattern="$2" \
		'$1 ~ /^[|]?Depends:$/ && $2 ~ pattern { sub(/:.*/, "", $2); if (!seen[$2]++) print $2 }'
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

unpack_with_dependencies() { # destination, package...
	guest_apt apt-get -qq -y --download-only install "${@:2}"
	unpack_debs "$(apt_state)/cache/archives" "$1"
}

fetch_userland() { # package..., folder
	local link folder=${*: -1}
	unpack_with_dependencies "$folder" "${@:1:$#-1}"
	# The cross linker follows these links from the host.
	find "$folder" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$folder$(readlink "$link")" "$link"
	done
}

# Since Linux 7, the image and the modules are in packages of their own.
fetch_kernel() { # folder
	local image parts
	image=$(dependencies_of "${GR_BOARD_KERNEL:-linux-image-arm64}" '^linux-image-[0-9]')
	mapfile -t parts < <(dependencies_of "$image" '^linux-(base|binary|modules)-[0-9]')
	unpack_packages "$1" "$image" "${parts[@]}"
	[ -d "$1/lib" ] || ln -s usr/lib "$1/lib"
	basename "$1"/lib/modules/* >"$1/version"
	ln -sr "$(find "$1" -type f -name 'vmlinuz*')" "$1/Image"
	PATH=$PATH:/usr/sbin:/sbin depmod -b "$1" "$(cat "$1/version")"
}

# The headers are the guest's, and the programs that build a module are the host's.
unpack_kernel_headers() { # folder
	local package parts
	package=linux-headers-$(cat "$kernel/version")
	mapfile -t parts < <(dependencies_of "$package" '-common$|^linux-base-[0-9]')
	unpack_packages "$1" "$package" "${parts[@]}" \
		"$(dependencies_of "$package" '^linux-kbuild'):$(dpkg --print-architecture)"
}

fetch_kernel_headers() { # folder
	unpack_kernel_headers "$1"
	ln -s "usr/src/linux-headers-$(cat "$kernel/version")" "$1/build"
	# shellcheck disable=SC2016
	sed -i 's,/usr/src/,$(realpath $(dir $(firstword $(MAKEFILE_LIST))))/../,' "$1/build/Makefile"
}

# A root with the release's own DKMS and cross compiler, since its kernel needs that compiler.
fetch_dkms_root() { # folder
	local folder programs=(bash coreutils dash diffutils findutils gawk gcc-aarch64-linux-gnu grep
		kmod libelf-dev libssl-dev make pahole sed util-linux xz-utils)
	apt_architecture=$(dpkg --print-architecture) unpack_with_dependencies "$1" "${programs[@]}"
	unpack_packages "$1" dkms
	unpack_kernel_headers "$1"
	for folder in bin lib lib64 sbin; do
		[ ! -d "$1/$folder" ] || [ -L "$1/$folder" ] || cp -a "$1/$folder" "$1/usr"
		rm -rf "${1:?}/$folder"
		ln -s "usr/$folder" "$1/$folder"
	done
	ln -s gawk "$1/usr/bin/awk"
	ln -sf aarch64-linux-gnu-strip "$1/usr/bin/strip"
	mkdir -p "$1"/{dev,proc,tmp,var/tmp,var/lib/dkms}
}

# Each of these fills the folder that the variable of its name holds.
need_userland() {
	local release=
	userland=$cache/userland-$(cksum <<<"${guest_packages[*]}" | cut -d' ' -f1)
	cached "$userland" fetch_userland "${guest_packages[@]}"
}

# Our programs are always built against the host's release, and run on the guest's libraries.
need_system() {
	need_userland
	system=$userland
	[ -z "$release" ] || system=$cache/$release-system
	cached "$system" fetch_userland "${system_packages[@]}"
}

need_dkms_root() {
	need_kernel
	dkms_root=$cache/dkms-$(cat "$kernel/version")
	cached "$dkms_root" fetch_dkms_root
}

need_kernel() {
	cached "$kernel" fetch_kernel
}

need_kernel_headers() {
	need_kernel
	kernel_headers=$cache/headers-$(cat "$kernel/version")
	cached "$kernel_headers" fetch_kernel_headers
}
