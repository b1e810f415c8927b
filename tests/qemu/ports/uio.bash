# shellcheck shell=bash
build_uio() {
	build_linux
	install_modules
	install_programs grclient grserve
}
