#!/usr/bin/env bash
# The wheel holds all that it needs, with each licence, and works from wherever pip puts it.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

need_command pkg-config
missing=$("$top_srcdir/scripts/python" --no-build wheel 2>&1) || skip "$missing"
missing=$("$top_srcdir/scripts/mesa" --no-build --bundle 2>&1) || skip "$missing"
[ -x "$top_builddir/examples/perceptron" ] || skip "the Vulkan headers and glslangValidator are not installed"

wheel=$(flock "$top_builddir" make -s --no-print-directory -C "$top_builddir" wheel | tail -n 1)
[[ $wheel = */gpureplay-*-py3-none-manylinux_*_$(uname -m).whl ]] || fail "the last line is '$wheel'"

# The front end's packages are lent, so pip checks the requirements and downloads nothing.
venv="$scratch/my venv"
"$python" -m venv --without-pip "$venv"
site=$(echo "$venv"/lib/python*/site-packages)
"$python" -c 'import site; print(*site.getsitepackages(), sep="\n")' >"$site/lent.pth"
"$python" -m pip --python "$venv/bin/python" install --no-index --no-compile "$wheel" >pip.log
expect_match 'already satisfied: tinygrad' pip.log
make_models classifier
"$python" "$top_srcdir/tests/package/sample.py" classifier

export PATH=$venv/bin:${PATH#"$top_builddir":} XDG_CACHE_HOME=$scratch/empty
unset PYTHONPATH LIBGL_DRIVERS_PATH
prefix=$(python -m gpureplay.native)
"$top_srcdir/tests/package/use-installed" python
[ ! -e empty/gpureplay ] || fail "it installed something more"

expect_equal "Python's modules" "$(cd "$top_srcdir/python/gpureplay" && find . -name '*.py' | sort)" \
	"$(cd "$site/gpureplay" && find . -name '*.py' ! -path ./native.py | sort)"
for page in "$venv"/share/man/man1/*.1; do
	command=$(basename "$page" .1)
	expect_equal "$command's version" "$("$top_builddir/$command" --version)" "$("$venv/bin/$command" --version)"
done
"$venv/share/gpureplay/scripts/mesa" --help >/dev/null

# Only what manylinux promises comes from the system, and only our own files have our licence alone.
licences=$(echo "$site"/gpureplay-*.dist-info/licenses)
(cd "$site" && find gpureplay gpureplay.libs -type f -exec grep -laP '^\x7fELF' {} +) >binaries
while read -r file; do
	ldd "$site/$file" | grep -vF "=> $site/" | awk '$2 == "=>" { print $1 }' >>from-system
	case ${file##*/} in
	gr* | libgr[-.]*) ;;
	*) grep -qxF "    $file" "$licences/BUNDLED" || fail "$file has no licence" ;;
	esac
done <binaries
expect_equal "the system's libraries" 'libc libgcc_s libm libstdc++ libz' "$(cut -d. -f1 from-system | sort -u | xargs)"
expect_match '^mesa 25\.' "$licences/BUNDLED"
while read -r origin; do
	[ -s "$licences/$origin/copyright" ] || fail "the licence of $origin is missing"
done < <(awk 'NF == 2 && $2 ~ /^[0-9]/ { print $1 }' "$licences/BUNDLED")
expect_match 'GNU LESSER' "$licences/common/LGPL-2.1"

# The user's own Vulkan and OpenGL ES programs get the wheel's drivers, and its libEGL.
examples=$top_builddir/examples
"$examples/noise" 1 784 image.bin
"$examples/noise" 2 25452 weights.bin
capture_and_replay() { # GPU, program...
	grrec-capture --gpu "$1" --in image=image.bin --out y=y.bin -o x.gro -- "${@:2}" image.bin y.bin
	grlink -o x.gr x.gro
	grrun x.gr -i image=image.bin --expect y.bin
}
capture_and_replay mali-g52 "$examples/perceptron" weights.bin
capture_and_replay v3d-4.2 "$examples/perceptron" weights.bin
capture_and_replay mali-g52 "$examples/classify"
grrec-capture --gpu mali-g52 --run-only -- env LD_DEBUG=libs "$examples/classify" image.bin y.bin 2>loaded
expect_match 'init: .*/my venv/.*/libEGL\.so\.1' loaded

# A command starts as if no Python had come before it.
state=(sh -c 'grep SigIgn /proc/$$/status; printenv LC_CTYPE || true')
expect_equal "what a program inherits" \
	"$(env -u LC_ALL LANG=C "$top_builddir/grrec-capture" --gpu mali-g52 --run-only -- "${state[@]}" 2>&1)" \
	"$(env -u LC_ALL LANG=C grrec-capture --gpu mali-g52 --run-only -- "${state[@]}" 2>&1)"
expect_failure 2 '^grrun: ' grrun --no-such-option

# pkg-config's flags would be split at the space.
ln -s "$prefix" prefix
read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs libgr-model)
$CC -D_GNU_SOURCE -o replay "$top_srcdir"/examples/{replay,times}.c "${flags[@]}" \
	-Wl,-rpath,"$prefix/lib"
./replay x.gr -i image=image.bin -O y=replayed.bin
cmp y.bin replayed.bin
