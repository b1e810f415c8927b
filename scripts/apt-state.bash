# An apt state of our own, to fetch source packages and those of other architectures and releases
# without root. The host's sources and lists are left alone.
# shellcheck shell=bash

# Standard input has the lines of its sources.list. Use it with `apt-get -c FOLDER/apt.conf`.
make_apt_state() { # folder, [architecture]
	local keyring native
	native=$(dpkg --print-architecture)
	mkdir -p "$1/lists/partial" "$1/cache/archives/partial" "$1/keys"
	cat >"$1/sources.list"
	: >"$1/status"
	for keyring in /usr/share/keyrings/*-archive-keyring.gpg /etc/apt/trusted.gpg.d/*; do
		[ ! -f "$keyring" ] || cp -fL "$keyring" "$1/keys"
	done
	cat >"$1/apt.conf" <<-END
		Dir::Etc::SourceList "$1/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::Etc::PreferencesParts "/dev/null";
		Dir::Etc::TrustedParts "$1/keys";
		Dir::State::Lists "$1/lists";
		Dir::State::status "$1/status";
		Dir::Cache "$1/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		#clear APT::Update;
		#clear APT::Architectures;
		APT::Architecture "${2:-$native}";
		APT::Architectures { "${2:-$native}"; "$native"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
		APT::Update::Error-Mode "any";
		Debug::NoLocking "true";
	END
	apt-get -c "$1/apt.conf" -qq update
}
