# What scripts/mesa and scripts/rusticl share: the cache, a private apt state, and progress.

readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpureplay
readonly script=scripts/${0##*/}

say() {
	echo "$script: $*" >&2
}

die() {
	say "$@"
	exit 1
}

install_missing() { # package...
	"$(dirname "$0")/install-packages" "$@" >&2
}

# Prints "address suite component" for each of the host's repositories that offers Mesa.
mesa_repositories() {
	apt-cache madison libegl-mesa0 |
		awk '$NF == "Packages" { split($6, at, "/"); print $5, at[1], at[2] }' | sort -u
}

# Runs apt-get on the folder's sources.list, with all its state in that folder.
private_apt() { # folder, arguments of apt-get...
	local keyring
	mkdir -p "$1/lists/partial" "$1/cache/archives/partial" "$1/keys"
	for keyring in /usr/share/keyrings/*-archive-keyring.gpg /etc/apt/trusted.gpg.d/*; do
		[ ! -f "$keyring" ] || cp -L "$keyring" "$1/keys"
	done
	apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/cache" \
		-o "Dir::Etc::TrustedParts=$1/keys" -o "APT::Sandbox::User=$(id -un)" \
		-o 'APT::Update::Post-Invoke-Success::=' -o Debug::NoLocking=true "${@:2}"
}

# Holds the lock until the script ends.
lock_cache() { # name
	mkdir -p "$cache"
	exec 9>"$cache/$1.lock"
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
