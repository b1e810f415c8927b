#!/usr/bin/env bash
# The real trace imports, links, verifies and replays, and the model reads as the chip did.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

need_shared
expect_failure 1 'py-videocore6/mem_csd_0001.elf: cannot open.*line 25 of ftrace.txt' \
	grrec-capture --from v3d-ftrace "$real_trace" -o real.gro
expect_absent real.gro

complete_real_trace real
grrec-capture --from v3d-ftrace real -m real.yaml -o real.gro
for level in 0 2; do
	grlink -O$level -o O$level.gr real.gro
	grverify O$level.gr
	gives once.bin O$level.gr --repeat 2 --stats >O$level.json
	gives once.bin O$level.gr --strict-caches
done
# The dump's 110 ms are kept, and then skipped.
[ "$(jq .delay_ns O0.json)" -gt 220000000 ] || fail "-O0 lost the trace's time"
expect_equal 'delays at -O2' 0 "$(jq .delay_ns O2.json)"
grrun O2.gr --entry init --stats >init.json
expect_at_most 'accesses in two inferences' 40 $(($(jq .register_accesses O2.json) - $(jq .register_accesses init.json)))
grdump --xml O2.gr >O2.xml
expect_match '<run-job code="0x20000" uniforms="0x1222e0" cfg0="0x100000" cfg1="0x10000" cfg2="0x10000" cfg3="0xf010" cfg4="0x7"' O2.xml

# With no manifest, the job's buffer is the output.
grrec-capture --from v3d-ftrace real -o - | grlink -o plain.gr -
grrun plain.gr -O buffer00=all.bin
cmp -n 512 -i $((0x125000 - 0x20000)):0 all.bin once.bin

"$top_builddir/tests/model/v3d-silicon" real
# The check can fail: a value that no chip gave is reported.
sed -i 's/val=0x00000004/val=0x00000000/' real/ftrace.txt
expect_failure 1 'CTL_L2TCACTL: the chip gave 0x0, the model 0x4' "$top_builddir/tests/model/v3d-silicon" real
