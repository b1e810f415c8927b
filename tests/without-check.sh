#!/usr/bin/env bash
# Skips in place of the tests that a build without check leaves out.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

skip "some tests were not built; install check, and configure again"
