#!/usr/bin/env bash
# The timeline agrees with the real trace's own times, and with what grlink skips.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_shared
grrec-capture --from kbase "$traces/mnist" -o mnist.gro
grlink -O0 -o faithful.gr mnist.gro
grlink -o small.gr mnist.gro

count() { # track
	jq --arg track "$1" '[.traceEvents[] | select(.cat == $track)] | length' events
}
total_ns() { # track
	jq --arg track "$1" '[.traceEvents[] | select(.cat == $track) | .dur // 0] | add * 1000 | round' events
}
expect_no_overlap() {
	jq -e '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | all(sort_by(.ts) |
		. as $all | all(range(1; length); $all[. - 1] as $last | $last.ts + $last.dur <= $all[.].ts + 0.0005))' \
		events >/dev/null || fail "two spans of one track overlap"
}
delays_of() { # file
	grdump --json -s "$1" | jq .delay_ns
}

grdump --timeline -o events faithful.gr
expect_no_overlap
expect_equal jobs 23 "$(count jobs)"
expect_equal interrupts "$(grdump -a faithful.gr | grep -c wait-interrupt)" "$(count interrupts)"
expect_equal "the whole time" "$(delays_of faithful.gr)" "$(total_ns entries)"
[ "$(total_ns jobs)" -lt "$(total_ns 'skipped idle time')" ] || fail "mnist was mostly idle"
grlink -o skipped.gr --disable "$(grlink --stats -o small.gr mnist.gro |
	jq -r '[.passes[].name] - ["skip-idle"] | join(",")')" mnist.gro
expect_equal "idle time and waits" $(($(delays_of faithful.gr) - $(delays_of skipped.gr))) \
	$(($(total_ns 'skipped idle time') + $(total_ns waits)))

grdump --timeline - <small.gr >events
expect_no_overlap
expect_match "software GPU's estimates" events
expect_equal "jobs and their interrupts on the model" '23 23' \
	"$(count jobs) $(grep -o '"job interrupt"' events | wc -l)"

sed 's/"L2_READY_LO" value="0x1"/"L2_READY_LO" value="0x0"/' "$fixtures/v1/echo.xml" >fails.xml
grdump --timeline -o events fails.xml
expect_match 'does not replay' events
expect_equal "its one job" 1000 "$(total_ns jobs)"

expect_failure 2 'choose one of --timeline and --html' grdump --timeline --html small.gr
expect_failure 2 'named twice' grdump --timeline -o small.gr small.gr
