#!/usr/bin/env bash
# Each of the verifier's rules, tripped alone by one change to a good file.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

good=$fixtures/v1/echo.xml
grverify "$good"

trips() { # rule, pattern, sed script
	expect_rule "$good" "$@"
	for level in 0 2; do
		expect_failure 1 "\\[$1\\]$" grlink -O$level -o bad.gr bad.xml
		expect_absent bad.gr
	done
}

trips register-illegal ':11: action 0 .*AS0_TRANSTAB_LO belongs to the nano driver' \
	"$(first init '<write register="AS0_TRANSTAB_LO" value="0x1000"/>')"
trips register-illegal 'GPU_COMMAND belongs' "$(first infer '<write register="GPU_COMMAND" value="1"/>')"
trips register-illegal 'AS3_STATUS belongs' "$(first infer '<read register="AS3_STATUS" value="0" mask="0"/>')"
trips register-illegal 'may not write GPU_ID' "$(first infer '<write register="GPU_ID" value="1"/>')"
trips register-illegal 'may not write PRFCNT_BASE_LO' "$(first infer '<write register="PRFCNT_BASE_LO" value="0"/>')"
trips register-illegal 'part of JS1_HEAD_NEXT_LO' "$(first infer '<write register="JS1_HEAD_NEXT_LO" value="0" mask="1"/>')"
trips register-illegal "no register 'NOPE'" "$(first infer '<write register="NOPE" value="0"/>')"
trips value-illegal '0x83301 .* JS1_CONFIG_NEXT' 's/flags="0x83300"/flags="0x83301"/'
trips value-illegal '0x7 .* JS1_AFFINITY_NEXT_LO' 's/cores="0x3"/cores="0x7"/'
trips value-illegal 'JS0_COMMAND_NEXT' "$(first infer '<write register="JS0_COMMAND_NEXT" value="3"/>')"
trips value-illegal 'JS1_CONFIG_NEXT' "$(first infer '<read register="LATEST_FLUSH" value="0" mask="0" use="save"/><write register="JS1_CONFIG_NEXT" value="0" from="saved"/>')"
trips page-table-illegal 'configuration 0x2' 's/config="0x0"/config="0x2"/'
trips order 'page tables are set' '/<set-page-table/d'
trips order 'only once' '/<set-page-table/p'
trips order 'all its registers are written' "$(first infer '<write register="JS1_COMMAND_NEXT" value="1"/>')"
trips order "entry 'infer': an entry must end" '/<copy-out/a <reset/>'
trips order 'no read in this entry' "$(first infer '<write register="JS1_FLUSH_ID_NEXT" value="0" from="saved"/>')"
submit='<write register="JS1_HEAD_NEXT_HI" value="0"/><write register="JS1_COMMAND_NEXT" value="1"/>'
trips order 'while a job is running' "$(first infer "<write register=\"JS1_HEAD_NEXT_LO\" value=\"0x10000\"/>$submit")"
trips job-unmapped '0x50000' "$(first infer "<write register=\"JS1_HEAD_NEXT_LO\" value=\"0x50000\"/>$submit")"
trips job-unmapped '0x40000' 's/head="0x10000"/head="0x40000"/'
trips data-unmapped '0x11000 is not' "$(first infer '<fill address="0x10fff" size="0x2"/>')"
trips data-unmapped '0x11000 is not' "$(first infer '<fill address="0x10000" size="0xffffffffffffffff"/>')"
trips data-unmapped '0x31000 is not' 's/<bytes address="0x30000">/<bytes address="0x30ffe">/'
trips data-unmapped '0x0 is not' "$(first infer '<copy address="0x10000" source="0" size="1"/>')"
trips port-unmapped "port 'out'" 's/shape="2" address="0x20000"/shape="2000" address="0x20000"/'
trips map-write-execute 'mapping at 0x30000' '/<map address="0x30000"/s/"r"/"rwx"/'
trips map-write-execute 'mapping at 0x20000' "$(first init '<map address="0x20000" size="0x1000" access="rx"/>')"
trips map-range '0x40010' "$(first init '<map address="0x40010" size="0x1000" access="rw"/>')"
trips map-range '0xfffffffff000' "$(first init '<map address="0xfffffffff000" size="0x2000" access="rw"/>')"
trips wait-unbounded 'may wait' 's/timeout-us="500000"/timeout-us="999999999999"/'
trips wait-unbounded 'may wait' 's/timeout-us="100000"/timeout-us="0"/'
trips wait-unbounded 'may wait' "$(first infer '<delay ns="99999999999999"/>')"
trips gpu-unknown mali-g99 's/mali-g52/mali-g99/'
trips version 'up to 4' 's/<recording version="1"/<recording version="5"/'
trips malformed "'in' is used twice" 's/port name="table"/port name="in"/; /port="table"/d'

# The cap counts the page tables: three pages of data need four of tables.
grlink -O0 -o good.gr "$good"
grverify --max-gpu-mem 32K good.gr
expect_failure 1 '\[memory-cap\]$' grverify --max-gpu-mem 28K good.gr
expect_failure 1 '\[memory-cap\]$' grrun --max-gpu-mem 28K good.gr
sed '/<port name="in"/i <map address="0x100000000" size="0x100000000000" access="rw"/>' "$good" >huge.xml
grlink -o huge.gr huge.xml
expect_failure 1 '\[memory-cap\]$' grverify huge.gr
expect_failure 1 '\[memory-cap\]$' grrun huge.gr
grverify --max-time 500 good.gr
expect_failure 1 '\[time-cap\]$' grverify --max-time 499 good.gr
mismatch='product id 0x7212 against 0x60a0, architecture v7 against v6, cores 0x3 against 0xff.*grpatch --to mali-g71.*\[gpu-mismatch\]$'
expect_failure 1 "$mismatch" grverify --gpu mali-g71 good.gr
expect_failure 1 "$mismatch" grrun --gpu mali-g71 good.gr

# Every file is visited, and the worst status returned.
expect_failure 1 'missing.gr: cannot open' grverify --json huge.gr missing.gr good.gr
expect_equal report 'memory-cap unreadable ok' "$(jq -r '[.files[] | .rule // "ok"] | join(" ")' stdout)"
