# What the tests of the tools share.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

# shellcheck disable=SC2034 # for the scripts that source this
traces=$shared/traces/mali-g71 fixtures=$top_srcdir/tests/data
need_command jq

need_oracle() {
	need_shared
	/usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"
}

# Leaves mnist.gro, and seeded files for its ports in the folder `in`.
import_mnist() {
	need_oracle
	grrec-capture --from kbase "$traces/mnist" -o mnist.gro
	"$shared/oracle" make mnist in
}

expect_at_most() { # what, limit, actual
	[ "$3" -le "$2" ] || fail "$1: expected at most $2, got $3"
}

# Takes what tests/gr/faults printed, and prints the totals for each kind of fault.
expect_every_fault_recovered() { # tallies
	jq -sc 'group_by(.fault)[] | { fault: .[0].fault } +
		(reduce (.[] | del(.fault) | to_entries[]) as $e ({}; .[$e.key] += $e.value))' "$1" | tee totals
	expect_equal "kinds of fault that were recovered" 7 "$(jq -s 'map(select(.recovered > 0)) | length' totals)"
}

# Preempts a replay at every so many actions. Each output must be right, and each handover quick.
expect_quick_handovers() { # container, stride
	"$top_builddir/tests/gr/preemption" "$1" "$2" | tee figures
	expect_at_most "$1: handover, in ns" 999999 "$(jq .longest_ns figures)"
	expect_at_most "$1: accesses in a handover" 256 "$(jq .most_accesses figures)"
	[ "$(jq .jobs_cut figures)" -gt 0 ] || fail "$1: no request came during a job"
}

run_campaigns() { # container, count of replays with a fault
	"$top_builddir/tests/gr/faults" "$1" 0 "$2" >tallies
	expect_every_fault_recovered tallies
	expect_quick_handovers "$1" 1
}

expect_absent() { # file
	[ ! -e "$1" ] || fail "$1 was left behind"
	[ -z "$(find . -name '.gr-*')" ] || fail "a temporary file was left behind"
}

set_bytes() { # file, offset, bytes as printf escapes
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

saved_by() { # pass, key; from grlink's report in stats.json
	jq ".passes[] | select(.name == \"$1\") | .saved.$2" stats.json
}

expect_saving() { # pass, key
	[ "$(saved_by "$@")" -gt 0 ] || fail "$1 saved no $2"
}

first() { # entry, XML; prints a sed script that puts it at the start of the entry
	echo "/<entry name=\"$1\">/a $2"
}

# Leaves bad.xml, which is one change away from a good file.
expect_rule() { # good file, rule, pattern, sed script
	sed "$4" "$1" >bad.xml
	! cmp -s "$1" bad.xml || fail "$2: the edit changed nothing"
	expect_failure 1 "^grverify: bad.xml.*$3.*\\[$2\\]$" grverify bad.xml
}
