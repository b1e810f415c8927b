#!/bin/bash
# Every layer, both networks and the gradients agree with NumPy.
# shellcheck source=tests/examples/common.bash
. "${top_srcdir:?}/tests/examples/common.bash"

/usr/bin/python3 -c 'import numpy' || skip "python3-numpy is not installed"
/usr/bin/python3 "$top_srcdir/tests/examples/reference.py" layers classify gradients mobilenet
