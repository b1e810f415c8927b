#!/bin/bash
# Each long step of an import or a capture shows its progress on a terminal.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_command script
need_shared

expect_progress() { # shell command, activities
	local what
	on_terminal "$1"
	for what in "${@:2}"; do
		expect_match "$what: [0-9]" sent
	done
}

expect_progress "grrec-capture --from kbase '$shared/traces/mali-g71/mnist' -o x.gro" \
	'reading line' 'reading the dump, page' 'translating access' 'decoding job' 'adding job'
values 1 16 0 1 >in.bin
expect_progress "grrec-capture --gpu $gpu --in x=in.bin --out y=out.bin --save-raw raw -o x.gro -- client copy in.bin out.bin" \
	'run 2 of the program, job' 'tracing copy' 'saving page'
expect_progress 'grrec-capture --from raw raw -o x.gro' \
	'reading the trace' 'comparing runs, job' 'searching for a port, job' 'adding job' 'checking the replay, job'
