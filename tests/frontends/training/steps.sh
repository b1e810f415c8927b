#!/bin/bash
# 200 steps follow the CPU's loss, and a fault during a step does not apply it twice.
# shellcheck source=tests/frontends/training/common.bash
. "${top_srcdir:?}/tests/frontends/training/common.bash"

run_python steps.py mali-g52 adam
run_python steps.py v3d-4.2 sgd
