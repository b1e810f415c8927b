#!/bin/bash
# Tensors are found however a program stores them.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa

expect_recorded plain 64
[ "$gpu" != mali-g52 ] || gpu=mali-g31 expect_recorded plain 64

# 40x40x3 is stored as 42x42x3. The shader reads the gaps, so a replay must leave them alone.
expect_recorded padded 4800
expect_in_xml 'count="40" stride="(504|0x1f8)"'

# Here float32 is stored as float16, or four channels at a time.
expect_recorded half 64
expect_in_xml 'float16'
expect_refused truncated-half "port 'x': not found.*rounded to the nearest float16"
expect_recorded packed 150
expect_in_xml 'count="25" stride="(16|0x10)"'

expect_recorded image 4096
expect_recorded uniforms 4
expect_recorded uniform-block 64
expect_recorded reversed 64
expect_recorded in-place 64
expect_recorded count-large 64

cat >bytes.yaml <<END
ports:
  - {name: x, type: uint8, shape: [16, 16]}
  - {name: y, type: int32}
END
expect_recorded bytes 64 -m bytes.yaml
expect_in_xml 'uint8'

# So few values match in many places, until there have been enough runs.
echo 'ports: [{name: x, type: int32, range: [0, 3]}]' >label.yaml
printf '\1\0\0\0' >in.bin
expect_quiet capture_scenario one-value -m label.yaml
expect_replays one-value 1

expect_refused twice "port 'x': found twice in GPU memory: at 0x.* and at 0x.*Tried"
expect_recorded twice 64 --accept-twice
expect_refused scaled-input "port 'x': not found in GPU memory. Tried its 64 elements"
expect_refused clamped-output "port 'y': not found in GPU memory.*grrec_output"

echo 'ports: [{name: x, shape: [8, 9]}]' >shape.yaml
expect_refused plain "shape has 72 elements, but the program's tensor has 64" -m shape.yaml

# A raw trace of one run has no ports, until that run's files name some.
values 1 4800 0 1 >in.bin
expect_quiet capture --save-raw raw -- scenario padded in.bin out.bin
grrec-capture --from raw raw --in x=in.bin --out y=out.bin -o x.gro 2>stderr
expect_match 'warning: raw: with only one run' stderr
expect_replays padded 4800
