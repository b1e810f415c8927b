#!/bin/bash
# The two camera loops give what ONNX Runtime does, on each kind of device that a test can have.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_front_end
PATH=$top_builddir/examples:$top_builddir/tests/ports:$PATH

"$python" "$top_srcdir/tests/examples/camera_models.py" >expected
for network in detector classifier; do
	grrec-onnx --gpu "$gpu" -o $network.gr $network.onnx >/dev/null
done
model_server "$gpu" socket &
server=$!
trap 'kill $server; rm -rf "$scratch"' EXIT
until [ -S socket ]; do kill -0 $server && sleep 0.05; done

check_camera() { # command
	local arguments=(40 30 detector.gr classifier.gr)
	"$@" "${arguments[@]}" model <frames | diff expected -
	"$@" "${arguments[@]}" daemon:socket <frames | diff expected -
	run_only "$@" "${arguments[@]}" drm <frames | diff expected -
	head -c 5000 frames | expect_failure 1 'camera: .*middle of a frame' "$@" "${arguments[@]}" model
	expect_failure 1 '^camera: missing.gr: cannot open' "$@" 40 30 missing.gr classifier.gr model
}

check_camera camera
if use_binding; then
	check_camera "$python" "$top_srcdir/examples/camera.py"
fi
