#!/usr/bin/env bash
# The check of the layers finds each kind of breach.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

check_file() { # file, its line
	mkdir -p "$(dirname "$1")"
	echo "$2" >"$1"
	GR_SOURCE=$PWD "$top_srcdir/scripts/check-layers" "$1"
}

mkdir -p src/tool
check_file lib/model/a.c '#include "gpu/gpu.h"'
check_file src/tool/a.c '#include "cli/tool.h"'
expect_failure 1 'lib/gpu/a.c:1: lib/gpu may not include model/' check_file lib/gpu/a.c '#include "model/model.h"'
expect_failure 1 'may not include src/' check_file ports/drm/a.c '#include "src/tool/a.h"'
expect_failure 1 'a tool may not include' check_file src/tool/a.c '#include "src/other/a.h"'
expect_failure 1 'no layer for lib/new' check_file lib/new/a.c '#include "base/text.h"'
expect_failure 1 'neither print nor exit' check_file lib/link/a.c '	exit(1);'
expect_failure 1 'link nothing from src' check_file ports/drm/Makemodule.am 'LIBS = src/tool/libtool.a'
expect_failure 1 'src/tool/ has 50[0-9][0-9] lines' check_file src/tool/b.c "$(seq 5001)"
