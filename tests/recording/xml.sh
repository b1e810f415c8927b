#!/usr/bin/env bash
# XML as people write it, and names that must stay text.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

good=$fixtures/v1/echo.xml
need_command xmllint
expected=$(grlink -o - "$good" | cksum)

same() { # what; the XML is on standard input
	expect_equal "$1" "$expected" "$(grlink -o - - | cksum)"
}

same CRLF < <(sed 's/$/\r/' "$good")
same BOM < <(printf '\xef\xbb\xbf' && cat "$good")
same 'blank lines' < <(echo && sed G "$good")
same UTF-16 < <(sed 's/UTF-8/UTF-16/' "$good" | iconv -t UTF-16)
same 'letter case' < <(sed 's/0xffffffff/0XFFFFFFFF/; s/"rw"/"RW"/; s/JOB_IRQ/job_irq/; s/mali-g52/Mali-G52/; s/lpae/LPAE/' "$good")
same decimal < <(sed 's/size="0x1000"/size=" 4096 "/' "$good")

refused() { # pattern, sed script
	sed "$2" "$good" >bad.xml
	expect_failure 1 "^grlink: bad.xml:$1" grlink -o out.gr bad.xml
	expect_absent out.gr
}

refused '18: <rest> is not an action' 's/<reset/<rest/'
refused "18: not in the schema: .*'hard'" 's/<reset/<reset hard="1"/'
refused "21: value '0x1ffffffff' is not a number of at most 32 bits" '21s/0x3/0x1ffffffff/'
refused "21: <write> needs the attribute 'value'" '21s/value/valeu/'
refused "15: .*'0g' is not one" 's/01020304/010g/'
refused "17: there is no port 'tabel'" 's/port="table"/port="tabel"/'
refused "11: access 'w' is not known" '11s/"rw"/"w"/'
refused '[0-9]+: not well-formed XML: it ends before' '/<\/recording>/d'
refused "8: not in the schema: .*'lop'" '8s|/>|><lop count="1"/></port>|'
# libxml2 keeps only 16 bits of an element's line.
printf '%70000s' '' | tr ' ' '\n' >blank
refused '70018: <rest> is not an action' $'17r blank\ns/<reset.*/<rest\\/>\\n\\n/'
refused "70018: not in the schema: .*'hard'" $'17r blank\ns/<reset.*/<reset hard="1"\\/>\\n\\n/'
# A map's delay passes to the next action, and must not wrap there.
refused '14: .*\[wait-unbounded\]' '13s|<map.*|<delay ns="0xffffffffffffffff"/>&<delay ns="2"/>|'
echo secret >outside
refused '2: a DOCTYPE is not accepted' "1a <!DOCTYPE recording [<!ENTITY x SYSTEM \"file://$PWD/outside\">]>"
refused '6: .*without .=. or control' '6s/.*/<port name="a\&#155;b" shape="1" address="0"\/>/'

name='é "<&>" \ */ ??/ %s'
sed 's|"out"|"é \&quot;\&lt;\&amp;\&gt;\&quot; \\ */ ??/ %s"|' "$good" >odd.xml
grlink -o odd.gr odd.xml
expect_equal JSON "$name" "$(grdump --json odd.gr | jq -r '.ports[1].name')"
expect_equal XML "$name" "$(grdump --xml odd.gr | xmllint --xpath 'string(//port[2]/@name)' -)"
grdump --xml odd.gr | grlink -O0 -o - - | cmp - odd.gr

grlink --emit object --symbol odd -o odd.o odd.xml
cat >main.c <<'END'
#include <stdio.h>
#include "odd.h"
int main(int argc, char **argv)
{
	if (argc > 1)
		return fwrite(odd_container, sizeof(odd_container), 1, stdout) != 1;
	return printf("%s %d %d", NAME, ODD_PORT_IN_SIZE, ODD_ENTRY_INFER_INDEX) < 0;
}
END
$CC -std=c11 -Wall -Werror -Wl,--fatal-warnings -DNAME="$(grep -o 'ODD_PORT__[A-Z_]*NAME' odd.h)" -o main main.c odd.o
expect_equal C "$name 8 1" "$(./main)"
./main container | cmp - odd.gr
grlink --emit object --machine aarch64 -o arm.o "$good"
readelf -h arm.o >listing
expect_match AArch64 listing

# 20 MB, as a tree, would take 400 MB. Every port is named, and spelled alike in the header.
/usr/bin/python3 - >large.xml <<'END'
print('<recording gpu="mali-g52"><map address="0x10000" size="0x800000" access="rw"/>')
print('<entry name="init"><upload>')
for i in range(400000):
    print(f'<bytes address="{0x10000 + 16 * i}">01020304</bytes>')
print('</upload></entry><entry name="run">')
names = [f"{i:014b}".translate(str.maketrans("01", "-.")) for i in range(16384)]
print(*(f'<copy-out port="{name}"/>' for name in names), "</entry>")
print(*(f'<port name="{name}" role="output" shape="4" address="0x10000"/>' for name in names))
print("</recording>")
END
(
	[ -n "$SANITIZER_FLAGS" ] || ulimit -v $((160 << 10))
	grlink -O0 --emit object -o large.o large.xml
)
expect_equal 'distinct macros' 16384 "$(grep -o 'LARGE_PORT.*_INDEX' large.h | sort -u | wc -l)"
