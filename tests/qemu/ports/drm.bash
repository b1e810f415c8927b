# shellcheck shell=bash
build_drm() {
	build_linux
	install_programs grdrm tests/board/shared_buffer
}
