#!/usr/bin/env bash
# --restore uses all that it is given, or refuses.
# shellcheck source=tests/support/supervised.bash
. "${top_srcdir:?}/tests/support/supervised.bash"

# Makes a checkpoint of version 1, as libgr and earlier releases store them.
drop_note() { # file, what to put in bits 7 to 31 of the flags
	python3 - "$@" <<-'END'
		import pathlib, struct, sys, zlib
		path = pathlib.Path(sys.argv[1])
		file = bytearray(path.read_bytes())
		del file[-int.from_bytes(file[-4:], "little"):]
		struct.pack_into("<II", file, 4, 1, 0)
		struct.pack_into("<I", file, 32, file[32] | int(sys.argv[2]))
		struct.pack_into("<I", file, 8, zlib.crc32(file))
		path.write_bytes(file)
	END
}

printf bbbbbbbbaaaaaaaacccccccc >bac
link_rotation ports.gr ports
grrun ports.gr -i in=abc --stop-after-job 1 --save-checkpoint half
expect_failure 1 "^grrun: half: its run has already read port 'in'" \
	grrun ports.gr -i in=bac --restore half -O out=lost
expect_absent lost
# An input that is no longer needed may be left out, and is still remembered.
grrun ports.gr --restore half --stop-after-job 2 --save-checkpoint later
expect_failure 1 "already read port 'in'" grrun ports.gr -i in=bac --restore later
grrun ports.gr -i in=abc --restore later -O out=out
expect_words "in three processes" cab out
drop_note half 0
expect_failure 1 "its memory does not hold what port 'in'" grrun ports.gr -i in=bac --restore half
grrun ports.gr -i in=abc --restore half -O out=out
expect_words "with no note" cab out

# After a whole run, the next input may be new, but the state's first value may not.
grrun ports.gr -i in=abc --save-checkpoint whole
grrun ports.gr -i in=bac --restore whole -O out=out
expect_words "the next input" cba out
link_rotation state.gr state
grrun state.gr -i words=abc --save-checkpoint whole -O words=words
expect_failure 1 "already read port 'words'" grrun state.gr -i words=bac --restore whole
grrun state.gr -i words=words --restore whole -O words=words
expect_words "from the state that the run saved" bca words

# Weights in writable memory are in the checkpoint, in place of those that init has just copied.
sed 's/access="r"/access="rw"/' "$fixtures/v1/echo.xml" | grlink -O0 -o echo.gr -
printf 12345678 >in && printf 4321 >table
grrun echo.gr -i in=in --save-checkpoint whole
expect_failure 1 "already read port 'table'" grrun echo.gr -i in=in -i table=table --restore whole
drop_note whole 0
expect_failure 1 "does not hold what port 'table'" grrun echo.gr -i in=in -i table=table --restore whole
grrun echo.gr -i in=in -i table=<(printf '\1\2\3\4') --restore whole

# Whichever round was stopped, each way to ask for the rest ends where the whole run does.
run=(grrun state.gr -i words=abc)
for job in {1..12}; do
	"${run[@]}" --repeat 4 --stop-after-job "$job" --save-checkpoint rounds
	for repeat in --repeat=4 --repeat=$((4 - (job - 1) / 3)) ''; do
		"${run[@]}" --restore rounds ${repeat:+"$repeat"} -O words=words
		expect_words "stopped after job $job, and restored with '$repeat'" cab words
	done
done
"${run[@]}" --repeat 4 --stop-after-job 4 --save-checkpoint rounds
for count in 2 5; do
	expect_failure 1 "has 3 rounds left, which --repeat $count does not fit" \
		"${run[@]}" --restore rounds --repeat $count
done
cp rounds old && drop_note old $((3 << 8 | 1 << 7))
expect_failure 1 'has 3 rounds left' "${run[@]}" --restore old --repeat 4
for file in rounds old; do
	"${run[@]}" --restore $file --repeat 3 --stop-after-job 4 --save-checkpoint $file
	"${run[@]}" --restore $file -O words=words
	expect_words "four rounds, in three processes" cab words
done

# An entry before the stopped one is passed over, so it must have run.
sed 's|<entry name="rotate">|<entry name="first"><flush scope="caches"/></entry>&|' rotation.xml |
	grlink -O0 -o two.gr -
grrun two.gr -i words=abc --entry rotate --stop-after-job 1 --save-checkpoint half
expect_failure 1 "did not run the entry 'first'" grrun two.gr -i words=abc --restore half
