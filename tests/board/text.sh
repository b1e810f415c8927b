#!/usr/bin/env bash
# A small decoder, whose position and cache are state, prints its text from the bare-metal image.
# shellcheck source=tests/board/common.bash
. "${top_srcdir:?}/tests/board/common.bash"

need_front_end
need_mesa
"$python" - <<-'END'
	import numpy as np, onnx, onnx.parser, onnxruntime
	onnxruntime.set_default_logger_severity(3)
	random = np.random.default_rng(3)
	words = np.array([b" alpha", b" beta\n", b".", b"\x1b[2J", b" gamma", b" delta"])
	model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 24]> g
	    (int64[1] token, int64[1] at, float[1, 2, 24, 8] past_0)
	    => (uint8[1, 6] text, int64[1] next, int64[1] after, float[1, 2, 24, 8] present_0) {
	    word = Gather(words, token)  text = Identity(word)  after = Add(at, one)
	    e = Gather(table, token)  p = Gather(places, at)  x = Add(e, p)
	    present_0 = TensorScatter(past_0, x, at)  y = Attention(x, present_0, present_0, , , , after)
	    f = Flatten(y)  scores = MatMul(f, head)  next = ArgMax<axis = 1, keepdims = 0>(scores) }""")
	shapes = {"table": (6, 2, 1, 8), "places": (24, 2, 1, 8), "head": (16, 6)}
	constants = {name: random.normal(size=shape).astype("f") for name, shape in shapes.items()}
	constants |= {"words": words.view("B").reshape(6, 6), "one": np.array([1])}
	model.graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in constants.items())
	onnx.save(model, "talk.onnx")
	session, text = onnxruntime.InferenceSession("talk.onnx"), b""
	state = [np.array([0]), np.array([0]), np.zeros((1, 2, 24, 8), "f")]
	for _ in range(24):
	    word, *state = session.run(None, dict(zip(["token", "at", "past_0"], state)))
	    text += word.tobytes().rstrip(b"\0")
	assert b"\x1b" in text and b"\n" in text, text
	open("expected", "wb").write(text.replace(b"\x1b", b"?") + b"\nok\n")
END
grrec-onnx --gpu "$mali" --state token=next --state at=after -o talk.gr talk.onnx
board build baremetal

boot() { # option of scripts/baremetal...
	"$top_srcdir/scripts/baremetal" "$@" -o talk.elf talk.gr
	board boot --timeout 120 --strict --gpu "$mali" baremetal talk.elf >console
}

boot --repeat 24 --text text
diff expected console
! boot --repeat 25 --text text || fail "a token past the end of the cache was accepted"
expect_match "^failed: .*failed_node" console
! boot --text nothing || fail "a port that is not there was printed"
expect_match "^failed: port 'nothing': .*no such output" console
expect_failure 2 'takes a number' "$top_srcdir/scripts/baremetal" --repeat 0 -o talk.elf talk.gr
