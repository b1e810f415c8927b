#!/usr/bin/env bash
# The lint rules against the model: a file that they refuse does fail, and one that replays passes.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

replay() { # XML file
	local inputs=()
	! grep -q 'port name="in"' "$1" || inputs=(-i in=in.bin)
	grlink -O0 -o case.gr "$1"
	grrun case.gr "${inputs[@]}" 2>replay.log
}

refused() { # rule, pattern; the XML is on standard input
	sed 's/timeout-us="[0-9]*0000"/timeout-us="2000"/' >case.xml
	expect_findings "error $1" case.xml
	expect_match "^grverify: case.xml:[0-9]+: action [0-9]+ \\(run-job in 'infer'\\): .*$2" stderr
	! replay case.xml || fail "$1: it was refused, but it replays"
	expect_findings "error $1" case.gr
}

warned() { # rule, pattern; the XML is on standard input
	cat >case.xml
	replay case.xml || fail "$1: $(cat replay.log)"
	expect_findings "warning $1" case.gr
	expect_match "^grverify: warning: case.gr: .*$2" stderr
	expect_findings "error $1" --strict case.gr
}

write_value_job() { # next job, target, value
	echo "$(little_endian 0)$(little_endian 0)$(little_endian 0x5)$(little_endian "$1")$(little_endian "$2")$(little_endian 7)$(little_endian "$3")"
}

printf '\0\0\2\0\0\0\0\0' >in.bin # as a pointer, the output's address
with_bytes "$echo" 0x10018 "$(little_endian 0x10000)" | refused chain-endless 'never ends'
with_bytes "$echo" 0x10018 "$(little_endian 0x10100)" 0x10100 "$(write_value_job 0x10200 0x20008 0)" \
	0x10200 "$(write_value_job 0x10100 0x20010 0)" | refused chain-endless 'never ends'
with_bytes "$echo" 0x10018 "$(little_endian 0x50000)" | refused pointer-unmapped 'header at 0x50000'
with_bytes "$echo" 0x10018 "$(little_endian 0x10100)" | refused job-invalid '0x10100: .*not a job header'
with_bytes "$echo" 0x10020 "$(little_endian 0x50000)" | refused pointer-unmapped 'value at 0x50000'

# Bytes that look wrong, but are put right in time: by a job of the chain, or of an earlier one,
with_bytes "$echo" 0x10000 "$(write_value_job 0x10100 0x10118 0)" 0x10100 "$(write_value_job 0x10100 0x20000 0)" |
	warned chain-endless 'unless a job'
with_bytes "$echo" 0x10000 "$(write_value_job 0 0x10120 0x20000)" 0x10100 "$(write_value_job 0 0x50000 0)" |
	sed '/<copy-out/i <run-job head="0x10100" slot="1" cores="0x3" flags="0x83300" timeout-us="2000"/>' >mended.xml
warned pointer-unmapped 'value at 0x50000' <mended.xml
# unless they are spoilt again,
sed "/head=\"0x10100\"/i <upload><bytes address=\"0x10120\">$(little_endian 0x50000)</bytes></upload>" mended.xml |
	refused pointer-unmapped 'value at 0x50000'
# or by the caller.
sed 's/address="0x10030"/address="0x10020"/; s/0000020000000000/0000050000000000/' "$echo" |
	warned pointer-unmapped 'unless a job, a port'

make_compute_job
state=$((job + 120)) samplers=$((job + 104)) uniforms=$((job + 112))
with_bytes job.xml $state "$(little_endian 0x50000)" | refused pointer-unmapped 'shader state at 0x50000'
with_bytes job.xml $uniforms "$(little_endian 0x50000)" | refused pointer-unmapped 'push uniforms at 0x50000'
with_bytes job.xml "$shader" ffffffffffffffffffffffffffffffff | refused shader-invalid "clause at $shader"
sed 's/access="rx"/access="r"/' job.xml | refused shader-not-executable "shader at $shader"
# This shader samples nothing.
with_bytes job.xml $samplers "$(little_endian 0x50000)" | warned pointer-unmapped 'sampler table at 0x50000'
# A clause after a branch may never run.
last=$(grdump -d job.xml | sed -n 's/^clause_\([0-9]*\):.*/\1/p' | tail -n 1)
with_bytes job.xml $((shader + 16 * last)) ffffffffffffffffffffffffffffffff >case.xml
expect_findings 'warning shader-invalid' case.xml

# A shader is decoded again if its bytes change between two jobs.
sed "/<run-job/{p; s|^|<upload><bytes address=\"$shader\">ffffffffffffffffffffffffffffffff</bytes></upload><fill address=\"$job\" size=\"16\"/>|}" job.xml |
	refused shader-invalid "clause at $shader"

# V3D has no descriptors and no execute bit, but the same decoder's calls.
v3d=$top_srcdir/tests/support/lookup.xml
head -c 512 /dev/zero >in.bin
expect_findings '' "$v3d"
with_bytes "$v3d" 0x20008 ffffffffffffffff | refused shader-invalid 'instruction at 0x20008'
# After the thread's end, nothing is code.
with_bytes "$v3d" 0x200c8 ffffffffffffffff >case.xml
expect_findings '' case.xml

# Copies that would make gigabytes of pages are too much to follow.
{
	echo '<recording gpu="mali-g52"><map address="0" size="0x80000000" access="rw"/><entry name="init">'
	echo '<upload><bytes address="0">01</bytes></upload>'
	for ((size = 4096; size < 1 << 31; size *= 2)); do echo "<copy address=\"$size\" source=\"0\" size=\"$size\"/>"; done
	echo '</entry></recording>'
} >doubling.xml
expect_findings 'error too-large' doubling.xml

# What the tools make of real programs and real traces draws no finding at all.
grrec-capture --from raw "$top_srcdir/examples/traces/train" -o train.gro
grrec-capture --from raw "$top_srcdir/examples/traces/classify-v3d" -o v3d.gro
[ ! -d "$traces" ] || grrec-capture --from kbase "$traces/mnist" -o mnist.gro
for object in *.gro; do
	grlink -O0 -o plain.gr "$object"
	grlink --strip -o small.gr "$object"
	expect_findings '' "$object" plain.gr small.gr
done
