#!/usr/bin/env bash
# Debian's files can't take the version or the exports from the build, so they are compared with it.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

version=$(grrun --version | awk 'NR == 1 { print $NF }')
expect_equal "the version in debian/changelog" "($version)" \
	"$(awk 'NR == 1 { print $2 }' "$top_srcdir/debian/changelog")"
expect_equal "the symbol versions in debian/libgr0.symbols" \
	"$(grep -ohE '^GR_[A-Z0-9_.]+' "$top_srcdir"/lib/gr/*.map "$top_srcdir"/ports/*/*.map | sort)" \
	"$(grep -oE 'GR_[A-Z0-9_.]+' "$top_srcdir/debian/libgr0.symbols" | sort)"
