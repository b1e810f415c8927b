#!/usr/bin/env bash
# libgr's two-file form builds with nothing beside it, has every export, and replays.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

"$top_srcdir/scripts/amalgamate" "$top_builddir" two >/dev/null
expect_equal files 'gr.c gr.h' "$(cd two && echo *)"
"$top_srcdir/scripts/amalgamate" "$top_builddir" two >/dev/null
mkdir mine
echo 'int gr(void);' >mine/gr.h
expect_failure 1 'mine/gr.h: will not replace' "$top_srcdir/scripts/amalgamate" "$top_builddir" mine
expect_equal "the user's files" 'int gr(void);' "$(cat mine/*)"
$CC -std=c11 -Wall -Wextra -Wconversion -Werror -ffreestanding -fno-stack-protector -nostdinc \
	-isystem "$($CC -print-file-name=include)" -c two/gr.c
expect_equal "what it needs from outside" '' "$(nm -u gr.o | grep -v _GLOBAL_OFFSET_TABLE_)"
nm -g gr.o >symbols
while read -r name; do
	expect_match " T $name\$" symbols
done < <(sed -n 's/^\t\(gr_.*\);/\1/p' "$top_srcdir/lib/gr/libgr.map")

cat >main.c <<'END'
#include <gr-model.h>
#include <stdio.h>
int main(void)
{
	static char container[65536], out[9];
	const struct gr_supervision supervision = { sizeof(supervision), .retries = 1 };
	size_t size = fread(container, 1, sizeof(container), stdin);
	struct gr_model *model = gr_model_open("mali-g52");
	struct gr *gr;

	if (gr_model_open("mali-g1") || !gr_model_inject(model, "hung") || gr_model_inject(model, "hang") ||
	    gr_init(&gr, gr_mali, gr_model_platform(model), NULL) || gr_load(gr, container, size) ||
	    gr_supervise(gr, &supervision) || gr_bind_input(gr, 0, "12345678", 8) ||
	    gr_bind_output(gr, 1, out, 8) || gr_replay(gr, 0) || gr_replay(gr, 1))
		return 1;
	gr_cleanup(gr);
	gr_model_close(model);
	return puts(out) < 0;
}
END
read -ra sanitizers <<<"$SANITIZER_FLAGS"
$CC "${sanitizers[@]}" -Itwo -I"$top_srcdir/include" -o main main.c gr.o \
	-L"$top_builddir/ports/model/.libs" -lgr-model
expect_equal output 12345678 "$(LD_LIBRARY_PATH=$top_builddir/ports/model/.libs ./main <"$fixtures/v1/echo.gr")"
