#!/usr/bin/env bash
# The two-file form also suits firmware that Clang builds, and 32-bit CPUs.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

need_command clang
"$top_srcdir/scripts/amalgamate" "$top_builddir" two >/dev/null
strict=(-std=c11 -pedantic -Wall -Wextra -Wconversion -Werror -ffreestanding -fno-stack-protector)
clang "${strict[@]}" -c -o clang.o two/gr.c
expect_equal "what Clang's code needs" '' "$(nm -u clang.o)"
clang "${strict[@]}" --target=thumbv7m-none-eabi -fsyntax-only two/gr.c
