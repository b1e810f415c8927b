#!/bin/bash
# Usage: network.sh NAME [OPTION OF GRREC-ONNX]...
# Records one of networks.py's networks, and replays it on new inputs.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/frameworks/common.bash"
need_opencl
need_python cv2 onnx
need_command jq

networks.py "$1" net.onnx
expect_quiet grrec-onnx --gpu "$gpu" -o x.gr "${@:2}" net.onnx
expect_equal "temporary files" "" "$(ls -A tmp)"
grverify --gpu "$gpu" x.gr >/dev/null
grrun x.gr --self-test >/dev/null
expect_equal "the ports" 'data input, prob output' \
	"$(grdump --json --ports x.gr | jq -r '.ports | map("\(.name) \(.role)") | join(", ")')"

expect_network_replays net.onnx 2
cp gpu.npy first.npy
expect_network_replays net.onnx 3
expect_failure 1 "port 'prob'" grrun x.gr -i data=in.npy --expect first.npy --tolerance 1e-4

# The first inference is not in the container.
grrun x.gr --entry init --stats >stats
expect_equal "the jobs of init" 0 "$(jq .jobs stats)"
echo "$(grrun x.gr -i data=in.npy --stats | jq .jobs) jobs, $(wc -c <x.gr) bytes"
