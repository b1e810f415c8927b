#!/usr/bin/env bash
# Every rule has an entry in the manual, and a file that trips it and no other.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

trips() { # rule, grverify's arguments
	expect_findings "error $1" --strict "${@:2}"
	[ "$1" = unreadable ] || expect_match "^grverify: .*\\[$1\\]$" stderr
	echo "$1" >>tripped
}

trips_with_edit() { # rule, sed script
	sed "$2" "$echo" >bad.xml
	trips "$1" bad.xml
}

trips_with_action() { # rule, XML
	trips_with_edit "$1" "/<copy-in port=\"in\"/a $2"
}

trips_with_policy() { # rule, YAML, file
	echo "$2" >policy.yaml
	trips "$1" --policy policy.yaml "$3"
}

trips_with_bytes() { # rule, XML file, address, hexadecimal digits
	with_bytes "${@:2}" >bad.xml
	trips "$1" bad.xml
}

craft same.gr overlap.gr bad-stream.gr vectors.gr
make_compute_job
make_key release
expect_findings '' --strict same.gr "$echo" job.xml

trips unreadable missing.gr
trips too-large vectors.gr
trips not-container "$fixtures/v1/mnist.yaml"
head -c -1 same.gr >cut.gr
trips truncated cut.gr
trips_with_edit version 's/<recording version="1"/<recording version="99"/'
cp same.gr changed.gr
set_bytes changed.gr 200 '\377'
trips checksum changed.gr
trips signature --key release.pub same.gr
trips malformed bad-stream.gr
trips_with_edit gpu-unknown 's/mali-g52/mali-g99/'
trips gpu-mismatch --gpu mali-g31 same.gr
trips_with_action map-range '<map address="0x40010" size="0x1000" access="rw"/>'
trips map-overlap overlap.gr
trips_with_action map-write-execute '<map address="0x40000" size="0x1000" access="rwx"/>'
trips memory-cap --max-gpu-mem 28K same.gr
trips_with_action register-illegal '<write register="AS0_TRANSTAB_LO" value="0x1000"/>'
trips_with_action value-illegal '<write register="JS1_CONFIG_NEXT" value="1"/>'
trips_with_edit page-table-illegal 's/config="0x0"/config="0x2"/'
trips_with_edit order '/<set-page-table/d'
trips_with_action data-unmapped '<fill address="0x10fff" size="0x2"/>'
trips_with_edit port-unmapped 's/shape="2" address="0x20000"/shape="2" address="0x20ffc"/'
trips_with_edit job-unmapped 's/head="0x10000"/head="0x40000"/'
trips_with_edit wait-unbounded 's/timeout-us="100000"/timeout-us="0"/'
trips time-cap --max-time 499 same.gr

trips_with_policy fixed-address 'relocatable_only: true' job.xml
trips_with_policy file-kind 'containers_only: true' "$fixtures/v1/echo.gro"
trips_with_policy file-size 'max_file_size: 1K' same.gr
trips_with_policy job-count 'max_jobs: 1' classify.gro
trips_with_policy bytes-moved 'max_bytes_moved: 63' same.gr
trips_with_policy register-denied 'deny_registers: [SHADER_PWRON_LO]' same.gr

trips_with_bytes chain-endless "$echo" 0x10018 "$(little_endian 0x10000)"
trips_with_bytes job-invalid "$echo" 0x10010 00
trips_with_bytes pointer-unmapped "$echo" 0x10020 "$(little_endian 0x50000)"
trips_with_bytes shader-invalid job.xml "$shader" ffffffffffffffffffffffffffffffff
sed 's/access="rx"/access="r"/' job.xml >bad.xml
trips shader-not-executable bad.xml
grdump --xml classify.gro | sed '/<begin-job/,/<\/begin-job/d; /<end-job/d' >bad.xml
trips unchecked bad.xml

trips_with_edit job-too-long 's/addressing="[a-z-]*"//; s/<recording /&addressing="relocatable" /; s/<run-job /&took-us="300000" /'

grverify --list-rules | cut -d ' ' -f 1 | sort >listed
sort -u tripped | diff listed - || fail "the rules that were tripped are not those listed"
sed -n '/^\.Sh RULES/,/^\.Sh [^R]/s/^\.It Cm //p' "$top_srcdir/man/grverify.1" | sort | diff listed - ||
	fail "the rules in the manual are not those listed"
sed -n '/define GR_RULE_STATUSES/,/^$/s/.*X(GR_E_[A-Z_]*, [0-9]*, "\([a-z-]*\)".*/\1/p' \
	"$top_srcdir/include/gr.h" | sort >device
grverify --list-rules | awk '$2 == "device" { print $1 }' | sort | diff device - ||
	fail "the rules of libgr are not those listed"
