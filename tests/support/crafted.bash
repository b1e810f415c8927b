# What the tests of grverify and of the limits share.
# shellcheck shell=bash
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"
need_command /usr/bin/python3

# shellcheck disable=SC2034 # for the scripts that source this
echo=$fixtures/v1/echo.xml

craft() { # name...
	"$top_srcdir/tests/support/craft.py" "$fixtures/v1/echo.gr" "$@"
}

# Leaves job.xml: one real compute job, with no ports. Sets $job and $shader to their addresses.
make_compute_job() {
	grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o classify.gro
	"$top_builddir/tests/fuzz/carve" classify.gro classify
	grdump --xml classify-3.gr >job.xml
	# shellcheck disable=SC2034 # for the scripts that source this
	read -r job shader < <(grdump --json job.xml | jq -r '.chains[0].jobs[0] | "\(.address) \(.shader)"')
}

little_endian() { # 64-bit number
	printf '%016x' "$1" | fold -w 2 | tac | tr -d '\n'
}

# Prints XML with more bytes uploaded just before its job.
with_bytes() { # file, then pairs of address and hexadecimal digits
	local file=$1 uploads=
	for ((i = 2; i < $#; i += 2)); do
		uploads+=$(printf '<upload><bytes address="%#x">%s</bytes></upload>' "${@:i:2}")
	done
	sed "s|<run-job|$uploads&|" "$file"
}

# All that grverify finds, as "level rule" on each line. Its status must agree.
findings() { # grverify's arguments
	local status=0
	grverify --json "$@" >report.json 2>stderr || status=$?
	expect_equal "the status for $*" "$(jq 'if .ok then 0 else 1 end' report.json)" "$status"
	jq -r '.files[].findings[] | "\(.level) \(.rule)"' report.json
}

expect_findings() { # expected, grverify's arguments
	findings "${@:2}" >found
	[ "$(cat found)" = "$1" ] || fail "${*:2}: expected '$1', got '$(cat found)': $(cat stderr)"
}

make_key() { # name; leaves NAME.key and NAME.pub
	need_command openssl
	openssl genpkey -algorithm ed25519 -out "$1.key"
	openssl pkey -in "$1.key" -pubout -out "$1.pub"
}
