# Images of scripts/baremetal on the virtual board. Sourced by scripts/board.
# shellcheck shell=bash

build_baremetal() {
	build_plugin
}

# The firmware call that powers off has no status, so the image's last word stands for it.
boot_baremetal() { # image, QEMU's arguments...
	[ $# -gt 0 ] || wrong_call "name an image that scripts/baremetal made"
	# Nothing comes from outside, so the clock may jump over a wait.
	boot_qemu -icount sleep=off -kernel "$@" </dev/null |
		awk '{ sub(/\r$/, ""); print; fflush(); last = $0 } END { exit last != "ok" }'
}
