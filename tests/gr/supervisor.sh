#!/usr/bin/env bash
# Links the containers that supervisor.c and tests/ports/sessions.c replay.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

need_command openssl
[ -x "$programs/supervisor" ] || skip "check is not installed"
link_rotation state.gr state
link_rotation ports.gr ports
link_rotation early-output.gr ports '<copy-out port="out"/>'
rotation state | sed 's/name="init"/name="all"/; s|</entry><entry name="rotate">||' | grlink -O0 -o no-init.gr -
rotation ports | sed 's|</entry></rec|<read register="L2_READY_LO" value="0x0"/>&|' >late-failure.xml
grlink -O0 -o late-failure.gr late-failure.xml

# The last job is aimed at the page after the writable one, at the page after that, and at its own
# descriptor's target. There it leaves the input, which the next run must not take for an address.
for target in read-only=001002 unmapped=002002 itself=200001; do
	rotation ports | sed "s/0000020000000000070/${target#*=}0000000000070/" >aimed.xml
	grlink -o "${target%=*}.gr" aimed.xml
done

openssl genpkey -algorithm ed25519 -out key.pem
openssl pkey -in key.pem -pubout -out key.pub
grlink --sign key.pem -o signed.gr ports.gr
"$programs/supervisor"
"$top_builddir/tests/ports/sessions"
