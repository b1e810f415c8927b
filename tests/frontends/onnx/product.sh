#!/bin/bash
# What a product needs of grrec-onnx: camera input, weights as ports, objects, and node names.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"
need_command jq

make_models classifier wave unsorted masked
with_numpy <<-'END'
	from PIL import Image
	def classify(image, filters):
	    padded = np.pad(image, [(0, 0), (1, 1), (1, 1)])
	    seen = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))[:, ::2, ::2]
	    scores = np.exp(np.einsum("chwij,ocij->ohw", seen, filters).clip(0).ravel() @ np.load("dense.npy"))
	    return np.float32([scores / scores.sum()])
	frame = np.random.default_rng(1).integers(0, 256, (1, 12, 16, 3), np.uint8)
	image = ((frame[0, ..., ::-1] / 128 - [0.9, 1, 1.1]) / [2, 3, 4]).transpose(2, 0, 1)
	Image.fromarray(frame[0]).save("frame.png")
	signal = np.arange(8, dtype="f4")[None]
	for name, values in dict(frame=frame, image=np.float32([image]).copy(), signal=signal,
	                         height=signal * np.load("gain.npy"), other=-np.load("filters.npy"),
	                         prob=classify(image, np.load("filters.npy")),
	                         retrained=classify(image, -np.load("filters.npy"))).items():
	    np.save(name, values)
END
scaling=(--shape N=1 --bgr --scale 1/128 --mean '0.9,1,1.1' --std '2,3,4')

expect_right() { # container, expected file, grrun's arguments
	grrun "$1" --expect prob="$2" --tolerance 1e-5 "${@:3}"
}

# The scaling of an image is done by grrun, or with --camera on the GPU.
record "${scaling[@]}" -o plain.gr classifier.onnx
expect_right plain.gr prob.npy -i data=image.npy
expect_right plain.gr prob.npy -i data=frame.png
record "${scaling[@]}" --camera --sample frame.png -o camera.gr classifier.onnx
expect_equal "the camera's port" '["uint8",[1,12,16,3]]' \
	"$(grdump --json --ports camera.gr | jq -c '.ports[0] | [.type, .shape]')"
expect_right camera.gr prob.npy -i data=frame.npy
expect_right camera.gr prob.npy -i data=frame.png
grrun camera.gr --self-test

# A mask beside the image keeps its type, and gets its open size from the image's.
expect_equal "the inputs" $'input  image uint8[1, 4, 4, 3]\ninput  mask float32[1, 1, 4, 4]' \
	"$(record --check --camera --mean -1,0,1 --shape image=1,3,4,4 masked.onnx | grep ^input)"

# Neither a sample nor the environment changes a byte.
DEBUG=true IMAGE=2 NOOPT=1 DEV=CL record "${scaling[@]}" --sample data=image.npy -o - - \
	<classifier.onnx >again.gr
cmp plain.gr again.gr || fail "a second recording has other bytes"

# A weight keeps the file's values until the caller supplies others.
expect_equal "the ports" "input  data float32[1, 3, 12, 16]
weight filters float32[4, 3, 3, 3]
weight dense float32[192, 10]
output prob float32[1, 10]" "$(grrec-onnx --check --shape N=1 --weight '*' classifier.onnx)"
record --shape N=1 --weight 'filt*' -o classifier.gro classifier.onnx
grlink -o weights.gr classifier.gro
expect_right weights.gr prob.npy -i data=image.npy
expect_right weights.gr retrained.npy -i data=image.npy -i filters=other.npy

if [[ $gpu = mali-* ]]; then
	grlink --fuse-jobs -o fused.gr classifier.gro
	expect_equal "the chains" 1 "$(expect_right fused.gr prob.npy -i data=image.npy --stats | jq .jobs)"
fi

record -o wave.gro wave.onnx
grlink -o both.gr classifier.gro wave.gro
grverify both.gr
expect_right both.gr prob.npy -i data=image.npy -i signal=signal.npy --expect height=height.npy

# Each job carries the names of its nodes.
grdump --jobs plain.gr >jobs.txt
expect_match 'stem/conv, stem/relu' jobs.txt
expect_match 'head <&> .?"dense' jobs.txt
expect_failure 1 'stem/conv' grrun plain.gr -i data=image.npy --inject hang:count=always

record -o unsorted.gr unsorted.onnx
expect_equal "temporary files" "" "$(ls -A tmp)"
