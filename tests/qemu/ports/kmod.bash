# shellcheck shell=bash
build_kmod() {
	build_linux
	install_modules
	install_programs grclient
}
