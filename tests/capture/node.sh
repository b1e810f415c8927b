#!/bin/bash
# The render node, processes and the user's files, with no Mesa.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"

expect_quiet run_only client calls
expect_quiet capture -- client calls <&-
values 1 16 0 1 >in.bin
values 2 16 -4 4 >new.bin
run_only client copy new.bin expected.bin

# A relative -o stays where it was, though the program calls chdir, fork and exec.
mkdir elsewhere
expect_quiet capture --in x=in.bin --out y=elsewhere/out.bin -- "$(command -v client)" exec out.bin
expect_equal "the other folder" out.bin "$(ls -A elsewhere)"
replay -i x=new.bin -O y=actual.bin
expect_same "after exec" expected.bin actual.bin

# What the program prints stays out of an object that goes to standard output by another name.
capture --in x=in.bin --out y=out.bin -o /dev/stdout -- sh -c 'echo said; client copy in.bin out.bin' >x.gro 2>stderr
expect_equal "what it printed" said "$(cat stderr)"
replay -i x=new.bin -O y=actual.bin
capture --in x=in.bin --out y=- -o /dev/stdout -- client copy in.bin /dev/stdout >x.gro
replay -i x=new.bin -O y=actual.bin
expect_same "with a port on standard output too" expected.bin actual.bin

# A rerun reaches a file that it has open through the descriptor's name too.
expect_quiet capture --in x=in.bin --out y=out.bin -- sh -c 'client copy in.bin /dev/stdout >out.bin'
replay -i x=new.bin -O y=actual.bin
expect_same "through /dev/stdout" expected.bin actual.bin

# One thread frees a buffer, and another gets its address.
expect_quiet capture --out y=out.bin -- client threads out.bin
replay -O y=actual.bin --repeat 2
expect_same "a reused address" out.bin actual.bin
expect_quiet capture -- client race
expect_jobs 100
expect_quiet capture --in x=in.bin --out y=out.bin -- client churn in.bin out.bin
replay -i x=new.bin -O y=actual.bin --repeat 2
expect_same "amid other threads" expected.bin actual.bin

# Only the first run is heard, and only it changes files, however it goes about it.
mkdir files
cp in.bin files/in.bin
ln -s in.bin files/link.bin
touch files/log files/sum
touch -d 2001-01-01 files/in.bin
cat >program <<'END'
cd files
work=$(mktemp -d)
cp link.bin "$work/in"
ln -s "$PWD/log" "$work/log"
ln sum "$work/sum"
ln -s made "$work/dangling"
ln -s "$PWD/note" "$work/note"
: >"$work/dangling"
ln "$work/made" "$work/twin"
client copy "$work/in" "$work/made"
cp "$work/twin" result.new
echo draft >"$work/note"
mv result.new result.bin
cksum <in.bin >"$work/sum"
echo ran >>"$work/log"
rm -r "$work"
sed -i s/draft/final/ note
rm -f old
echo said
echo moaned >&2
END
capture --in x=files/in.bin --out y=files/result.bin -- sh -e program >stdout 2>stderr
expect_equal "standard output" said "$(cat stdout)"
expect_equal "standard error" moaned "$(cat stderr)"
expect_first_run() {
	run_only client copy in.bin out.bin
	expect_same "the output" out.bin files/result.bin
	expect_same "the input" in.bin files/in.bin
	expect_equal "the input's date" 2001-01-01 "$(date -r files/in.bin +%F)"
	expect_equal "the log" ran "$(cat files/log)"
	expect_equal "the sum" "$(cksum <in.bin)" "$(cat files/sum)"
	expect_equal "the files" "in.bin link.bin log note result.bin sum" "$(cd files && shopt -s dotglob && echo *)"
	expect_equal "temporary files" "" "$(ls -A tmp)"
}
expect_first_run

# So too if grrec-capture is ended during a rerun, which sees the first run's line in the log.
rm x.gro
: >files/log
# shellcheck disable=SC2016 # for the program's shell
echo '[ "$(wc -l <log)" = 1 ] || { kill -TERM "$PPID"; sleep 60; }' >>program
expect_failure 143 moaned capture --in x=files/in.bin --out y=files/result.bin -- sh -e program
expect_first_run
[ ! -e x.gro ] || fail "an object was written"

echo kept >x.gro
expect_failure 1 'true: never used the GPU: it did not open the render node.*libvulkan1$' capture -- true
expect_failure 1 'sh: exited with status 3' capture -- sh -c 'client calls; exit 3'
expect_failure 1 'false: exited with status 1, before it opened the GPU.*--opencl.*libvulkan1$' capture -- false
expect_failure 1 'absent: cannot run' capture -- ./absent
expect_failure 1 "absent: cannot open.*input 'x'" capture --in x=absent -- client calls
expect_failure 1 "absent: cannot open.*output 'y'" capture --out y=absent -- client calls
expect_failure 1 "in.bin: the program did not write this file" capture --out y=in.bin -- client calls
expect_failure 1 "port 'x': not found" capture --in x=in.bin -- client calls
expect_failure 1 "tmp: port 'x' needs a regular file" capture --in x=tmp -- client calls
printf abc >odd.bin
expect_failure 1 "3 bytes are not a whole number of float32" capture --in x=odd.bin -- client calls
# These two are found out before the program runs.
expect_failure 1 'absent/x.gro: cannot write' capture -o absent/x.gro -- false
expect_failure 1 'files: cannot write: Is a directory' capture -o files -- false
expect_equal "an existing object" kept "$(cat x.gro)"

expect_failure 3 'never used the GPU' run_only sh -c 'exit 3'
expect_failure 2 'give a program' capture
expect_failure 2 'name the object' grrec-capture -- true
expect_failure 2 'takes one of .*mali-g52' capture --gpu mali-g99 -- true
expect_failure 2 "names the port 'x' twice" capture --in x=a --in x=b -- true
expect_failure 2 'in.bin is named twice, as --in and as -o' capture -o ./in.bin --in x=in.bin -- true
expect_failure 2 'as -o and as --out' capture -o ./unmade --out y=unmade -- true
expect_failure 2 'as the program and as -o' capture -o program -- ./program
echo 'ports: [{name: x, file: in.bin}]' >file.yaml
expect_failure 1 'file.yaml:1: -o would overwrite in.bin' capture -m file.yaml -o in.bin -- true
expect_failure 2 'records nothing' capture --run-only -- true
