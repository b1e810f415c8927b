#!/bin/bash
# What grrec-onnx refuses before it records. This needs neither OpenCV nor OpenCL.
# shellcheck source-path=SCRIPTDIR source=common.bash
. "${top_srcdir:?}/tests/frameworks/common.bash"
need_python onnx

operators.py .
networks.py lenet lenet.onnx
echo kept >x.gr

record() { # arguments
	grrec-onnx --gpu "$gpu" -o x.gr "$@"
}

# Each node at fault is named, and no other.
expect_failure 1 'a recording holds only GPU work' record refused.onnx
expect_equal "the nodes named" "$(grep -ao 'bad-[a-z]*' refused.onnx | sort -u)" \
	"$(sed -n "s/^grrec-onnx: refused.onnx: node [0-9]* '\(.*\)' (.*/\1/p" stderr | sort)"
expect_match "'bad-reduce' \(ReduceMean\): OpenCV would run it on the CPU.*GlobalAveragePool" stderr
expect_failure 1 'idle.onnx: it would never use the GPU' record idle.onnx
expect_failure 1 "standard input: node 0 'a\\\\x1b\[2J' \(Erf\)" record - <escape.onnx

expect_failure 1 "'data' is \[N, 1, 28, 28\].* --shape data=1,1,28,28" record lenet.onnx
expect_failure 1 '\[1, 3, 28, 28\] does not fit' record --shape 1x3x28x28 lenet.onnx
expect_failure 1 "not 'M'; the inputs are 'data'" record --shape M=1 lenet.onnx
expect_failure 1 'must be under 2 GiB' record --shape N=999999999 lenet.onnx
expect_failure 1 '\(Gemm\): .* its result is 2x120' record --shape data=2,1,28,28 lenet.onnx

expect_failure 1 'node 1 \(Add\) has no output with a name of its own' record loop.onnx
head -c 5000 lenet.onnx >cut.onnx
expect_failure 1 'cut.onnx: not an ONNX model, or a truncated one' record cut.onnx
expect_failure 1 'null: not an ONNX model' record /dev/null
expect_failure 1 'absent.onnx: cannot open: No such file' record absent.onnx

# Memory is not taken on a file's word.
oversized.py
truncate -s 2G large.onnx
truncate -s 1G gibibyte
expect_refusal() { # model, pattern
	(ulimit -d $((1 << 20)) && expect_failure 1 "^grrec-onnx: $1.onnx: $2" record "$1.onnx")
	expect_equal "the lines for $1" 1 "$(wc -l <stderr)"
}
expect_refusal large 'larger than the limit of 2 GiB'
expect_refusal repeated 'larger than the limit of 2 GiB'
expect_refusal pads "tensor 'y' is \[1, 4, 40006, 40006\], but must be under 2 GiB"
expect_refusal constant "tensor 'ones' is \[40000, 40000\]"
expect_refusal rank 'working out its shapes ran out of memory'
for model in hollow ambiguous untyped; do
	expect_refusal $model "tensor 'w' does not hold the values"
done
expect_refusal unnamed 'the name of an input or output is not UTF-8'
expect_refusal outside ".*is not in the model's folder"
expect_refusal external 'cannot open weights: No such file'
head -c 127 /dev/zero >weights
expect_refusal external "weights does not hold the data of tensor 'w'"
ln -sf /dev/zero weights
expect_refusal external "weights does not hold the data of tensor 'w'"

expect_failure 2 'name the container' grrec-onnx lenet.onnx
expect_failure 2 'would overwrite the model' grrec-onnx -o ./lenet.onnx lenet.onnx
expect_failure 2 "'N=0' is not a shape" record --shape N=0 lenet.onnx
expect_failure 2 "std can't be 0" record --std 1,0,1 lenet.onnx
expect_equal "an existing container" kept "$(cat x.gr)"
expect_equal "the version" "$(grrun --version | sed -n '1s/grrun/grrec-onnx/p')" "$(grrec-onnx --version)"
