#!/usr/bin/env bash
# The passes that move bytes, and merging, on a file small enough to follow.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

good=$fixtures/v1/echo.xml
printf 12345678 >in.bin

delay_after() { # sed script
	sed "$1" "$good" | grlink -o - - | grdump --json -s - | jq .delay_ns
}

expect_equal 'an idle interval' 0 "$(delay_after '/<copy-in port="in"/i <delay ns="5000"/>')"
expect_equal 'one that ends in a wait' 0 "$(delay_after '/<wait /i <delay ns="5000"/>')"
expect_equal 'one with the cores powering up' 5000 \
	"$(delay_after '/<wait /i <delay ns="5000"/><write register="JM_CONFIG" value="4"/>')"

# Three pages of noise, the last like the first, uploaded by each run into read-only memory.
noise() {
	awk -v seed="$1" 'BEGIN { srand(seed); for (i = 0; i < 4096; i++) printf "%02x", int(rand() * 256) }'
}
sed "/<port name=\"in\"/i <map address=\"0x40000\" size=\"0x3000\" access=\"r\"/><port name=\"noise\" role=\"output\" shape=\"12288\" address=\"0x50000\"/><map address=\"0x50000\" size=\"0x3000\" access=\"rw\"/>
/<entry name=\"infer\"/a <upload><bytes address=\"0x40000\">$(noise 1)$(noise 2)$(noise 1)</bytes></upload>
/<copy-out/a <copy address=\"0x50000\" source=\"0x40000\" size=\"0x3000\"/><copy-out port=\"noise\"/>" "$good" >noise.xml
grlink -O0 -o faithful.gr noise.xml
grlink --smallest --stats -o small.gr noise.xml >stats.json
expect_equal hoisted 12288 "$(saved_by hoist-uploads repeatedly_uploaded_bytes)"
expect_equal shared 4096 "$(saved_by share-pages uploaded_bytes)"
grrun faithful.gr -i in=in.bin -O noise=expected.bin
grrun small.gr -i in=in.bin --repeat 2 -O noise=- | cmp - expected.bin
cmp <(head -c 4096 expected.bin) <(tail -c 4096 expected.bin)

# What is read before its upload is still zero in the first run, and only then.
sed '/<copy-out/i <copy address="0x20000" source="0x30100" size="4"/><upload><bytes address="0x30100">61626364</bytes></upload>' "$good" |
	grlink -o early.gr -
grrun early.gr -i in=in.bin -O out=- | cmp - <(printf '\0\0\0\0%s' 5678)
expect_equal 'the second run' abcd5678 "$(grrun early.gr -i in=in.bin --repeat 2 -O out=-)"

# A range that is mapped again is zeroed again.
sed '/<copy-out/i <unmap address="0x20000" size="0x1000"/><map address="0x20000" size="0x1000" access="rw"/>' "$good" |
	grlink -o - - | grrun - -i in=in.bin -O out=- | cmp - <(head -c 8 /dev/zero)

copy_in "$good" one.xml
copy_in "$good" two.xml
grlink -o both.gr one.xml two.xml
expect_equal 'merged names' 'init one.infer two.infer one.in one.out table two.in two.out' \
	"$(grdump --json both.gr | jq -r '[.entries[].name, .ports[].name] | join(" ")')"
grrun both.gr -i one.in=in.bin -i two.in=<(printf abcdefgh) -O one.out=one.bin -O two.out=two.bin
expect_equal 'merged outputs' 12345678abcdefgh "$(cat one.bin two.bin)"

# A later input keeps its delays, but not the origins of another source.
sed 's/source="echo.xml"/source="other"/; /<upload packing/i <origin line="77"/><delay ns="5000"/>' "$good" >two.xml
expect_equal 'merged delays and origins' '5000 [25]' "$(grlink -O0 -o - one.xml two.xml | grdump --json - |
	jq -r '"\(.delay_ns) \([.actions[].origin // empty] | unique)"')"

# Each of these works alone, and would give zeros if it were merged.
submit='<write register="JS1_HEAD_NEXT_LO" value="0x10000"/><write register="JS1_HEAD_NEXT_HI" value="0"/>'
submit+='<write register="JS1_AFFINITY_NEXT_LO" value="3"/><write register="JS1_CONFIG_NEXT" value="0x83300"/>'
submit+='<write register="JS1_COMMAND_NEXT" value="1"/><wait register="JOB_IRQ_RAWSTAT" value="2" timeout-us="9000"/>'
unmovable() { # pattern, XML in place of the input's copy and the job
	sed "/<copy-in port=\"in\"/,/<\/run-job/c $2" "$good" >two.xml
	expect_equal "$1, alone" 12345678 "$(grlink -o - two.xml | grrun - -i in=in.bin -O out=-)"
	expect_failure 1 "two.xml: action [0-9]+: .*$1, so it cannot be moved" grlink -o out.gr one.xml two.xml
}
unmovable 'outside any bracket' "<copy-in port=\"in\"/>$submit"
unmovable 'also moves memory' "<begin-job/><copy-in port=\"in\"/>$submit<end-job/>"
sed 's/<relocation place="0x10020"/<relocation place="0x1002c"/' "$good" >two.xml
expect_failure 1 'two.xml: action [0-9]+: it uploads only part of a pointer' grlink -o out.gr one.xml two.xml

mkdir other
sed 's/"infer"/"again"/' "$good" >other/one.xml
grlink -o same.gr one.xml other/one.xml 2>warnings
expect_match "other/one.xml: warning: port 'one.in' is shared .*rename one file" warnings
expect_equal 'shared ports' 12345678 "$(grrun same.gr --entry again -i one.in=in.bin -O one.out=-)"
sed 's/01020304/04030201/' "$good" >two.xml
expect_failure 1 "two.xml: port 'table': .*values differ" grlink -o out.gr one.xml two.xml
sed 's/"relocatable"/"fixed-address"/' "$good" >two.xml
expect_failure 1 'two.xml: .*fixed-address' grlink -o out.gr one.xml two.xml
expect_absent out.gr

# In a large file, shaders are compressed and weights that shrink only as far are not.
nibbles=$(awk 'BEGIN { srand(1); for (i = 0; i < 393216; i++) printf "%02x", int(rand() * 16) }')
size_with() { # access
	cat <<-END | grlink --disable drop-bytes -o - - | wc -c
		<recording kind="object" gpu="mali-g52"><entry name="init">
		  <map address="0x100000" size="0x60000" access="$1"/>
		  <upload><bytes address="0x100000">$nibbles</bytes></upload>
		</entry></recording>
	END
}
[ "$(size_with rx)" -lt 262144 ] || fail "shaders are not compressed"
[ "$(size_with r)" -gt 393216 ] || fail "weights are compressed"
