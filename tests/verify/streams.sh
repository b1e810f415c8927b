#!/usr/bin/env bash
# Command streams written by hand: they loop, load and store, and grverify follows them.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

readonly code=0x1000000 data=0x1001000 inner=0x1000800
readonly equal=2 not_equal=3 always=6

# Each prints an instruction, as Mesa's genxml/v10.xml lays it out.
instruction() { # opcode, target, source, data, the low bits
	little_endian $(($1 << 56 | $2 << 48 | $3 << 40 | $4 << 32 | $5))
}
move() { instruction 1 "$1" 0 0 "$2"; }
move32() { instruction 2 "$1" 0 0 "$2"; }
add() { instruction 16 "$1" "$2" 0 $(($3 & 0xffffffff)); }
load() { instruction 20 "$1" "$2" 0 $((1 << 16 | $3)); }
store() { instruction 21 "$1" "$2" 0 $((1 << 16 | $3)); }
branch() { instruction 22 0 "$1" 0 $(($2 << 28 | $3 & 0xffff)); }
call() { instruction 32 0 "$1" "$2" 0; }
settle() { instruction 3 0 0 0 $((0xff << 16)); }

recording() { # a stream, and another at $inner
	cat <<-END
		<recording version="4" kind="container" gpu="mali-g610" addressing="fixed-address">
		<map address="$code" size="0x1000" access="rw"/>
		<map address="$data" size="0x1000" access="rw"/>
		<port name="in" role="input" binding="address" type="uint32" shape="1" address="$data"/>
		<port name="out" role="output" binding="address" type="uint32" shape="1" address="0x1001040"/>
		<entry name="init"><reset/><set-page-table format="aarch64-4k" config="0x420001c6"/>
		<upload><bytes address="$code">$1</bytes><bytes address="$inner">${2:-00}</bytes></upload></entry>
		<entry name="infer"><copy-in port="in"/>
		<run-job head="$code" descriptors="0" size="$((${#1} / 2))" core_mask="0x50005" timeout-us="1000"/>
		<copy-out port="out"/></entry></recording>
	END
}

expect_refused() { # pattern, the arguments of `recording`
	recording "${@:2}" >bad.xml
	expect_failure 1 "$1" grverify bad.xml
}

# This adds 3 to the input, five times, in a stream that it calls.
loop=$(add 2 2 3; add 3 3 -1; branch 3 $not_equal -3)
recording "$(move 0 $data; load 2 0 0; settle; move32 3 5; move 4 $inner; move32 6 24; call 4 6
	store 2 0 0x40; settle)" "$loop" >sum.xml
expect_findings '' sum.xml
grlink -o sum.gr sum.xml
printf '\144\0\0\0' >in.bin
grrun sum.gr -i in=in.bin -O out=out.bin --repeat 2
expect_equal "the sum" 115 "$(od -An -tu4 out.bin | xargs)"
grdump -d sum.gr >listing
expect_match '0x0*1000810 .* BRANCH' listing

expect_refused 'never ends: it loops' "$(move32 0 0; branch 0 $always -1)"
wait_for_count() { move 0 "$1"; move32 2 7; instruction 39 0 0 2 $((1 << 28)); }
expect_refused 'never ends: it waits for a count' "$(wait_for_count $inner)"
# The caller's input may be that count.
recording "$(wait_for_count $data)" >waits.xml
expect_findings 'warning chain-endless' waits.xml
recording "$(move 0 $inner; move32 2 1; store 2 0 0)" | sed '0,/"rw"/s//"r"/' >read-only.xml
expect_failure 1 'stored value at 0x1000800 is not mapped for writing' grverify read-only.xml
expect_refused 'reads r2, which the stream has not set' "$(move 0 $data; store 2 0 0)"
expect_refused 'stored value at 0x2000000' "$(move 0 0x2000000; move32 2 1; store 2 0 0)"
expect_refused 'branches out of its stream' "$(move32 0 0; branch 0 $always 9)"
# A chip would go on while these loads and stores are in flight.
expect_refused 'reads r2 before a wait for slot 0' "$(move 0 $inner; load 2 0 0; add 3 2 1)"
expect_refused 'writes r2 before a wait for slot 0' "$(move 0 0x1001080; move32 2 1; store 2 0 0; move32 2 2)"
expect_refused 'reads r2 before a wait for slot 3' \
	"$(instruction 23 0 0 0 $((3 << 4)); move 0 $inner; load 2 0 0; instruction 3 0 0 0 $((0xf7 << 16)); add 3 2 1)"
recording "$(move 0 $data; load 2 0 0; store 2 0 0x40; settle)" | grlink -O0 -o hasty.gr -
expect_failure 1 'job-fault' grrun hasty.gr -i in=in.bin -O out=out.bin
expect_refused 'only the conditions LE and GT' "$(move 0 $inner; move32 2 7; instruction 39 0 0 2 $((8 << 28)))"
expect_refused 'graphics job' "$(instruction 7 0 0 0 0)"
expect_refused '0x3f is not an opcode' "$(instruction 63 0 0 0 0)"
expect_refused 'nested more than 8 deep' "$(move 4 $inner; move32 6 8; call 4 6)" "$(call 4 6)"
# The stream's store turns its last instruction, a NOP, into a graphics job.
recording "$(move 0 $code; move32 2 $((7 << 24)); store 2 0 36; settle; instruction 0 0 0 0 0)" >changed.xml
expect_findings 'warning job-invalid' changed.xml
expect_match 'RUN_FRAGMENT' report.json

# The firmware can reach all memory, so no register is a recording's to touch.
sed 's|<copy-in|<write register="MCU_CONTROL" value="1"/>&|' sum.xml >register.xml
expect_failure 1 'MCU_CONTROL' grverify register.xml

# A loop that ends for the verifier's zeros may go on for the caller's input. It is then cut off.
recording "$(move 0 $data; load 2 0 0; settle; branch 2 $not_equal -1; store 2 0 0x40; settle)" |
	grlink -o spin.gr -
expect_failure 1 'timeout' grrun spin.gr -i in=in.bin -O out=out.bin

# On the verifier's zeros, none of these reads the 42. The optimiser must keep it all the same.
expect_42() { # the input, as printf writes it; a stream that leaves its result in r2
	recording "$2$(settle; store 2 0 0x40; settle)" 2a000000 | grlink -O2 -o steered.gr -
	printf '%b' "$1" >in.bin
	grrun steered.gr -i in=in.bin -O out=out.bin
	expect_equal "the word that the input leads to" 42 "$(od -An -tu4 out.bin | xargs)"
}
take_input=$(move 0 $data; move 4 $inner; load 2 0 0; settle)
expect_42 '\01\0\0\0' "$take_input$(add 3 2 0; branch 3 $equal 1; load 2 4 0)"
expect_42 '\0\010\0\0' "$take_input$(add 4 2 $code; load 2 4 0)"
# The input becomes the low half of the fifth instruction after it, which is then a load's address.
expect_42 '\0\010\0\0' "$take_input$(add 2 2 $code; move 4 $code; store 2 4 64; settle; move 4 0; load 2 4 0)"
