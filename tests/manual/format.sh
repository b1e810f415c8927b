#!/usr/bin/env bash
# gr-format(5) is enough to read a file: a reader written from it agrees with grdump.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

need_command python3 openssl

for name in classify classify-v3d classify-v3d7; do
	grrec-capture --from raw "$top_srcdir/examples/traces/$name" -o "$name.gro"
	grlink --vector 7 -o "$name.gr" "$name.gro"
done
openssl genpkey -algorithm ed25519 -out key.pem
grlink --strip --sign key.pem -o signed.gr classify.gro

# What the captures lack. Its output shows the bytes that are drawn for each kind of port.
cat >rare.xml <<'END'
<recording kind="object" gpu="mali-g31" source="façade.log">
  <port name="half" role="input" type="float16" shape="8" address="0x10000"/>
  <port name="bias" role="weight" binding="address" type="float16" shape="8" address="0x10010"/>
  <port name="count" role="input" type="int16" shape="8" address="0x10020"/>
  <port name="plain" role="input" type="bytes" shape="16" address="0x10030"/>
  <port name="odd" role="input" type="bytes" shape="7" address="0x10040"/>
  <port name="photo" role="input" type="float32" stored-type="float16" shape="2 2 3" address="0x10050">
    <loop count="4" stride="8"/>
    <loop count="3" stride="2"/>
    <image layout="hwc" order="bgr" resize="true" scale="0.5" mean="1 2 3" std="4 5 6"/>
  </port>
  <port name="mask" role="input" type="bool" shape="9" address="0x10070"/>
  <port name="scalar" role="input" type="int32" shape="" address="0x1007c"/>
  <port name="all" role="output" type="uint8" shape="128" address="0x10000"/>
  <entry name="run">
    <reset/>
    <set-page-table format="lpae" config="0x0"/>
    <map address="0x10000" size="0x1000" access="rw"/>
    <map address="0x20000" size="0x2000" access="rx"/>
    <delay ns="300"/>
    <read register="L2_READY_LO" value="0x0" mask="0x0" use="changes-state"/>
    <flush scope="translations"/>
    <copy-in port="half"/>
    <copy-in port="bias"/>
    <copy-in port="count"/>
    <copy-in port="plain"/>
    <copy-in port="odd"/>
    <copy-in port="photo"/>
    <copy-in port="mask"/>
    <copy-in port="scalar"/>
    <copy-out port="all"/>
    <unmap address="0x20000" size="0x2000"/>
  </entry>
</recording>
END
mkdir given
printf 1234567 >given/odd.bin
grlink -O0 --vector 3 --vector given -o rare.gr rare.xml
sed '/name="half"/s|/>|><domain low="0.25"/></port>|
	/name="count"/s|/>|><domain low="-9" high="5"/></port>|
	/<image/a <domain high="-7.5" nan="true"/>' rare.xml | grlink -O0 --vector 3 -o limited.gr -
sed '/name="all"/s/uint8" shape="128" address="0x10000"/float32" shape="16384" address="0x40000"/
	/<delay/i <map address="0x40000" size="0x10000" access="rw"/>' rare.xml |
	grlink -O0 --vector 3 -o rounded.gr -
grpatch --to mali-g52 -o rare.gro rare.xml

# A tarball has the generated headers among its sources.
headers=$top_builddir/lib/gr
[ -f "$headers/mali-jm/registers.h" ] || headers=$top_srcdir/lib/gr
python3 -B "$top_srcdir/tests/manual/agree.py" "$headers" \
	"$top_srcdir"/tests/data/v?/echo.{gr,gro} "$top_srcdir/lib/diagnose/containers/branch.mali-g610.gr" ./*.gr ./*.gro
