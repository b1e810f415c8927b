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

# A tool's output file would otherwise take the descriptor, and with it the tool's messages.
hold_closed_streams() {
	[ -e /dev/fd/0 ] || exec 0>/dev/null
	[ -e /dev/fd/1 ] || exec 1</dev/null
	[ -e /dev/fd/2 ] || exec 2</dev/null
}

# A file appears whole or not at all. A link is followed, and a redirection keeps what it holds.
deliver() { # finished file, destination
	local descriptor target partial
	for descriptor in {1..9}; do
		if [[ $2 != /dev/null && $2 -ef /dev/fd/$descriptor ]]; then
			cat -- "$1" 1>&"$descriptor"
			return
		fi
	done
	if [ -e "$2" ] && [ ! -f "$2" ]; then
		cat -- "$1" >"$2"
		return
	fi
	target=$(realpath -- "$2")
	partial=$(mktemp -- "${target%/*}/.gr-XXXXXX")
	if ! { cp --preserve=mode -- "$1" "$partial" && mv -T -- "$partial" "$target"; }; then
		rm -f -- "$partial"
		die "$2: cannot write it"
	fi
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
