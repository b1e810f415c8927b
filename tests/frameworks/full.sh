#!/bin/bash
# Full-size MobileNet v1 records within 2 GB, shows its progress, and replays. It prints the time.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/frameworks/common.bash"
need_opencl
need_python cv2 onnx
need_command jq script /usr/bin/time

networks.py mobilenet-full net.onnx
TERM=xterm script -qec "/usr/bin/time -o cost -f '%e %U %S %M' grrec-onnx --gpu $gpu -o x.gr net.onnx" \
	/dev/null >terminal || fail "$(tail -c 1000 terminal)"
expect_match 'run 2 of the program, job: [0-9]+ of [0-9]+' terminal
read -r elapsed user system kilobytes <cost
# That is the largest process. There are three at once: grrec-onnx, grrec-capture and OpenCV.
[ $((3 * kilobytes * 1024)) -lt 2000000000 ] || fail "one process took $kilobytes KiB"
echo "recorded in $elapsed s, with $user s user and $system s system time; largest process $kilobytes KiB"
expect_network_replays net.onnx 2
echo "$(grdump --json x.gr | jq '[.entries[].job_count] | add') jobs, $(wc -c <x.gr) bytes"
