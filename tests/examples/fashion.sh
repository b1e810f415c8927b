#!/bin/bash
# Half the training recipe learns Fashion-MNIST, and a damaged dataset is refused.
# shellcheck source=tests/examples/common.bash
. "${top_srcdir:?}/tests/examples/common.bash"
need_dataset

dataset --count 8000 training images labels
train images labels weights losses
dataset --count 2000 test held-out
classify --weights weights held-out answers
dataset --count 2000 score answers | tee marks
read -r right _ <marks
[ "$right" -ge 1600 ] || fail "under 80%: $(cat marks)"
classify held-out answers
dataset --count 2000 score answers >marks
read -r right _ <marks
[ "$right" -lt 500 ] || fail "untrained weights scored $(cat marks)"

expect_failure 1 'answers: has 80000 bytes, but 10000 answers take 400000' dataset score answers
expect_failure 1 'has 10000 items, fewer than the 10001' dataset --count 10001 test out
expect_failure 2 "'exam' is not training, test or score" dataset exam out
expect_failure 2 'training takes two files' dataset training out
expect_failure 1 'cannot open.*install dataset-fashion-mnist' dataset --folder . test out
images=t10k-images-idx3-ubyte.gz labels=t10k-labels-idx1-ubyte.gz
cp "$dataset/$labels" "$images"
expect_failure 1 "$images: not a Fashion-MNIST file" dataset --folder . test out
head -c 10000 "$dataset/$images" >"$images"
expect_failure 1 "$images: cut short" dataset --folder . test out
printf '\0\0\10\1\0\0\0\1\12' | gzip >"$labels"
expect_failure 1 "$labels: label 0 is 10" dataset --folder . --count 1 test out
[ ! -e out ] || fail "a failed run left a file"
