#!/bin/bash
# A tinygrad function is recorded rightly, or refused with the cause.
# shellcheck source=tests/frontends/training/common.bash
. "${top_srcdir:?}/tests/frontends/training/common.bash"

run_python functions.py "$gpu"
