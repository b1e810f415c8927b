#!/usr/bin/env bash
# Of a damaged file, grdump shows the good part and names where it stops.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command readelf
grlink -O0 --strip -o whole.gr "$fixtures/v1/echo.gro"
grdump --json whole.gr | jq -c '.actions[]' >actions
start_of() { # section
	echo $((16#$(readelf -SW whole.gr | sed -n "s/.* \\$1 *PROGBITS *[0-9a-f]* \\([0-9a-f]*\\).*/\\1/p")))
}
cut_at() { # size, pattern
	head -c "$1" whole.gr >cut.gr
	expect_failure 1 "^grdump: cut.gr: byte $1: .*$2.* \[truncated\]$" grdump --json cut.gr
}

cut_at $(($(start_of .gr.entries) - 1)) 'stops before the first entry'
expect_equal "ports" 'in out' "$(jq -r '[.ports[].name] | join(" ")' stdout)"
cut_at $(($(start_of .gr.data) - 1)) "stops before action 12, in 'infer'"
expect_equal "actions" "$(jq .action actions | sed -n 1,12p)" "$(jq '.actions[].action' stdout)"
cut_at $(($(start_of .gr.data) + 20)) "all 13 actions could be read, but the uploads' bytes stop at action 9"
cut_at $(($(wc -c <whole.gr) - 1)) 'all 13 actions could be read'
expect_equal "all actions" "$(cat actions)" "$(jq -c '.actions[]' stdout)"
expect_match '"damage": "cut.gr: byte' stdout
expect_failure 1 truncated grdump --html cut.gr
expect_match 'class="damage">cut.gr: byte' stdout

expect_failure 1 'nowhere/listing: cannot write' grdump -o nowhere/listing cut.gr

# XML of the good part would link as if it were the whole.
expect_failure 1 truncated grdump --xml -o part.xml cut.gr
expect_absent part.xml

cp whole.gr changed.gr
set_bytes changed.gr $(($(start_of .gr.data) - 2)) '\x3f'
expect_failure 1 "checksum is .*stops before action 12, in 'infer' \[checksum\]$" grdump -a changed.gr
expect_match ' run-job ' stdout

# Whichever byte is lost or changed, every form ends with status 1 and one message.
forms=('--all -d' --html --timeline)
for ((place = 0; place < $(start_of .gr.data) + 80; place += 7)); do
	read -ra form <<<"${forms[place % 3]}"
	head -c $place whole.gr >cut.gr
	cp whole.gr changed.gr
	set_bytes changed.gr $place '\x9b'
	for file in cut.gr changed.gr; do
		expect_failure 1 "^grdump: $file: " grdump "${form[@]}" $file
		expect_equal "$file at $place: lines" 1 "$(wc -l <stderr)"
	done
done
