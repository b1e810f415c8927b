#!/bin/bash
# Warm-up, loops, annotations, and the roles and bindings of ports.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa

# One job prepares the weights, and an inference is two.
expect_recorded repeat 64
expect_jobs 1 --entry init
expect_recorded repeat 64 --warm-up 2
# The warm-up's jobs worked on the sample, so they are left out; the one on the weights stays.
expect_jobs 1 --entry init
expect_jobs 3 -i x=new.bin
expect_refused repeat 'warm-up 3 needs 4 inferences, but the program ran 3' --warm-up 3
expect_recorded warm-up-on-zeros 64 --warm-up 1
expect_jobs 1 --entry init

# A file of three inputs is one port. With a warm-up, the port is the last of them.
expect_recorded batch 192
expect_quiet capture_scenario batch --warm-up 2
expect_replays repeat 64

for warm_up in 0 1; do
	expect_quiet capture --warm-up "$warm_up" -- scenario annotated in.bin out.bin
	expect_replays annotated 64
	expect_jobs 3 -i x=new.bin
done

# Skipped inferences leave no jobs.
expect_quiet capture --skip 2 -- scenario annotated in.bin out.bin
expect_replays annotated 64
expect_jobs 2 -i x=new.bin
expect_failure 1 'skip 3 counts .* marked only 3' capture --skip 3 -- scenario annotated in.bin out.bin
expect_refused plain 'skip 1 counts .* marked only 0' --skip 1

# With no ports, all is recorded by value.
values 1 64 0 1 >in.bin
expect_quiet capture -- scenario plain in.bin out.bin
expect_jobs 2

echo 'ports: [{name: x, binding: both}]' >both.yaml
expect_recorded padded 4800 -m both.yaml
replay -O y=actual.bin
expect_same "the recorded input" out.bin actual.bin
echo 'ports: [{name: x, binding: value}]' >value.yaml
expect_quiet capture_scenario in-place -m value.yaml
replay -O y=actual.bin --repeat 2
expect_same "an input by value" out.bin actual.bin

cat >weights.yaml <<END
gpu: $gpu
ports:
  - {name: w, role: weight, file: weights.bin}
  - {name: x, file: in.bin}
  - {name: y, role: output, file: out.bin}
END
values 1 64 0 1 >in.bin
values 4 64 -1 1 >weights.bin
expect_quiet grrec-capture -m weights.yaml -o x.gro -- scenario weights in.bin out.bin
values 5 64 -1 1 >weights.bin
run_only scenario weights in.bin expected.bin
replay -i w=weights.bin -i x=in.bin -O y=actual.bin --repeat 2
expect_same "other weights" expected.bin actual.bin
expect_jobs 1 --entry init -i w=weights.bin

# State stays on the GPU. The program's own file of it ends as after one run.
values 6 64 -1 1 | tee start.bin >state.bin
run_only scenario state in.bin expected.bin
mv state.bin once.bin
cp start.bin state.bin
expect_quiet capture_scenario state --in s=state.bin --out s=state.bin
expect_same "the state's file" once.bin state.bin
run_only scenario state in.bin expected.bin
run_only scenario state in.bin expected.bin
replay -i x=in.bin -O y=actual.bin -O s=last.bin --repeat 3
expect_same "the third step's output" expected.bin actual.bin
expect_same "the third step's state" state.bin last.bin

echo 'ports: [{name: z}]' >missing.yaml
expect_refused plain "missing.yaml:1: port 'z': the program gave no values" -m missing.yaml
echo 'ports: [{name: y, role: input}]' >role.yaml
expect_refused plain "role.yaml:1: port 'y' has the role 'input'" -m role.yaml
