#!/bin/bash
# What a rerun starts from: its files, its clocks and its unset memory.
# shellcheck source=tests/capture/common.bash
# shellcheck disable=SC2016 # The scripts are for the program's shell.
. "${top_srcdir:?}/tests/capture/common.bash"
need_command python3
values 1 16 0 1 >sample.bin
values 2 16 -4 4 >new.bin
run_only client copy sample.bin first.bin
run_only client copy new.bin expected.bin

fresh_folder() {
	cd "$(mktemp -d -p "$scratch")"
	cp ../sample.bin in.bin
}

capture_script() { # script, input, output
	capture --in "x=${2:-in.bin}" --out "y=${3:-out.bin}" -- sh -ec "$1"
}

expect_works() { # script, input, output
	expect_quiet capture_script "$@"
	expect_same "$1" ../first.bin "${3:-out.bin}"
	replay -i x=../new.bin -O y=actual.bin
	expect_same "$1" ../expected.bin actual.bin
}

for script in \
	'client copy in.bin /dev/stdout | cat >>out.bin' \
	'test ! -e out.bin; client copy in.bin out.bin' \
	'set -C; echo >marker; mkdir made; ln -s made link; client copy in.bin out.bin' \
	'test ! -e finished; client copy in.bin out.bin; touch finished' \
	'client copy in.bin out.bin; rm in.bin' \
	'client copy in.bin out.bin; gzip in.bin' \
	'client copy in.bin out.bin; touch -d 2001-01-01 out.bin'; do
	fresh_folder
	expect_works "$script"
done

fresh_folder
mkdir run1
expect_works 'n=1; until mkdir run$n; do n=$((n + 1)); done 2>/dev/null; client copy in.bin run$n/out.bin' \
	in.bin run2/out.bin

fresh_folder
mkdir -p inbox/job{1,2} finished
touch ticket inbox/job1/notes
mv in.bin inbox/job1
expect_works 'job=inbox/$(ls inbox | head -1); cat $job/notes; client copy $job/in.bin out.bin
	mv $job finished/; rm ticket' inbox/job1/in.bin
expect_equal "the jobs" "finished/job1 inbox/job2" "$(echo finished/* inbox/*)"

fresh_folder
mkdir data
mv in.bin data
chmod a-w data/in.bin data
expect_works 'test "$(stat -c %a data data/in.bin)" = "'"$(stat -c %a data data/in.bin)"'"
	client copy data/in.bin out.bin' data/in.bin
chmod u+w data

# A cache that the first run leaves is there for the reruns.
fresh_folder
expect_works '[ -e cache ] || [ "$(date +%Y)" = '"$(date +%Y)"' ]; echo tuned >cache; client copy in.bin out.bin'

# What can't be brought back is named.
fresh_folder
echo 1 >ticket
expect_failure 1 'looks for /.*/ticket, which the first run removed' \
	capture_script 'rm ticket; client copy in.bin out.bin'
mkdir -p ../far/away
expect_failure 1 'the files that the first run left, and /.*/far/away/made exists' \
	capture_script 'mkdir ../far/away/made; client copy in.bin out.bin'

# An older output is never taken for the program's, whatever its date.
fresh_folder
for date in 2001-01-01 2037-01-01; do
	cp ../first.bin out.bin
	touch -d $date out.bin
	expect_works 'client copy in.bin out.bin'
	expect_failure 1 'out.bin: the program did not write this file' \
		capture_script 'client copy in.bin other.bin'
	for script in 'client copy in.bin other.bin; touch out.bin' \
		'client copy in.bin /dev/stdout | cat >>out.bin' \
		'client copy in.bin other.bin; dd if=other.bin of=out.bin conv=notrunc status=none'; do
		expect_failure 1 'out.bin: the program appends to this file.* or leaves some of what it held' \
			capture_script "$script"
	done
done

# A rerun's clocks and heap differ from the first run's, and its timed waits still end on time.
fresh_folder
cat >hidden.py <<'END'
import ctypes, json, os, threading, time

libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
now = time.time()
pair = (ctypes.c_long * 2)()
libc.gettimeofday(pair, None)
assert abs(pair[0] - now) < 600 and abs(libc.time(None) - now) < 600
seen = [time.gmtime(now)[:2], time.monotonic() // 86400, ctypes.string_at(libc.malloc(1 << 20), 1)[0]]
if os.path.getsize("first.json"):
    first = json.load(open("first.json"))
    assert seen[0][0] != first[0][0] and seen[1] > first[1] + 1 and seen[2] != first[2], (first, seen)
json.dump(seen, open("first.json", "w"))


def wait_on_wall_clock():
    semaphore = ctypes.create_string_buffer(64)
    libc.sem_init(semaphore, 0, 0)
    pair[:] = divmod(time.time_ns() + 20_000_000, 1_000_000_000)
    libc.sem_timedwait(semaphore, pair)


# One that ended late would be stopped as silent.
for wait in (lambda: time.sleep(0.02), lambda: threading.Event().wait(0.02), wait_on_wall_clock):
    began = time.monotonic()
    wait()
    assert time.monotonic() - began >= 0.019
END
touch first.json
expect_works 'python3 hidden.py; client copy in.bin out.bin'
