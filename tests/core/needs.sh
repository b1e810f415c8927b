#!/usr/bin/env bash
# An entry runs only while the results that it reads are there.
# shellcheck source=tests/core/core.bash
. "${top_srcdir:?}/tests/core/core.bash"

cat >net.xml <<'END'
<recording gpu="mali-g52" addressing="relocatable">
  <buffer address="0x10000" size="0x1000" access="rw"/>
  <port name="x" role="input" shape="4" address="0x10000"/>
  <port name="y" role="output" shape="4" address="0x10020"/>
  <entry name="init"><map address="0x10000" size="0x1000" access="rw"/></entry>
  <entry name="front"><copy-in port="x"/></entry>
  <entry name="middle">
    <needs entry="front"/>
    <copy address="0x10010" source="0x10000" size="4"/>
  </entry>
  <entry name="back">
    <needs entry="middle"/>
    <copy address="0x10020" source="0x10010" size="4"/>
    <copy-out port="y"/>
  </entry>
  <entry name="wipe">
    <spoils entry="front"/>
    <fill address="0x10000" size="4"/>
  </entry>
</recording>
END
grlink -o net.gr net.xml
printf 1234 >x.bin

run() { # entries...
	local entry options=()
	for entry; do
		options+=(--entry "$entry")
	done
	grrun net.gr -i x=x.bin -O y=- "${options[@]}"
}

for order in 'front middle back back' 'front middle back front middle back' 'front middle wipe back'; do
	read -ra entries <<<"$order"
	expect_equal "$order" 1234 "$(run "${entries[@]}")"
done
missing="entry 'back': it reads the results of the entry 'middle', which must run first \\[needs-entry\\]$"
expect_failure 1 "$missing" run front back
expect_failure 1 "$missing" run front middle front back
expect_failure 1 "entry 'middle': .* 'front', which have been overwritten" run front wipe middle back

expect_rule net.xml malformed "entry 'middle': it can need only" 's/needs entry="front"/needs entry="back"/'
expect_rule net.xml malformed "entry 'wipe': it can spoil only" 's/spoils entry="front"/spoils entry="init"/'
sed 's/needs entry="front"/needs entry="nose"/' net.xml >bad.xml
expect_failure 1 "bad.xml:8: .*there is no entry 'nose'" grlink -o bad.gr bad.xml

lists() { # file
	grdump --json "$1" | jq -r '[.entries[] | select(.needs) | "\(.name)<\(.needs | join("+"))"] | join(" ")'
}

grlink -o merged.gr "$fixtures/v3/echo.xml" net.xml
expect_equal merged 'forget<infer middle<front back<middle' "$(lists merged.gr)"

sed '/<copy-out/i <run-job head="0x10000" slot="1" cores="0x3" flags="0x83300" timeout-us="500000"/>' \
	"$fixtures/v3/echo.xml" >twice.xml
echo 'entries: [{name: first}, {name: second, first_job: 1}]' >split.yaml
grlink -m split.yaml -o split.gr twice.xml
expect_equal split 'second<first forget<first+second' "$(lists split.gr)"
