# shellcheck shell=bash
build_drm() {
	build_linux
	install_programs grcheck grdrm tests/board/shared_buffer
}
