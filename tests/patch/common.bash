# What grpatch's tests share.
# shellcheck shell=bash
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?run the tests through make check}/tests/support/tools.bash"

PATH=$top_builddir/tests/patch:$top_builddir/tests/capture:$top_builddir/examples:$PATH

# Makes g52.gro and g52.gr, which has a test vector, from the committed trace of the classifier.
make_classifier() {
	grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o g52.gro
	grlink --vector 1 -o g52.gr g52.gro
}

expect_refusal() { # pattern, options and input
	rm -f refused.gr
	expect_failure 1 "$1" grpatch -o refused.gr "${@:2}"
	expect_absent refused.gr
}

busy_cores() { # options of grrun
	grrun --stats "$@" | jq '[.core_workgroups[] | select(. > 0)] | length'
}

expect_within() { # ULPs, file, file
	local distance
	distance=$(distance "$2" "$3")
	[ "$distance" -le "$1" ] || fail "$2 and $3 are $distance ULPs apart, not $1 or fewer"
}
