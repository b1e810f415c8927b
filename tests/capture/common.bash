# What the capture tests share.
# shellcheck shell=bash
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

PATH=$top_builddir/tests/capture:$PATH
mkdir tmp
export TMPDIR=$scratch/tmp MESA_SHADER_CACHE_DIR=$scratch/shaders
unset LIBGL_ALWAYS_SOFTWARE
gpu=${CAPTURE_GPU:-mali-g52}

capture() { # options and command
	grrec-capture --gpu "$gpu" -o x.gro "$@"
}

run_only() { # command
	grrec-capture --gpu "$gpu" --run-only -- "$@"
}

replay() { # options
	grlink -o x.gr x.gro
	grrun x.gr "$@"
}

expect_same() { # what, file, file
	cmp "$2" "$3" || fail "$1: $2 and $3 differ"
}

expect_quiet() { # command
	"$@" 2>stderr || fail "$*: $(cat stderr)"
	[ ! -s stderr ] || fail "$*: said $(cat stderr)"
}

expect_jobs() { # count, options of grrun
	replay "${@:2}" --stats >stats
	expect_match "\"jobs\": ?$1[,}]" stats
}

capture_scenario() { # scenario, options
	capture --in x=in.bin --out y=out.bin "${@:2}" -- scenario "$1" in.bin out.bin
}

# The new inputs are wider than magic values, and replayed twice, so they reach what no run did.
expect_replays() { # scenario, count of input values
	local seed
	for seed in 2 3; do
		values "$seed" "$2" -4 4 >new.bin
		run_only scenario "$1" new.bin expected.bin
		replay -i x=new.bin -O y=actual.bin --repeat 2
		expect_same "$1 on input $seed" expected.bin actual.bin
	done
}

expect_recorded() { # scenario, count of input values, options
	values 1 "$2" 0 1 >in.bin
	expect_quiet capture_scenario "$1" "${@:3}"
	expect_replays "$1" "$2"
}

expect_refused() { # scenario, pattern, options
	rm -f x.gro
	values 1 64 0 1 >in.bin
	expect_failure 1 "$2" capture_scenario "$1" "${@:3}"
	[ ! -e x.gro ] || fail "$1: an object was written"
}

expect_in_xml() { # pattern
	grdump --xml x.gro >x.xml
	expect_match "$1" x.xml
}

expect_domain() { # port, its domain as grdump shows it or nothing
	grdump x.gro >dump
	expect_equal "the domain of $1" "${2-}" \
		"$(sed -n "/  $1 [a-z0-9]*\[/{n;s/^ *domain: //p}" dump)"
}
