#!/bin/bash
# A container that differs from the reference is not written, and the first node at fault is named.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

make_models chaotic sine classifier ties reshape
with_numpy <<-'END'
	np.save("far.npy", np.linspace(1e7, 2e7, 64))
	np.save("near.npy", np.linspace(0, 1, 64))
	np.save("short.npy", np.zeros(5, "f4"))
	np.save("size.npy", np.int32([2, 8]))
	np.save("x.npy", np.arange(16, dtype="f4").reshape(4, 4))
	np.save("y.npy", np.arange(16, dtype="f4").reshape(2, 8))
END
echo kept >x.gr

expect_failure 1 "node 3 'sine' \(Sin\) is the first that differs from ONNX Runtime, on a seeded" \
	record -o x.gr chaotic.onnx
expect_failure 1 "node 3 'sine'" record --check chaotic.onnx
expect_failure 1 "node 0 'stem/conv' \(Conv\) is the first.*raise --tolerance" \
	record --shape N=1 --tolerance 0 -o x.gr classifier.onnx
expect_failure 1 "node 1 'sine' \(Sin\) is the first .* on sample 2" \
	record --sample near.npy --sample x=far.npy -o x.gr sine.onnx
expect_failure 1 "short.npy can't be a sample of 'x': it is \[5\], but the input is \[64\]" \
	record --sample short.npy -o x.gr sine.onnx
expect_failure 1 "absent.npy can't be a sample of 'x': No such file" \
	record --sample absent.npy -o x.gr sine.onnx
expect_failure 1 "not 'z'; the inputs are 'x'" record --sample z=near.npy -o x.gr sine.onnx
expect_equal "an existing container" kept "$(cat x.gr)"

record --sample near.npy -o x.gr sine.onnx

# Between two values that differ only by rounding, either choice is right.
record -o x.gr ties.onnx 2>stderr
expect_match "warning: .*a near tie in node 5 'choose'" stderr

# An input that decides a shape is fixed by its sample, and then can't be given another value.
expect_failure 1 "depends on 'size'; to fix its value, give one --sample" record -o x.gr reshape.onnx
record --sample size=size.npy -o x.gr reshape.onnx 2>stderr
expect_match "'size' decides a shape" stderr
grrun x.gr -i x=x.npy --expect y.npy
expect_failure 1 size grrun x.gr -i x=x.npy -i size=size.npy
