#!/usr/bin/env bash
# Large uploads share the trace's pages, and the observer reads them in place.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"

need_mesa
need_command python3 jq
values 1 20000 -1 1 >in.bin
values 2 20000 -1 1 >new.bin
ports='{name: x, type: float32}, {name: y, role: output, type: uint32}'

record() { # case
	python3 "$top_srcdir/tests/capture/large.py" "$1" in.bin >plan
	capture --trust-copies -m x.yaml -- grrec-plan plan
}

expect_replay() { # case
	record "$1"
	python3 "$top_srcdir/tests/capture/large.py" "$1" new.bin >plan
	run_only grrec-plan plan expected.bin
	replay -i x=new.bin -O y=actual.bin --repeat 2
	expect_same "$1 on $gpu" expected.bin actual.bin
}

echo "ports: [$ports]" >x.yaml
for gpu in mali-g52 v3d-4.2; do
	expect_replay update
	grverify --footprints x.gr >report
	expect_match '1 of 1 jobs cannot fault' report
	[ "$(stat -c %s x.gr)" -lt 20000 ] || fail "$gpu: the container has the whole table"
done
expect_failure 1 "gets the sample's values as constants" record leak

echo "ports: [$ports, {name: table, role: weight, binding: value}]" >x.yaml
expect_replay port
