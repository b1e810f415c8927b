#!/usr/bin/env bash
# Fed a real trace's writes, the model answers its reads as the chip did.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_shared
for name in mnist alexnet mobilenet; do
	"$top_builddir/tests/model/mali-silicon" "$traces/$name"
done

# The check can fail: a value that no chip gave is reported.
copy_in "$traces/mnist" wrong
sed -i '300,$s/^\(.*,R,0x00000160\),00000001/\1,00000003/' wrong/gr_io_history
expect_failure 1 'L2_READY_LO: the chip gave 0x3, the model 0x1' \
	"$top_builddir/tests/model/mali-silicon" wrong
