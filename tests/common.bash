# Sourced by every test script. Runs the test in a fresh folder, with the built tools on PATH.
# shellcheck shell=bash
set -euo pipefail

: "${top_srcdir:?run the tests through make check}" "${top_builddir:?}"
shared=${GR_SHARED:-$top_srcdir/../shared}
dataset=/usr/share/datasets/fashion-mnist
PATH=$top_builddir:$PATH
export LC_ALL=C
# Status 1 means "refused", so a sanitizer's report must not look like it.
export ASAN_OPTIONS=exitcode=98 UBSAN_OPTIONS=exitcode=98:print_stacktrace=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

skip() {
	echo "SKIP: $*" >&2
	exit 77
}

need_command() {
	local name
	for name; do
		command -v "$name" >/dev/null || skip "$name is not installed"
	done
}

# scripts/check-skips knows this reason, and excuses it only where the whole folder is absent.
# shellcheck disable=SC2120
need_shared() { # [part of it, by default traces]
	[ -d "$shared/${1:-traces}" ] || skip "the shared folder is needed: no $shared/${1:-traces}; set GR_SHARED"
}

need_dataset() {
	[ -d "$dataset" ] || skip "dataset-fashion-mnist is not installed"
}

# Sets $drivers to the folder of Mesa's drivers, which grrec-capture finds by itself.
need_mesa() {
	[ -x "$top_builddir/examples/classify" ] || skip "the build found no EGL and GLES"
	# shellcheck disable=SC2034
	drivers=$("$top_srcdir/scripts/mesa" --no-build 2>&1) || skip "$drivers"
}

# With every step of progress shown. Leaves what the terminal was sent in `sent`.
on_terminal() { # shell command
	TERM=xterm GR_PROGRESS_INTERVAL=0ms SHELL=$BASH script -qec "$1" /dev/null </dev/null >sent
}

# Sets $python to the interpreter that has the packages of grrec-onnx.
need_front_end() {
	# shellcheck disable=SC2034
	python=$("$top_srcdir/scripts/python" --no-build 2>&1) || skip "$python"
	export ORT_DISABLE_TELEMETRY=1 PYTHONDONTWRITEBYTECODE=1
}

# As cp, but the copies can be written: `make distcheck` makes the sources read-only.
copy_in() {
	cp -r --no-preserve=mode "$@"
}

expect_equal() { # what, expected, actual
	[ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

expect_match() { # extended regular expression, file
	grep -Eq -- "$1" "$2" || fail "no line matches '$1' in: $(head -c 2000 "$2")"
}

# Leaves the command's output in the files `stdout` and `stderr`.
expect_failure() { # status, pattern for standard error, command...
	local expected=$1 pattern=$2 status=0
	shift 2
	"$@" >stdout 2>stderr || status=$?
	[ "$status" = "$expected" ] || fail "$*: expected status $expected, got $status: $(cat stderr)"
	expect_match "$pattern" stderr
}

# One test at a time, since libtool relinks in the build folder as it installs.
install_into() { # folder, make's targets
	flock "$top_builddir" make -s -C "$top_builddir" "${@:2}" DESTDIR="$1" >install.log 2>&1 ||
		fail "$(cat install.log)"
}

# Lets Python import the binding. It fails in a build that has no shared libraries.
use_binding() {
	export PYTHONPATH=$top_srcdir/python PYTHONDONTWRITEBYTECODE=1
	export LD_LIBRARY_PATH=$top_builddir/ports/device/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
	[ -e "$top_builddir/ports/device/.libs/libgr-device.so.0" ]
}
