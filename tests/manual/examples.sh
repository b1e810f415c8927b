#!/usr/bin/env bash
# Runs the examples in the README and the manual pages with the installed tools, each page in its own
# folder. Those that need a board are for tests/board/manual.sh.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_oracle
need_command openssl pkg-config
need_mesa
need_front_end
export MESA_SHADER_CACHE_DIR=$scratch/cache

install_into "$scratch/root" install
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/root" -name libgr.pc)")
export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR=$scratch/root LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
read -ra includes < <(pkg-config --cflags libgr)

# The files that the examples name.
mkdir stage stage/in stage/keys stage/ci
(
	cd stage
	ln -s "$top_builddir/examples/classify" "$top_srcdir/scripts" .
	ln -s "$traces/mnist" trace
	"$top_builddir/examples/noise" 1 784 in.bin
	"$top_builddir/examples/noise" 2 784 new.bin
	cp new.bin in/image.bin
	echo 'ports: [{ name: image, shape: [28, 28] }, { name: scores, role: output, shape: [10] }]' >../shapes
	grrec-capture --gpu mali-g52 -m ../shapes --in image=in.bin --out scores=out.bin -o net.gro -- \
		./classify in.bin out.bin
	openssl genpkey -algorithm ed25519 -out key.pem
	openssl pkey -in key.pem -pubout -out key.pub
	cp key.pub keys/release.pub
	grlink --sign key.pem -o net.gr net.gro
	copy_in "$top_srcdir/examples/gate/policy.yaml" ci
	seq -f 'class %g' 0 9 >labels.txt
	PYTHONPATH=$top_srcdir/tests/replay /usr/bin/python3 -B "$top_srcdir/tests/manual/stage.py"
)

run_block() { # file, kind...
	case $2 in
	shell) bash -euxo pipefail "$1" </dev/null ;;
	save) mkdir -p "$(dirname "$3")" && cp "$1" "$3" ;;
	fragment)
		grlink --emit object -o net.o net.gro
		printf '#include "net.h"\nint fragment(void) {\n%s\nreturn 0; }\n' "$(cat "$1")" >fragment.c
		$CC -fsyntax-only -Wall -Werror "${includes[@]}" -include "$top_srcdir/tests/manual/fragment.h" fragment.c
		;;
	board | elsewhere | notation) return ;;
	*) fail "'$2' is no kind of example" ;;
	esac
	ran=$((ran + 1))
}

ran=0
for page in "$top_srcdir/README.md" "$top_srcdir"/man/*.[1-8]; do
	rm -rf blocks work
	mkdir blocks
	cp -a stage work
	awk -v folder=blocks -f "$top_srcdir/tests/manual/extract.awk" "$page" >list
	cd work
	while read -ra words; do
		echo "== ${page##*/}: example ${words[*]}"
		run_block "../blocks/${words[0]}" "${words[@]:1}"
	done <../list
	cd ..
done
echo "$ran examples"
[ "$ran" -gt 0 ] || fail "no example was found"
