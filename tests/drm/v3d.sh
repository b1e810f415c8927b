#!/bin/bash
# Replay through v3d's interface, on our own render node.
export CAPTURE_GPU=v3d-4.2
# shellcheck source-path=SCRIPTDIR source=port.bash
. "${top_srcdir:?}/tests/drm/port.bash"

grrec-capture --from raw "$top_srcdir/examples/traces/classify-v3d" -o net.gro
check_port

# The kernel resets the GPU after a hang, and only counts that.
expect_recovery interrupt-lost:at=2 '\[timeout\]'
