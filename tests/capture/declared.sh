#!/bin/bash
# Ports that the program declares with grrec_input_at() and grrec_output_at().
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
need_command script

record() { # scenario, options
	capture "${@:2}" -- scenario "$1" in.bin out.bin
}

expect_bytes() { # what, bytes in hexadecimal, file
	expect_equal "$1" " $2" "$(od -An -tx1 "$3")"
}

values 1 64 0 1 >in.bin
expect_quiet record declared --save-raw raw
expect_replays declared 64
expect_in_xml 'addressing="relocatable"'
expect_quiet grrec-capture --from raw raw -o again.gro
expect_same "an import" x.gro again.gro

# Nothing of the input or its results is kept.
cp x.gro first.gro
values 7 64 -1 1 >in.bin
expect_quiet record declared
expect_same "a capture on another input" first.gro x.gro

for name in declared-staged declared-loop; do
	expect_quiet record $name
	expect_replays $name 64
	expect_jobs 2 -i x=new.bin
done
expect_quiet record declared-loop --warm-up 1
expect_replays declared 64
expect_jobs 0 --entry init
expect_quiet record declared-loop --skip 1
expect_replays declared 64

cat >types.yaml <<END
ports:
  - {name: flag, type: bool, shape: []}
  - {name: unread_flag, type: bool, shape: [1]}
  - {name: not_flag, type: bool, shape: []}
  - {name: constant, type: int8}
END
expect_quiet record declared-unsearchable -m types.yaml --save-raw raw
expect_in_xml 'name="flag" .*type="bool" shape=""'
expect_quiet grrec-capture --from raw raw -o again.gro
expect_same "an import of scalars" x.gro again.gro
run_only scenario declared-unsearchable new.bin expected.bin
head -c 256 /dev/zero >zeros.bin
printf '\0' >0.bin
printf '\1' >1.bin
for flag in 0 1; do
	replay -i x=new.bin -i unread=in.bin -i flag=$flag.bin -i unread_flag=0.bin --repeat 2 \
		--expect={y,twin,same_twin}=expected.bin --expect not_flag=$((1 - flag)).bin \
		--expect zeros=zeros.bin --expect same_x=new.bin --expect same_unread=in.bin \
		-O nan=nan.bin -O constant=constant.bin
done
expect_bytes "a NaN" '00 00 c0 7f' nan.bin
expect_bytes "a constant" '07 08 09' constant.bin
grverify -q --strict x.gr

# Two objects merge, so the second has moved.
mv x.gro second.gro
grlink -o both.gr first.gro second.gro
run_only scenario declared new.bin first.bin
grrun both.gr -i{first.x,second.x,unread}=new.bin -i{flag,unread_flag}=1.bin \
	--expect first.y=first.bin --expect second.y=expected.bin --expect not_flag=0.bin

for port in int8:1 uint8:3 int16:2 uint16:6 float16:6 int32:4 uint32:12 int64:8 uint64:24; do
	type=${port%:*} size=${port#*:}
	echo "ports: [{name: x, type: $type}, {name: y, type: $type}]" >typed.yaml
	head -c "$size" in.bin >few.bin
	expect_quiet capture -m typed.yaml -- scenario declared-invert few.bin out.bin
	replay -i x=<(printf 'a%.0s' $(seq "$size")) -O y=actual.bin
	expect_same "$port" actual.bin <(printf '\236%.0s' $(seq "$size"))
done

expect_quiet record declared-checks-result
expect_replays declared-checks-result 64

{
	echo ports:
	printf '  - {name: w%d, role: weight, binding: both}\n' {0..299}
} >weights.yaml
expect_quiet record declared-weights -m weights.yaml
expect_replays declared-weights 64
head -c 4 zeros.bin >zero.bin
replay -i x=new.bin -i{w0,w236}=zero.bin -O y=actual.bin --repeat 2
expect_same "other weights" actual.bin <(cat zero.bin && tail -c +5 expected.bin)

# Ones add up to three.
expect_quiet record declared-state
printf '\0\0\200\77%.0s' {1..64} >ones.bin
replay -i x=ones.bin --repeat 3 -O s=actual.bin
expect_same "the third step's state" actual.bin <(printf '\0\0\100\100%.0s' {1..64})

# A large buffer that keeps still is no longer compared, and a late change to it costs a run.
expect_runs() { # count, scenario
	on_terminal "grrec-capture --gpu $gpu --trust-copies -o x.gro -- scenario $2 in.bin out.bin"
	expect_equal "runs of $2" "$1" "$(grep -oE 'run [0-9]+ of' sent | sort -u | wc -l)"
	expect_replays "$2" 64
}

values 3 $((2 << 20)) -1 1 >constants.bin
expect_runs 5 declared-large
expect_runs 6 declared-large-cpu-write
expect_runs 6 declared-large-gpu-write

expect_refusal() { # scenario, pattern
	rm -f x.gro
	expect_failure 1 "$2" record "declared-$1"
	[ ! -e x.gro ] || fail "$1: an object was written"
}

values 1 64 0 1 >in.bin
expect_refusal cpu-before 'job 0: before this job.*the CPU computes'
expect_refusal cpu-between "job 1 'second': before this job.*the CPU computes"
expect_refusal cpu-after "port 'y': what grrec_output_at.. points at is not as the jobs left it"
expect_refusal large-rare-write 'job 198: before this job.*the CPU computes'
expect_refusal branch 'job 0: .*the sequence of jobs depends on the input'
expect_refusal host-pointer 'grrec_input_at."x".: the pointer is not in a mapping of a GPU buffer'
expect_refusal too-long 'grrec_output_at."y".: its 16777216 bytes run past the end'
expect_refusal overlap "ports 'x' and 'part' are declared to share bytes"
