#!/usr/bin/env bash
# A trace's binary files, missing, cut or garbled.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_shared

fresh() {
	rm -rf trace
	copy_in "$traces/mnist" trace
}

refused() { # pattern
	expect_failure 1 "^grrec-capture: trace/.*$1" grrec-capture --from kbase trace -o out.gro
	expect_absent out.gro
	fresh
}

fresh
for file in gr_io_history gr_mem_contents gr_pgt gr_sync_as; do
	rm trace/$file
	refused "$file: cannot open"
done
for file in gr_mem_contents gr_pgt gr_sync_as; do
	size=$(wc -c <trace/$file)
	for length in 0 3 40 $((size / 2)) $((size - 9)) $((size - 1)); do
		truncate -s $length trace/$file
		refused "$file: byte $length: .*truncated"
	done
	head -c "$size" /dev/zero | tr '\0' '\252' >trace/$file
	refused "$file: byte [0-9]+: .*garbled"
	cat "$traces/mnist/gr_sync_as" >>trace/$file
	refused "$file: byte [0-9]+: "
done

# Cut between two regions, the file is well formed, but lacks the last pages of descriptors.
region=$((29 + 16 + 4096))
size=$(wc -c <trace/gr_mem_contents)
truncate -s $((size - 5 * region)) trace/gr_mem_contents
refused 'gr_mem_contents: job 4, .*job at 0xffffb8f58280'

# The eighth page from the end holds the first job. Here it holds other bytes.
page=$((size - 7 * region - 4096))
for filler in /dev/zero "$traces/mnist/gr_io_history" "$traces/mnist/gr_pgt"; do
	dd if="$filler" of=trace/gr_mem_contents bs=1 seek=$page count=4096 conv=notrunc status=none
	refused 'gr_mem_contents: job 0, .*job at 0xffffb8f5b040'
done

copy_in "$traces/alexnet/gr_pgt" trace/
refused 'gr_io_history:[0-9]+: .*must come from one run'
copy_in "$traces/alexnet/gr_sync_as" trace/
refused 'gr_sync_as: byte 4: range 0, .* is in no region'

# A weight range whose addresses later held descriptors: they are restored before their jobs.
import_mnist
set_bytes trace/gr_sync_as 4 '\x40\xb0\xf5\xb8\xff\xff\0\0\x60\xb0\xf5\xb8\xff\xff\0\0'
grrec-capture --from kbase trace -o - | grlink -o - - | grrun - --input-dir in -O sync10=out.bin
"$shared/oracle" check in out.bin

# An instruction that nobody knows imports, but faults its job by name.
grdump --xml mnist.gro | sed '/<bytes address="0xffffac000000">/{n;s/^\(.\{8\}\).\{16\}/\1ffffffffffffffff/}' >bad.xml
grlink -o bad.gr bad.xml
expect_failure 1 'job at 0xffffb8f5b040 failed with INSTR_INVALID_ENC.*0xffffac000000.*\[job-fault\]' \
	grrun bad.gr --input-dir in
expect_failure 1 'job 0: .*0xffffac000000' grdump -d bad.gr
