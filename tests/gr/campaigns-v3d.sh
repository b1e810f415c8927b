#!/usr/bin/env bash
# On V3D: a random fault in each replay, and preemption at each action.
# GR_FAULTS sets how many replays there are for each of the three containers.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

make_two_jobs two
grrec-capture --from v3d-ftrace two -m two.yaml -o two.gro
grlink -O0 -o faithful.gr two.gro
grlink -o small.gr two.gro
# Each job works on the last one's result, so that one that is run twice, or not at all, shows.
{
	sed '/name="out"/d; s/name="in" role="input"/name="in" role="state"/; /address="0x60000"/s/"r"/"rw"/
		s/00000800 00000a00/00000800 00000600/; /place="0x40008"/s/"4"/"2"/; /<copy-in/d; /<copy-out/,$d
		/<entry name="infer">/,$b; /<\/entry>/i <copy-in port="in"/>' "$good"
	sed -n '/<run-job/,/<\/run-job>/p' "$good"
	echo '<copy-out port="in"/></entry></recording>'
} | grlink -o state.gr -
grrun state.gr -i in=in.bin -O in=out.bin
cmp out.bin twice.bin

count=${GR_FAULTS:-$([ -n "$SANITIZER_FLAGS" ] && echo 20 || echo 60)} first=0
for container in faithful.gr small.gr state.gr; do
	"$top_builddir/tests/gr/faults" $container $first "$count" >>tallies
	first=$((first + count))
	expect_quick_handovers $container 1
done
expect_every_fault_recovered tallies
[ "$(jq -s 'map(.reported) | add' totals)" -gt 0 ] || fail "no lasting fault was reported"

# A job in register writes that never looks for a fault. Neither a checkpoint after it nor a
# handover may take its result for good.
unwary='<begin-job/>'
for word in 1=0x10000 2=0x10000 3=0x110 4=0x7 5=0x20000 6=0x40000 0=0x80000; do
	unwary+="<write register=\"CSD_QUEUED_CFG${word%=*}\" value=\"${word#*=}\"/>"
done
unwary+='<wait register="CTL_INT_STS" value="0x80" mask="0x80" timeout-us="1000"/>'
unwary+='<write register="CTL_INT_CLR" value="0x80"/><flush scope="caches"/><end-job/>'
grdump --xml state.gr | sed "0,/<run-job/s||$unwary<run-job|" | grlink -O0 -o unwary.gr -
grrun unwary.gr -i in=in.bin -O in=thrice.bin
after=$(grdump --json unwary.gr | jq '[.actions[].action] | index("end-job") + 1')
for seed in 1 2 3 4 5 6; do
	for option in --checkpoint-every=1 --preempt-at="$after"; do
		grrun unwary.gr -i in=in.bin -O in=out.bin --inject page-invalid --timing-seed $seed "$option" 2>/dev/null
		cmp out.bin thrice.bin
	done
done
