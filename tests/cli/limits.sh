#!/usr/bin/env bash
# Input just past each limit is refused by each tool that reads it, in a second and in 256 MB.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

good=$fixtures/v1/echo.gr
head -c 8 /dev/zero >in.bin

# CPU time, which a busy machine does not stretch. ASan needs more of both, so it runs unconfined.
confined() (
	[ -n "$SANITIZER_FLAGS" ] || ulimit -v 262144 -t 1
	exec "$@"
)

refuses() { # pattern, command
	expect_failure 1 "$1" confined "${@:2}"
	expect_absent out
}

read_as_recording() { # pattern, file
	refuses "$1" grverify "$2"
	# The others share its reader.
	[ -z "$SANITIZER_FLAGS" ] || return 0
	refuses "$1" grdump "$2"
	refuses "$1" grlink -o out "$2"
	refuses "$1" grpatch --to mali-g31 -o out "$2"
}

read_as_its_kind() { # pattern, file
	case $2 in
	*.gr)
		read_as_recording "$@"
		refuses "$1" grrun "$2"
		;;
	*.xml) read_as_recording "$@" ;;
	*.yaml)
		refuses "$1" grverify --policy "$2" "$good"
		refuses "$1" grlink -m "$2" -o out "$echo"
		refuses "$1" grrec-capture -m "$2" --from raw . -o out
		;;
	*.npy | *.bin | *.pgm) refuses "$1" grrun "$good" -i "in=$2" ;;
	*.labels) refuses "$1" grrun "$good" -i in=in.bin --labels "$2" ;;
	*.checkpoint) refuses "$1" grrun "$good" -i in=in.bin --restore "$2" ;;
	*.pem)
		refuses "$1" grverify --key "$2" "$good"
		refuses "$1" grrun --key "$2" "$good" -i in=in.bin
		refuses "$1" grlink --sign "$2" -o out "$echo"
		;;
	*) refuses "$1" grrec-capture --from "${2#*.}" "$2" -o out ;;
	esac
}

cat >cases <<-'END'
	size.gr limit of 4.0 GiB
	ports.gr limit of 16384 ports
	entries.gr limit of 16384 entries
	mappings.gr limit of 1048576 mappings
	actions.gr limit of 8388608 actions
	extents.gr limit of 4194304 extents
	inflated.gr limit of 8589934592 bytes when inflated
	ratio.gr more than 1032 times its size
	buffers.gr limit of 1048576 buffers
	relocations.gr limit of 8388608 relocations
	vectors.gr limit of 65536 test vectors
	size.xml limit of 2.0 GiB
	nesting.xml deeper than the limit of 32
	elements.xml limit of 8388608 elements
	attributes.xml limit of 1000 attributes
	utf-16.xml limit of 1000 attributes
	ports.xml limit of 16384 ports
	entries.xml limit of 16384 entries
	mappings.xml limit of 1048576 mappings
	buffers.xml limit of 1048576 buffers
	extents.xml limit of 4194304 extents
	vectors.xml limit of 65536 test vectors
	text.xml [Tt]ext node
	laughs.xml a DOCTYPE is not accepted
	size.yaml limit of 4.0 MiB
	nesting.yaml deeper than the limit of 32
	values.yaml limit of 200000 values
	anchors.yaml limit of 1000 anchors
	directives.yaml limit of 1000 directives
	laughs.yaml aliases are not accepted
	log-size.kbase gr_io_history: .*limit of 1.0 GiB
	dump-size.kbase gr_mem_contents: .*limit of 4.0 GiB
	tables-size.kbase gr_pgt: .*limit of 64.0 MiB
	sync-size.kbase gr_sync_as: .*limit of 64.0 MiB
	lines.kbase limit of 4194304 lines
	regions.kbase limit of 1048576 regions
	ranges.kbase over the limit on ports
	pointers.kbase limit of 1048576 pointers
	log-size.v3d-ftrace ftrace.txt: .*limit of 1.0 GiB
	lines.v3d-ftrace limit of 4194304 lines
	dump-size.v3d-ftrace mem_a.elf: .*limit of 4.0 GiB
	size.raw limit of 16.0 GiB
	values.raw limit of 17179869184 bytes of tensors
	pages.raw limit of 1048576 pages
	jobs.raw limit of 16777216 jobs
	ratio.raw limit of 512 numbers for each byte
	runs.raw limit of 24 runs
	size.npy it holds 3221225472 bytes
	header.npy header is longer than the limit of 64.0 KiB
	size.bin it holds 4294967296 bytes
	size.pgm from 1 to 134217728 pixels
	size.labels limit of 64.0 MiB
	size.checkpoint limit of 16.0 GiB
	size.pem limit of 64.0 KiB
