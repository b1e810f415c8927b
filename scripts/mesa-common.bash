# What scripts/mesa and scripts/rusticl share.
# shellcheck shell=bash source=scripts/common.bash
. "${BASH_SOURCE[0]%/*}/common.bash"
# shellcheck source=scripts/apt-state.bash
. "$root/scripts/apt-state.bash"

# Prints "address suite component" for each of the host's repositories that offers Mesa.
mesa_repositories() {
	apt-cache madison libegl-mesa0 |
		awk '$NF == "Packages" { split($6, at, "/"); print $5, at[1], at[2] }' | sort -u
}

# Holds the lock until the script ends.
lock_cache() { # name
	mkdir -p "$user_cache"
	exec 9>"$user_cache/$1.lock"
	if ! flock -n 9; then
		say "waiting for another build"
		flock 9
	fi
}

# Shows ninja's count on a terminal.
show_progress() {
	if [ -t 2 ]; then
		sed -un "s|^\[\([0-9]*/[0-9]*\)\].*|\r$script: compiling \1|p" | stdbuf -o0 tr -d '\n' >&2
		echo >&2
	else
		cat >/dev/null
	fi
}
