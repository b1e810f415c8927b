#!/bin/bash
# What grrec-onnx refuses, and what it says.
# shellcheck source=tests/frontends/onnx/common.bash
. "${top_srcdir:?}/tests/frontends/onnx/common.bash"

make_models classifier refused padding escape cycle endless early undefined
echo kept >x.gr

attempt() { # arguments
	record -o x.gr "$@"
}

# Each node at fault is named, and no other.
expect_failure 1 "'bad-shape' \(NonZero\): the shape of its result depends" attempt refused.onnx
expect_equal "the nodes named" "$(grep -ao 'bad-[a-z]*' refused.onnx)" \
	"$(sed 's/^grrec-onnx: refused.onnx: node [0-9]* .\(bad-[a-z]*\).*/\1/' stderr)"
expect_match "'bad-custom' \(Magic\): there is no GPU kernel for this operator of custom" stderr
expect_match "'bad-string' \(Cast\): the GPU has no string tensors" stderr
expect_failure 1 "'bad-maximum' \(ReduceMax\): it would read the padding" attempt padding.onnx
expect_failure 1 "standard input: node 0 'a\\\\x1b\[2J' \(Unique\)" attempt - <escape.onnx
expect_failure 1 "its condition must be known when recording, but depends on 'x'" attempt early.onnx
expect_failure 1 "'y' is NaN on every input" attempt undefined.onnx
expect_failure 1 'past the limit of 100,000 nodes' attempt endless.onnx

expect_failure 1 "'data' is \[N, 3, 12, 16\].* --shape data=1,3,12,16" attempt classifier.onnx
expect_failure 1 '\[1, 3, 28, 28\] does not fit' attempt --shape 1x3x28x28 classifier.onnx
expect_failure 1 "not 'M'; the inputs are 'data'" attempt --shape M=1 classifier.onnx
expect_failure 1 'past the limit of 536,870,911 elements' attempt --shape N=999999999 classifier.onnx
expect_failure 1 "'conv.' matches none" attempt --shape N=1 --weight 'conv*' classifier.onnx
expect_failure 1 'need an input that is one image' attempt --shape N=2 --camera classifier.onnx

expect_failure 1 'node [01] depends on its own result' attempt cycle.onnx
head -c 5000 classifier.onnx >cut.onnx
for file in cut.onnx /dev/null "$top_srcdir/README.md" dense.npy; do
	expect_failure 1 ': not an ONNX or TFLite model, or a truncated one' attempt "$file"
	expect_equal "the lines for $file" 1 "$(wc -l <stderr)"
done
expect_failure 1 'absent.onnx: cannot open: No such file' attempt absent.onnx
mkdir copies
(cd copies && "$python" "$here/damaged.py" "$gpu" ../classifier.onnx)

# Memory is not taken on a file's word.
"$python" "$here/oversized.py"
truncate -s 2G large.onnx
truncate -s 1G gibibyte
expect_refusal() { # model, pattern
	(ulimit -d $((1 << 20)) && expect_failure 1 "^grrec-onnx: $1.onnx: $2" attempt "$1.onnx")
	expect_equal "the lines for $1" 1 "$(wc -l <stderr)"
}
expect_refusal large 'larger than the limit of 2 GiB'
expect_refusal repeated 'larger than the limit of 2 GiB'
expect_refusal pads 'node 0 \(Conv\): a tensor of \[1, 4, 40006, 40006\] is past the limit'
expect_refusal constant 'node 0 \(ConstantOfShape\): a tensor of \[40000, 40000\]'
expect_refusal rank 'working out its constants ran out of memory'
for model in hollow ambiguous untyped; do
	expect_refusal $model "tensor 'w' does not hold the values"
done
expect_refusal unnamed 'the name of a node or a tensor is not UTF-8'
expect_refusal outside ".*is not in the model's folder"
expect_refusal external 'cannot open weights: No such file'
head -c 127 /dev/zero >weights
expect_refusal external "weights does not hold the data of tensor 'w'"
ln -sf /dev/zero weights
expect_refusal external "weights does not hold the data of tensor 'w'"

rm weights
head -c 128 /dev/zero >weights
expect_failure 1 'would overwrite its external data' record -o weights external.onnx
expect_failure 2 'name the container' grrec-onnx classifier.onnx
expect_failure 2 'would overwrite the model' grrec-onnx -o ./classifier.onnx classifier.onnx
expect_failure 2 "'N=-1' is not a shape" attempt --shape N=-1 classifier.onnx
expect_failure 2 "std can't be 0" attempt --std 1,0,1 classifier.onnx
expect_equal "an existing container" kept "$(cat x.gr)"
expect_equal "the version" "$(grrun --version | sed -n '1s/grrun/grrec-onnx/p')" "$(grrec-onnx --version)"
