#!/usr/bin/env bash
# The gate excuses a skip only for lack of the shared folder, and only where that folder is absent.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

# Leaves what `make check` would, by the same driver.
run_test() { # name, script
	"$top_srcdir/build-aux/test-driver" --test-name "$1" --log-file "results/$1.log" \
		--trs-file "results/$1.trs" -- bash -c ". \"\$top_srcdir/tests/common.bash\"; $2" >/dev/null
}

check_skips() {
	"$top_srcdir/scripts/check-skips" results >&2
}

export GR_SHARED=$scratch/shared
mkdir results
run_test passes true
expect_equal "with no skip" '' "$(check_skips 2>&1)"

run_test traces need_shared
run_test models 'need_shared models'
check_skips 2>report
expect_equal "the tests named" 'results/models: results/traces:' "$(cut -d' ' -f2 report | xargs)"

run_test tool 'need_command no-such-command'
expect_failure 1 '^must not skip results/tool: no-such-command is not installed' check_skips
run_test tool 'exit 77'
expect_failure 1 '^must not skip results/tool: it gave no reason' check_skips
run_test tool true

mkdir -p shared/traces
run_test traces need_shared
run_test models 'need_shared models'
expect_failure 1 '^must not skip results/models' check_skips
mkdir shared/models
run_test models 'need_shared models'
expect_equal "with the folder" '' "$(check_skips 2>&1)"
