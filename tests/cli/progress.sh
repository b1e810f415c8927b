#!/usr/bin/env bash
# Long work shows progress on a terminal, and leaves nothing of it there.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"
need_command script

good=$fixtures/v1/echo.xml

# Takes out each line of progress that is cleared before anything else is sent.
expect_left() { # file with what the screen must hold
	sed -Ez 's/(\r\x1b\[K\x1b\[\?7l[a-zA-Z0-9, ]+: [0-9][^\x1b\n]*\x1b\[\?7h)+\r\x1b\[K//g; s/\r\n/\n/g' sent >left
	cmp left "$1" || fail "the terminal was left with: $(cat -v left)"
}

expect_shown() { # activities
	local what
	for what; do
		expect_match "$what: [0-9]+%" sent
	done
}

on_terminal "grlink -o echo.gr '$good'"
expect_shown 'scanning XML' 'reading XML' deflating writing
expect_left /dev/null
on_terminal 'grdump --xml echo.gr >again.xml'
expect_shown inflating 'writing XML'
expect_match 'writing XML: 100%' sent
expect_left /dev/null

# Results and messages start on a clean line, even when they come through a pipe.
{ cat "$good" && printf '%100000s' ''; } >long.xml
grdump --xml long.xml >expected
on_terminal 'grdump --xml long.xml'
expect_shown reading
expect_left expected
on_terminal 'cat long.xml | grdump --xml - | cat'
expect_match 'reading: 64.0 KiB' sent
expect_left expected
sed 's/<copy-out/<copy-up/' "$good" >bad.xml
expect_failure 1 'not an action' grverify bad.xml
on_terminal '! grverify bad.xml'
expect_shown 'reading XML'
expect_left stderr

# Each tool's own long loops. What it prints must be as it is with no terminal.
shows() { # shell command, activities
	bash -c "$1" >expected
	on_terminal "$1"
	expect_shown "${@:2}"
	expect_left expected
}
copy_in "$good" other.xml
shows "grlink --stats -o both.gr '$good' other.xml" merging 'following pointers'
expect_match 'optimising pass: 16 of 16' sent
shows 'grverify echo.gr' 'checking jobs'
grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o classify.gro
shows 'grpatch -n --to mali-g71 classify.gro' 'converting jobs'
shows 'grdump --diff echo.gr both.gr' 'listing jobs' disassembling
shows 'grdump --html -o page.html echo.gr'
expect_match 'timing on the software GPU, job: 1' sent
grlink --vector 1 -o tested.gr echo.gr
for options in --self-test "-i in=<(printf 12345678) --stats"; do
	shows "grrun tested.gr --repeat 2 $options"
	expect_match 'round 2 of 2, job: 2' sent
done

# Work that runs no job: drawing a vector's weights, and copying them to the GPU.
cat >weights.xml <<END
<recording version="1" kind="container" gpu="mali-g52">
<map address="0x100000" size="0x300000" access="r"/>
<port name="w" role="weight" type="float32" shape="786432" address="0x100000"/>
<port name="out" role="output" type="float32" shape="1" address="0x100000"/>
<entry name="copy"><copy-in port="w"/><copy-out port="out"/></entry>
</recording>
END
on_terminal 'grlink -O0 --vector 1 -o weights.gr weights.xml'
expect_shown 'drawing test values'
expect_match 'MiB written to GPU memory: 3' sent

expect_silence() { # shell command
	on_terminal "$1"
	[ ! -s sent ] || fail "$1: the terminal was sent: $(cat -v sent)"
}

expect_silence 'TERM=dumb grlink -o out.gr echo.gr'
expect_silence 'GR_PROGRESS_INTERVAL=3600s grlink -o out.gr echo.gr'
expect_silence 'grlink -o out.gr echo.gr 2>log && cat log'
# shellcheck disable=SC2016 # for the inner shell
expect_silence 'set -m; grlink -o out.gr echo.gr & set +m; wait $!'
