#!/bin/bash
# A program that links only the installed libraries replays two containers on one render node.
# shellcheck source=tests/ports/drm.bash
. "${top_srcdir:?}/tests/ports/drm.bash"
need_command pkg-config

install_into "$PWD/root" install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA
folder=$(dirname "$(find "$PWD/root" -name libgr-drm.pc)")
cat >main.c <<'END'
#include <gr-drm.h>
#include <stdio.h>
int main(void)
{
	static char bytes[65536], in[2][64], out[2][64];
	size_t size = fread(bytes, 1, sizeof(bytes), fopen("x.gr", "rb"));
	struct gr_drm *drm;
	struct gr *gr[2];

	if (!fread(in, sizeof(in), 1, stdin) || gr_drm_open(&drm, NULL))
		return 1;
	for (int i = 0; i < 2; i++)
		if (gr_drm_init(&gr[i], drm, NULL) || gr_load(gr[i], bytes, size) ||
		    gr_bind_input(gr[i], gr_find_port(gr[i], "x"), in[i], sizeof(in[i])) ||
		    gr_bind_output(gr[i], gr_find_port(gr[i], "y"), out[i], sizeof(out[i])) ||
		    gr_replay(gr[i], 0))
			return 1;
	for (int i = 0; i < 2; i++) {
		if (gr_replay(gr[i], 1))
			return 1;
		gr_cleanup(gr[i]);
	}
	gr_drm_close(drm);
	return !fwrite(out, sizeof(out), 1, stdout);
}
END
read -ra flags < <(PKG_CONFIG_PATH=$folder PKG_CONFIG_SYSROOT_DIR=$PWD/root pkg-config --cflags --libs libgr-drm)
read -ra sanitizers <<<"$SANITIZER_FLAGS"
$CC "${sanitizers[@]}" -o main main.c "${flags[@]}"

values 1 16 0 1 >in.bin
values 2 16 -4 4 >new.bin
capture --in x=in.bin --out y=out.bin -- client copy in.bin out.bin
replay -i x=new.bin -O y=- >expected.bin
replay -i x=in.bin -O y=- >>expected.bin
cat new.bin in.bin | run_only env LD_LIBRARY_PATH="$folder/.." ./main >actual.bin
expect_same "the installed library" expected.bin actual.bin
