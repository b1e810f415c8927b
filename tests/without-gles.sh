#!/usr/bin/env bash
# Skips in place of the tests that a build without libegl-dev and libgles-dev leaves out.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

skip "some tests were not built; install libegl-dev and libgles-dev, and configure again"
