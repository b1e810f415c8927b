#!/usr/bin/env bash
# Silero VAD runs in OP-TEE's secure world, where its state carries over from frame to frame.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

need_shared models
need_front_end
need_mesa
board build optee
silero=$shared/models/silero-vad.onnx
"$python" - "$silero" <<-'END'
	import sys, numpy as np, onnxruntime
	times = np.arange(576) / 16000
	frame = sum(np.sin(2 * np.pi * 125 * n * times) / n for n in range(1, 12)).astype("f")[None] / 8
	session, state = onnxruntime.InferenceSession(sys.argv[1]), np.zeros((2, 1, 128), "f")
	np.save("frame.npy", frame)
	for count in range(1, 21):
	    speech, state = session.run(None, {"input": frame, "state": state})
	    np.savez(f"expected{count}.npz", speech=speech, state=state)
END
grrec-onnx --gpu "$mali" --state state=stateN -o vad.gro "$silero"
grlink --sign "$top_builddir/board.d/optee/private.pem" -o vad.gr vad.gro

cat >guest.sh <<-'END'
	modprobe optee
	for count in 1 20; do
		grclient -s /dev/tee0 vad.gr -i input=frame.npy --repeat $count \
			-O output=speech$count.npy -O state=state$count.npy || exit
	done
END
board boot --timeout 900 --gpu "$mali" --strict optee sh guest.sh </dev/null ||
	fail "$(cat "$top_builddir/board.d/optee/console.log")"
"$python" - <<-'END'
	import numpy as np
	for count in 1, 20:
	    for name, expected in np.load(f"expected{count}.npz").items():
	        np.testing.assert_allclose(np.load(f"{name}{count}.npy"), expected, 1e-4, 1e-4)
END
