#!/bin/bash
# Each rule on the committed trace of the classifier: what it changes, and what happens without it.
# shellcheck source=tests/patch/common.bash
. "${top_srcdir:?}/tests/patch/common.bash"

make_classifier
grdump --xml g52.gro >g52.xml
values 1 4140 -1 1 >weights.bin
values 2 784 -1 1 >image.bin
run() { # container, output
	grrun "$1" -i weights=weights.bin -i image=image.bin -O probabilities="$2"
}
run g52.gr g52.bin

# Every direction, and back again. Only G71's expansions may move a result.
expect_failure 1 'architecture v7 against v6.*grpatch --to mali-g71' grrun --gpu mali-g71 --self-test g52.gr
for first in g31 g71; do
	grpatch --to "mali-$first" -o "$first.gr" g52.gr
	for second in g31 g52 g71; do
		grpatch --to "mali-$second" -o twice.gr "$first.gr"
		grverify -q --gpu "mali-$second" twice.gr
		grrun --self-test twice.gr >/dev/null
		run twice.gr twice.bin
		expect_within 4 g52.bin twice.bin
	done
	run "$first.gr" "$first.bin"
done
cmp g52.bin g31.bin
grdump g71.gr >overview
expect_match 'container for mali-g71 .*relocatable' overview

for file in g52.gro g52.gr; do
	grpatch --to mali-g52 -o same "$file"
	cmp same "$file" || fail "patching $file to its own GPU changed it"
done
expect_equal "changes for the same GPU" "" "$(grpatch --to mali-g52 --dry-run g52.gr)"

grpatch --to mali-g71 -o g71.gro g52.gro
for options in -O0 -O2 --fuse-jobs --strip; do
	grlink "$options" -o patched-first.gr g71.gro
	grlink "$options" -o linked.gr g52.gro
	grpatch --to mali-g71 -o linked-first.gr linked.gr
	for order in patched-first linked-first; do
		run "$order.gr" "$order.bin"
		cmp "$order.bin" g71.bin || fail "$order with $options gives another result"
	done
done

# Merging moves the second copy, so it works only if the new pointers have relocations.
grdump --xml g71.gro | sed -E 's/(port|port name)="([a-z]+)"/\1="\2-2"/; s/"classify"/"again"/' >other.xml
grlink -o merged.gr g71.gro other.xml
grrun merged.gr -i weights=weights.bin -i image=image.bin -i weights-2=weights.bin \
	-i image-2=image.bin -O probabilities-2=merged.bin
cmp merged.bin g71.bin || fail "a moved copy gives another result"

grpatch --to mali-g71 --dry-run g52.gr >changes
expect_match 'lpae, 0x0 -> aarch64-4k, 0x42000006 \[page-table\]' changes
expect_refusal 'page-table-illegal' --to mali-g71 --disable page-table g52.gr

expect_match 'cores: 0x3 -> 0xff \[affinity\]' changes
grrec-capture --from raw "$top_srcdir/examples/traces/train" -o train.gro
grlink --vector 1 -o train.gr train.gro
grpatch --to mali-g71 -o wide.gr train.gr
grpatch --to mali-g71 --disable affinity -o narrow.gr train.gr
expect_equal "cores at work" 8 "$(busy_cores --self-test wide.gr)"
expect_equal "cores at work without the rule" 2 "$(busy_cores --self-test narrow.gr)"
expect_refusal 'AFFINITY.*value-illegal' --to mali-g31 --disable affinity g52.gr

expect_match 'SHADER_PWRON_LO: 0x3 -> 0xff \[power\]' changes
expect_refusal 'POWER_FAULT' --to mali-g71 --disable power g52.gr
expect_refusal 'SHADER_READY_LO' --to mali-g31 --disable power g52.gr

expect_match 'shader \(replaces \+FEXP.f32 \+FRCP.f32\)' changes
expect_refusal 'FEXP.f32 .*is not an instruction of this GPU' --to mali-g71 --disable shader g52.gr
expect_refusal 'test vector 0: port ' --to mali-g71 --tolerance 0 train.gr

# No source says what a G71 does with these bits, so its model ignores them. Look at the bytes.
expect_match 'REGISTER_ALLOCATION at 0xa004051: 0x2 -> 0x0 \[descriptor\]' changes
uploads_to_state() { # options
	grpatch --to mali-g71 -o - "$@" g52.gro | grdump --xml - | tr -d '\n' |
		{ grep -o 'address="0xa004051">[0-9a-f]*' || true; } | cut -d'>' -f2 | xargs
}
expect_equal "the byte before and after the job" "00 20" "$(uploads_to_state)"
expect_equal "uploads without the rule" "" "$(uploads_to_state --disable descriptor)"

