#!/usr/bin/env bash
# A job's bound has every buffer that its addresses lead to and no other, and the tools go by it.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

# The model does not replay a file that maps this much, so every footprint stays a bound.
too_large='<map address="0x100000000" size="0x100000000" access="r"/>'

expect_set() { # set, expected, sed script for the lookup job
	sed "/<reset/a $too_large
$3" "$good" >case.xml
	expect_equal "$1 after '$3'" "$2" "$(grdump --json -f case.xml |
		jq -r ".footprints[0].$1 | [.kind // empty, (.ranges[] | \"\\(.address)+\\(.size)\")] | join(\" \")")"
}

in_init() { # XML
	echo "/<reset/a $1"
}

before_job() { # XML
	echo "/<copy-in/a $1"
}

spare() { # address
	in_init "<map address=\"$1\" size=\"0x1000\" access=\"rw\"/>"
}

pointer() { # place, hexadecimal digits
	echo "<upload><bytes address=\"$1\">$2</bytes></upload>"
}

plain='bound 0xa0000+4096' wider='bound 0xa0000+4096 0xc0000+4096'
expect_set control '0x20000+200 0x40000+12' ''
expect_set reads 'bound 0x60000+4096 0x80000+4096 0xa0000+4096' ''
expect_set writes "$plain" "$(spare 0xc0000)"
# An address in a buffer leads on, however it got there.
expect_set writes "$wider" "$(spare 0xc0000)
$(before_job "$(pointer 0x80100 10000c00)")"
expect_set writes "$wider" "$(spare 0xc0000)
$(before_job "$(pointer 0x80100 0010)$(pointer 0x80102 0c00)")"
expect_set writes "$wider" "$(spare 0xc0000)
$(before_job "$(pointer 0x20801 10000c00)<copy address=\"0x80100\" source=\"0x20801\" size=\"4\"/>")"
expect_set writes "$wider 0xe0000+4096" "$(spare 0xc0000)
$(spare 0xe0000)
$(before_job "$(pointer 0x80100 00000c00)$(pointer 0xc0000 00000e00)")"
# The uniforms end where the shader stops taking them.
expect_set writes "$plain" "$(spare 0xc0000)
$(before_job "$(pointer 0x4000c 00000c00)")"
# Another entry may leave other uniforms, if this one does not upload its own.
expect_set writes "$wider" "$(spare 0xc0000)
s|<entry name=\"infer\">|<entry name=\"other\">$(pointer 0x40008 00000c00)</entry><entry name=\"prepare\">|
/<copy-in/i </entry><entry name=\"infer\">"

# On Mali, a job's own descriptors are not among what its shader may write.
grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o classify.gro
grdump --xml classify.gro | sed "/<reset/a $too_large" | grdump --json -f - >footprints.json
expect_equal 'bounded jobs' 4 "$(jq '[.footprints[] | select(.writes.kind == "bound" and (.writes.ranges | length) > 0)] | length' footprints.json)"
jq -r '.footprints[] | .status.ranges[].address as $status | .writes.ranges[] | "\($status) \(.address) \(.size)"' footprints.json |
	while read -r status start size; do
		((status < start || status >= start + size)) || fail "a shader may write the descriptor at $status"
	done

grverify --footprints classify.gro "$good" >verdicts
expect_match 'classify.gro: 4 of 4 jobs cannot fault' verdicts
expect_match 'lookup.xml: 0 of 1 jobs cannot fault' verdicts
expect_match 'lookup.xml: job 0 has only a bound' verdicts
expect_equal 'in JSON' '[0,[0]]' "$(grverify --footprints --json "$good" | jq -c '.files[0] | [.jobs_that_cannot_fault, .bounded_jobs]')"

# The job overwrites the output without reading it, which only its exact writes show.
sed "$(before_job '<upload><bytes address="0xa0000">'"$(printf 'ab%.0s' {1..4096})"'</bytes></upload>')" "$good" >restored.xml
expect_set writes "$plain" ''
grlink --stats -o restored.gr restored.xml >stats.json
expect_saving hoist-uploads repeatedly_uploaded_bytes
gives once.bin restored.gr --repeat 2
