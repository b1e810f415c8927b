#!/usr/bin/env bash
# An entry runs only while the results that it reads are there.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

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
	grrun net.gr -i x=x.bin -O y=- "${@/#/--entry=}"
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

# A job of the fixture looks its input up in a table. Here a changed copy of it follows.
cut_two_jobs() { # sed's commands for the second
	local lookup=$top_srcdir/tests/support/lookup.xml
	{
		sed '/<copy-out/,$d' "$lookup"
		sed -n '/<entry name="infer"/,$p' "$lookup" |
			sed "1d; /<copy-in/d; $1"
	} | grlink -m split.yaml -o net.gr -
}

run_parts() { # entries...
	grrun net.gr -i in=zeros.bin -O out=y.bin "${@/#/--entry=}"
}

echo 'entries: [{name: first}, {name: second, first_job: 1}]' >split.yaml
head -c 512 /dev/zero >zeros.bin
cut_two_jobs 's/00000a00/00020a00/; /"0x40008"/s/"0x0"/"0x200"/'
expect_equal split 'second<first' "$(lists net.gr)"
run_parts first second second first second
expect_failure 1 "'first', which must run first" grrun net.gr --entry second

# In place, it destroys what it needs.
cut_two_jobs 's/00000600/00000a00/; /"0x40000" buffer/s/"2"/"4"/'
run_parts first second first second
expect_failure 1 "'first', which have been overwritten" run_parts first second second