# Makes edited.gr, with more actions before the first line that matches.
edit() { # pattern, XML, options of grlink
	awk -v pattern="$1" -v more="$2" '$0 ~ pattern && !done { print more; done = 1 } 1' g52.xml >edited.xml
	grlink -O0 "${@:3}" -o edited.gr edited.xml
}
patched_xml() { # options
	grpatch -o - "$@" edited.gr | grdump --xml - >patched.xml
}

edit '<set-page-table' '<read register="GPU_ID" value="0x72120000"/>
	<read register="L2_FEATURES" value="0x7110206"/><read register="SHADER_PRESENT_LO" value="3"/>
	<write register="JM_CONFIG" value="0xf0000"/><write register="SHADER_CONFIG" value="0"/>' --vector 1
patched_xml --to mali-g71
expect_match '"GPU_ID" value="0x60a00002"' patched.xml
expect_refusal 'GPU_ID' --to mali-g71 --disable identity edited.gr
expect_match '"JM_CONFIG" value="0x4"' patched.xml
patched_xml --to mali-g31
expect_match '"SHADER_CONFIG" value="0x20000"' patched.xml
expect_match 'wait-interrupt line="job" timeout-us="4000000"' patched.xml
patched_xml --to mali-g31 --disable settings,timeout
expect_match '"JM_CONFIG" value="0xf0000"' patched.xml
expect_match 'wait-interrupt line="job" timeout-us="2000000"' patched.xml

# A rule that finds another value than it expects stops.
refuse_edit() { # pattern of the refusal, pattern of the place, XML
	edit "$2" "$3"
	expect_refusal "$1" --to mali-g71 edited.gr
}
upload() { # address, bytes
	echo "<upload><bytes address=\"$1\">$2</bytes></upload>"
}
refuse_edit 'L2_FEATURES is 0x1, .* should have 0x7110206 \[identity\]' '<set-page-table' \
	'<read register="L2_FEATURES" value="1"/>'
refuse_edit 'SHADER_PWROFF_LO is 0x2, .* should have 0x3 \[power\]' '<set-page-table' \
	'<write register="SHADER_PWROFF_LO" value="2"/>'
refuse_edit 'JM_CONFIG is 0x10000, .* should have 0xf0000 \[settings\]' '<set-page-table' \
	'<write register="JM_CONFIG" value="0x10000"/>'
job='chain 0: job at 0xa012140'
refuse_edit "$job: REGISTER_ALLOCATION is 1 " '<begin-job' "$(upload 0xa004011 10)"
refuse_edit "$job: it has a secondary shader" '<begin-job' "$(upload 0xa004038 80)"
refuse_edit "$job: it has textures" '<begin-job' "$(upload 0xa00400a 01)$(upload 0xa0121a0 0020010a)"
refuse_edit "$job: its workgroups have 512 threads, and the limit on mali-g71 is 384" '<begin-job' \
	"$(upload 0xa012160 ff01000029254962)"
refuse_edit "$job: clause at 0xa005000: unknown tag 0x02" '<begin-job' "$(upload 0xa005000 02)"
refuse_edit "$job: these bytes are not a job header" '<begin-job' "$(upload 0xa012150 00)"
refuse_edit "$job: its shader state at 0xa004000 lies in a port" '<port name="probabilities"' \
	'<port name="odd" role="input" binding="address" type="float32" shape="4" address="0xa004000"/>'

grep -v '</*begin-job\|<end-job\|<relocation buffer' g52.xml >bare.xml
expect_refusal 'starts a job that has no brackets' --to mali-g71 bare.xml

edit '<reset' '<map address="0x200000000" size="0x1000" access="rw"/>'
expect_refusal 'mapping at 0x200000000: the limit on mali-g31 is 33 bits' --to mali-g31 edited.gr

# A pointer inside a shader would be left behind when the shader moves.
sed '0,/<relocation place="0xa004000"/s//<relocation place="0xa011890"/' g52.xml >pointer.xml
grpatch --to mali-g71 -o out.gro pointer.xml 2>stderr
expect_match 'fixed-address, since there is a pointer in the shader at 0xa011880' stderr
grdump out.gro >overview
expect_match 'fixed-address' overview
