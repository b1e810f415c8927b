#!/bin/bash
# The example programs: their files, options and refusals.
# shellcheck source=tests/examples/common.bash
. "${top_srcdir:?}/tests/examples/common.bash"

# Seeded weights lie between -1 and 1, so they also serve as images and labels.
head -c 12544 /dev/zero >images
head -c 160 /dev/zero >labels
train images labels seeded losses
expect_equal "size of the weights" 16560 "$(wc -c <seeded)"
cat seeded seeded >noise
head -c 25088 noise >images
tail -c 320 noise >labels

classify blank default
classify --weights seeded blank from-file
cmp default from-file || fail "classify and train seed their weights differently"
classify --seed 2 blank other
! cmp -s default other || fail "--seed changes nothing"

train --times times images labels both losses
for field in '"renderer": "llvmpipe' '"runs": 2,' '"later_run_ns": [1-9]' '"peak_rss_bytes": [1-9]'; do
	expect_match "$field" times
done
split -n 2 -d images images.
split -n 2 -d labels labels.
LP_NUM_THREADS=0 train images.00 labels.00 weights losses.00
train --weights weights images.01 labels.01 weights losses.01
cmp both weights || fail "two steps in one process differ from one step in each of two"
cat losses.00 losses.01 | cmp - losses || fail "the losses differ"
! cmp -s both seeded || fail "training changed nothing"

echo kept >out
head -c 3135 blank >short
: >empty
expect_failure 2 'takes 2 files, not 1' classify blank
expect_failure 2 'takes 4 files, not 5' train a b c d e
expect_failure 2 "seed takes a number.*'x'" mobilenet --seed x blank out
expect_failure 2 "rate takes a number.*'nan'" train --rate nan images labels out losses
expect_failure 1 'missing: cannot open' classify missing out
expect_failure 1 'short: has 3135 bytes; give one or more inputs of 3136' classify short out
expect_failure 1 'empty: has 0 bytes.* 602112 bytes' mobilenet empty out
expect_failure 1 'short: has 3135 bytes.*weights take 16560' classify --weights short blank out
expect_failure 1 'labels.00: has input for 1 runs, but images has it for 2' \
	train images labels.00 out losses
expect_failure 1 'nowhere/losses: cannot write' train images labels out nowhere/losses
GALLIUM_DRIVER=none expect_failure 1 'no surfaceless EGL display' classify blank out
expect_equal "the old output" kept "$(cat out)"
