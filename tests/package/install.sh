#!/usr/bin/env bash
# The installed tools and library work from their prefix.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command pkg-config
install_into "$PWD/root" install
bin=$(dirname "$(find root -path "*/bin/grlink")")
pc=$(find "$PWD/root" -name libgr.pc)
"$bin/grlink" -o echo.gr "$fixtures/v1/echo.xml"
[ -n "$(find root -name grlink.1)" ] || fail "the manual was not installed"
[ -n "$(find root -name porting.md)" ] || fail "the guides were not installed"

cat >main.c <<'END'
#include <gr.h>
#include <stdio.h>
int main(void)
{
	static char bytes[65536];
	size_t size = fread(bytes, 1, sizeof(bytes), stdin);

	return puts(gr_status_name(gr_verify(gr_mali, bytes, size, NULL, NULL, NULL))) < 0;
}
END
read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/root pkg-config --cflags --libs "$pc")
read -ra sanitizers <<<"$SANITIZER_FLAGS"
$CC "${sanitizers[@]}" -o main main.c "${flags[@]}"
LD_LIBRARY_PATH=$(dirname "$pc")/..
export LD_LIBRARY_PATH
expect_equal whole ok "$(./main <echo.gr)"
expect_equal cut truncated "$(head -c 500 echo.gr | ./main)"

# `man` finds each function that a library exports.
while read -r name; do
	page=$(find root -path "*/man/*/$name.[37]")
	[ -n "$page" ] || fail "$name has no page"
	expect_match "^\.Nm $name\b" "${page%/*/*}/$(sed -n 's/^\.so //p' "$page")"
done < <(grep -ohE '\bgr_[a-z0-9_]+' "$top_srcdir"/lib/gr/*.map "$top_srcdir"/ports/*/*.map)

install_into "$PWD/root" uninstall
expect_equal "after uninstalling" '' "$(find root ! -type d)"