END
mapfile -t names < <(cut -d ' ' -f 1 cases)
craft "${names[@]}" false-size.gr crossings.gr within-limits.gr zeros.gr
while read -r name pattern; do
	read_as_its_kind "$pattern" "$name"
done <cases
refuses 'limit of 4.0 GiB' grrec-capture --in x=size.bin -o out -- true
refuses 'limit of 4194304 .*\[too-large\]' grverify crossings.gr
refuses 'limit of 4194304 .*\[too-large\]' grlink -o out crossings.gr
refuses 'limit of 4194304 .*\[too-large\]' grrun crossings.gr

# Copies that double one page, until it fills a terabyte; or that only move what no upload gave.
doubling() { # first action, doublings, repeats of the last
	local i base=$((1 << 40))
	echo "<recording gpu='mali-g52'><entry name='run'><map address='$base' size='$base' access='rw'/>$1"
	for ((i = 0; i < $2 + $3; i++)); do
		printf '<copy address="%d" source="%d" size="%d"/>\n' \
			$((base + (size = 4096 << (i < $2 ? i : $2 - 1)))) $base $((size))
	done
	echo '</entry></recording>'
}
upload="<upload><bytes address='$((1 << 40))'>01</bytes></upload>"
doubling "$upload" 28 0 >spread.xml
doubling "$upload" 12 20000 >move.xml
for tool in 'grverify --max-gpu-mem 2048G' 'grlink -o out' 'grpatch --to mali-g31 -o out' 'grdump --jobs' 'grdump --html' "grdump --diff $good"; do
	read -ra words <<<"$tool"
	refuses 'spread.xml: action 1[0-9]: .*limit of 33554432 steps.*\[too-large\]' "${words[@]}" spread.xml
	refuses 'move.xml: .*limit of 33554432 steps.*\[too-large\]' "${words[@]}" move.xml
done
confined grdump --actions spread.xml >actions
expect_equal "copies listed" 28 "$(grep -c ' copy ' actions)"
doubling '' 28 0 | confined grdump --jobs - >listing
expect_match "Job chains" listing

# Memory is not taken on a file's word, nor for one that the cap refuses.
read_as_recording '\[malformed\]' false-size.gr
refuses '\[memory-cap\]' grverify --max-gpu-mem 64M within-limits.gr
refuses '\[memory-cap\]' grrun --max-gpu-mem 64M within-limits.gr
# Zeros, at deflate's highest ratio, are within the limits.
grverify zeros.gr
grrun zeros.gr

# Streams with no end.
read_as_recording '\[not-container\]' /dev/zero
refuses '\[not-container\]' grrun /dev/zero
refuses 'limit of' grrun "$good" -i in=/dev/zero
refuses 'limit of' grverify --policy /dev/zero "$good"
refuses 'limit of' grverify --key /dev/zero "$good"
if [ -z "$SANITIZER_FLAGS" ]; then
	refuses 'no memory' grverify <(cat "$good" /dev/zero) "$good"
	expect_match 'echo.gr: ok' stdout
fi

# Opening the pipe would block, so a tool that ends has loaded nothing from outside.
mkfifo outside
for prolog in '<!DOCTYPE recording SYSTEM "outside">' '<!DOCTYPE recording [<!ENTITY x SYSTEM "outside">]>' \
	'<!DOCTYPE recording [<!ENTITY % x SYSTEM "outside">%x;]>'; do
	echo "$prolog<recording gpu=\"mali-g52\">&x;</recording>" >entity.xml
	refuses 'a DOCTYPE is not accepted' timeout 60 grverify entity.xml
done
sed '/<copy-out/a <i:include xmlns:i="http://www.w3.org/2001/XInclude" href="outside"/>' "$echo" >include.xml
refuses 'is not an action' timeout 60 grverify include.xml
sed 's|<recording |&xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:noNamespaceSchemaLocation="outside" |' \
	"$echo" >schema.xml
timeout 60 grverify schema.xml

# The page of limits names each one.
grep -oE '\bLIMIT_[A-Z_]+' "$top_srcdir/lib/base/limits.h" | sort -u | while read -r limit; do
	grep -q "\`${limit#LIMIT_}\`" "$top_srcdir/docs/reference/limits.md" || fail "docs/reference/limits.md lacks $limit"
done
