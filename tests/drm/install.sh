#!/bin/bash
# A program that links only the installed libraries replays on a render node.
# shellcheck source-path=SCRIPTDIR source=port.bash
. "${top_srcdir:?}/tests/drm/port.bash"
need_command pkg-config

install_into "$PWD/root" install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA
folder=$(dirname "$(find "$PWD/root" -name libgr-drm.pc)")
cat >main.c <<'END'
#include <gr-drm.h>
#include <stdio.h>
int main(void)
{
	static char bytes[65536], in[64], out[64];
	size_t size = fread(bytes, 1, sizeof(bytes), fopen("x.gr", "rb"));
	struct gr_drm *drm;
	struct gr *gr;

	if (!fread(in, sizeof(in), 1, stdin) || gr_drm_open(&drm, NULL) || gr_drm_init(&gr, drm, NULL) ||
	    gr_load(gr, bytes, size) || gr_bind_input(gr, gr_find_port(gr, "x"), in, sizeof(in)) ||
	    gr_bind_output(gr, gr_find_port(gr, "y"), out, sizeof(out)) || gr_replay(gr, 0) ||
	    gr_replay(gr, 1))
		return 1;
	gr_cleanup(gr);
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
replay -i x=new.bin -O y=expected.bin
run_only env LD_LIBRARY_PATH="$folder/.." ./main <new.bin >actual.bin
expect_same "the installed library" expected.bin actual.bin
