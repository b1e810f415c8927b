# Sourced by the scripts: where things are, and how to speak to the user.
# shellcheck shell=bash disable=SC2034

readonly script=scripts/${0##*/} user_cache=${XDG_CACHE_HOME:-${HOME-}/.cache}/gpureplay
root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")
# Once the source folder itself is configured, no other can be.
if [ -f "$root/config.status" ]; then build=$root; else build=$root/build; fi
build=$(realpath -m -- "${GR_BUILD:-$build}")

say() {
	echo "$script: $*" >&2
}

die() {
	say "$@"
	exit 1
}

wrong_call() {
	say "$*; try --help"
	exit 2
}

install_missing() { # package...
	"$root/scripts/install-packages" "$@" >&2
}

# Holds a lock on one part of the user's cache until the script ends.
lock_cache() { # name
	mkdir -p "$user_cache"
	exec 9>"$user_cache/$1.lock"
	if ! flock -n 9; then
		say "waiting for another run of $script"
		flock 9
	fi
}
