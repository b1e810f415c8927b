# Runs the examples of the manual with the installed tools. docs/internals/hacking.md lists their kinds.
# shellcheck shell=bash source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command clang openssl pkg-config
need_mesa
need_front_end
export MESA_SHADER_CACHE_DIR=$scratch/cache GR_BUILD=$top_builddir

install_into "$scratch/root" install
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/root" -name libgr.pc)")
export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR=$scratch/root LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
read -ra includes < <(pkg-config --cflags libgr)

# Fills the current folder with the files that the examples name.
stage() { # the part of stage.py
	ln -s "$top_builddir/examples/classify" "$top_srcdir/scripts" .
	ln -s "$traces/mnist" trace
	"$top_builddir/examples/noise" 1 784 in.bin
	"$top_builddir/examples/noise" 2 784 new.bin
	echo 'ports: [{ name: image, shape: [28, 28] }, { name: scores, role: output, shape: [10] }]' >../shapes
	grrec-capture --gpu mali-g52 -m ../shapes --in image=in.bin --out scores=out.bin -o net.gro -- \
		./classify in.bin out.bin
	"$python" "$top_srcdir/tests/manual/stage.py" "$1"
}

run_block() { # file, kind...
	case $2 in
	sh | pc) bash -euxo pipefail "$1" </dev/null ;;
	python) env -u CC CACHELEVEL=0 PYTHONPATH="$top_srcdir/python" "$python" "$1" ;;
	save) mkdir -p "$(dirname "$3")" && cp "$1" "$3" ;;
	fragment)
		grlink --emit object -o net.o net.gro
		printf '#include "net.h"\nint fragment(void) {\n%s\nreturn 0; }\n' "$(cat "$1")" >fragment.c
		$CC -fsyntax-only -Wall -Werror "${includes[@]}" -include "$top_srcdir/tests/manual/fragment.h" fragment.c
		;;
	board)
		# With no GPU named, it is for the virtual board alone.
		[ $# = 3 ] || return 0
		grrec-capture --gpu "$3" --run-only -- bash -euxo pipefail "$1" </dev/null
		;;
	elsewhere)
		[ $# = 2 ] || [ -e "$top_srcdir/$3" ] || fail "there is no test $3"
		return 0
		;;
	by-hand) bash -n "$1" && return 0 ;;
	qemu | text | notation) return 0 ;;
	*) fail "'$2' is no kind of example" ;;
	esac
	ran=$((ran + 1))
}

# Each page starts from its own copy of the folder `stage`.
run_pages() { # page...
	local page words ran=0 lacks_traces=false
	for page; do
		rm -rf blocks work
		mkdir blocks
		awk -v folder=blocks -f "$top_srcdir/tests/manual/extract.awk" "$page" >list
		[ -s list ] || continue
		cp -a stage work
		cd work || exit
		while read -ra words; do
			echo "== ${page##*/}: example ${words[*]}"
			if [ ! -d "$traces" ] && grep -q -- '--from kbase' "../blocks/${words[0]}"; then
				lacks_traces=true
			else
				run_block "../blocks/${words[0]}" "${words[@]:1}"
			fi
		done <../list
		cd ..
	done
	echo "$ran examples"
	[ "$ran" -gt 0 ] || fail "no example was found"
	! $lacks_traces || need_shared
}
