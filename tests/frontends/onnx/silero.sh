#!/bin/bash
# Silero VAD follows ONNX Runtime's loop over 1,000 frames, with its state on the GPU.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

need_shared models
use_binding
for gpu in ${GPUS:-mali-g52 v3d-4.2}; do
	record --state state=stateN -o vad.gr "$shared/models/silero-vad.onnx"
	"$python" - "$shared/models/silero-vad.onnx" <<-'END'
		import sys, gpureplay, numpy as np, onnxruntime
		times = np.arange(1000 * 576) / 16000
		pitch = 130 * times + 4 * np.sin(5 * times)
		voice = sum(np.sin(2 * np.pi * n * pitch) / (1 + abs(n - 4 - 3 * np.sin(9 * times))) for n in range(1, 20))
		audio = voice / 20 * (np.sin(times) > 0) + np.random.default_rng(0).normal(0, 0.002, times.size)
		session, state, heard = onnxruntime.InferenceSession(sys.argv[1]), np.zeros((2, 1, 128), "f"), []
		with gpureplay.load("vad.gr", "model") as net:
		    for frame in audio.astype("f").reshape(1000, 1, 576):
		        speech, state = session.run(None, {"input": frame, "state": state})
		        np.testing.assert_allclose(net.run({"input": frame})["output"], speech, 0, 1e-4)
		        heard.append(speech.item())
		assert np.ptp(heard) > 0.25, "the made-up voice tests too little"
	END
done
