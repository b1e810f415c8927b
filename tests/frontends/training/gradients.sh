#!/bin/bash
# Each operator's gradient is right, and what has none is refused.
# shellcheck source=tests/frontends/training/common.bash
. "${top_srcdir:?}/tests/frontends/training/common.bash"

run_python gradients.py
run_python refusals.py "$gpu"
