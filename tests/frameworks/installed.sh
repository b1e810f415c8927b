#!/bin/bash
# grrec-onnx, installed and then moved: its options for images, streams, and what can go wrong.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/frameworks/common.bash"
need_opencl
need_python cv2 onnx
need_command jq

install_into "$scratch/staged" install
program=$(find staged -path '*/bin/grrec-onnx')
mv "${program%/bin/*}" 'moved here'
PATH="$scratch/moved here/bin:/usr/bin:/bin"
'moved here/share/gpureplay/scripts/rusticl' --no-build >/dev/null
"$top_srcdir/tests/frameworks/networks.py" lenet net.onnx

record() { # arguments
	grrec-onnx --gpu "$gpu" --shape 1,1,28,28 "$@"
}

expect_equal "the ports" $'input  data float32[1, 1, 28, 28]\noutput prob float32[1, 10]' \
	"$(record --check net.onnx)"
record --scale 1/128 --mean 1 --std 0.5 -o x.gr net.onnx
expect_equal "the scaling" '[0.0078125,1,0.5,true]' "$(grdump --json --ports x.gr |
	jq -c '.ports[0].image | [.scale, .mean[0], .std[0], .resize]')"
record --scale 1/128 --mean 1 --std 0.5 -o - - <net.onnx >piped.gr
cmp x.gr piped.gr || fail "a second recording has other bytes"

echo kept >x.gr
mkdir no-drivers
OCL_ICD_VENDORS=$scratch/no-drivers expect_failure 1 'no OpenCL GPU' record -o x.gr net.onnx
expect_failure 1 'not those on the CPU' record --tolerance 0 -o x.gr net.onnx
expect_failure 1 'absent/x.gr: cannot write' record -o absent/x.gr net.onnx
expect_failure 2 'mali-g52' record --gpu mali-g99 -o x.gr net.onnx

grrec-onnx --gpu "$gpu" --shape N=1 -o x.gr net.onnx &
until compgen -G 'tmp/grrec-*/socket' >/dev/null; do
	kill -0 $! || fail "the recording ended too soon to be stopped"
	sleep 0.05
done
kill -TERM $!
wait $! || status=$?
expect_equal "the status when stopped" 143 "${status-0}"
expect_equal "an existing container" kept "$(cat x.gr)"
expect_equal "temporary files" "" "$(ls -A tmp)"
