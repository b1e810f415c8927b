#!/usr/bin/env bash
# No tool harms an input or a file that it was not told to write, and closed streams corrupt nothing.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

mkdir user
cd user
grlink -o echo.gr "$fixtures/v1/echo.xml"
sed 's|role="output"|role="state"|; s|<copy-in port="in"/>|&<copy-in port="out"/>|' \
	"$fixtures/v1/echo.xml" | grlink -o state.gr -
mkdir ports raw
printf 12345678 >in.bin
cp in.bin ports/in.bin
ln in.bin hard.bin
ln -s in.bin soft.bin
ln -s new.bin dangling.bin
echo 'int mine(void);' | tee net.h >raw/trace.grraw
copy_in "$fixtures/signed-v1/echo.gr" signed.gr
copy_in "$fixtures/signed-v1/echo.pub" key.pub
echo 'keys: [key.pub]' >policy.yaml

contents() {
	find . -printf '%p %y %l\n' -type f -exec cksum {} + | sort
}
before=$(contents)

refused() { # pattern, shell command
	if bash -c "$2" >../stdout 2>../stderr; then fail "$2: it was not refused"; fi
	expect_match "$1" ../stderr
	expect_equal "$2: the files" "$before" "$(contents)"
}

run='grrun echo.gr -i in=in.bin'
for name in in.bin ./in.bin ports/../in.bin hard.bin soft.bin '/dev/fd/3 3>>in.bin'; do
	refused 'named twice, as -i and as -O' "$run -O out=$name"
done
refused 'named twice, as -i and as -O' 'grrun echo.gr -i in=- -O out=in.bin <in.bin'
refused 'named twice, as --expect and as -O' "$run --expect ports/in.bin -O out=ports/in.bin"
refused 'named twice' "$run -O out=dangling.bin --dump-memory new.bin"
refused 'named twice, as an input and as -o' 'grlink -o echo.gr - <echo.gr'
refused 'named twice, as an input and as -o' 'grdump -o echo.gr - <echo.gr'
refused 'named twice, as an input and as the header' 'grlink --emit object -o net.o net.h'
refused 'named twice' 'grlink --emit object -o x.h echo.gr'
refused 'named twice, as a file of the program' 'grrec-capture -o soft.bin -- cat in.bin'
refused 'standard output can take only one' "set -o pipefail; $run --stats -O out=/dev/stdout | cat"
refused 'the output would overwrite the model' 'grrec-onnx -o in.bin - <in.bin'
refused 'the output would overwrite the model' 'grrec-onnx -o - in.bin >>soft.bin'
refused 'signature would be lost' 'grpatch --to mali-g31 -o signed.gr signed.gr'

# Inputs that the command line does not name.
refused 'ports/in.bin: this is an input, and -O' 'grrun echo.gr --input-dir ports -O out=ports/in.bin'
refused 'ports/in.bin: this is an input, and -o' 'grlink --vector ports -o ports/in.bin echo.gr'
refused 'key.pub: this is an input, and --json' 'grverify --policy policy.yaml --json=key.pub signed.gr'
for call in 'grlink -o -' grdump grverify 'grpatch --to mali-g31 -o -' 'grpatch --to mali-g31 -n' \
	'grrun -i in=in.bin -O out=-'; do
	refused 'echo.gr: this is an input, and standard output' "$call echo.gr >>echo.gr"
done

# Outputs that it does not name.
refused 'net.h: will not replace' 'grlink --emit object -o net.o echo.gr'
refused 'trace.grraw: will not replace' 'grrec-capture --save-raw raw -o net.gro -- true'

for call in 'grlink -o - echo.gr' 'grlink -o /dev/stdout echo.gr' 'grdump echo.gr' \
	'grverify --json echo.gr' 'grpatch --to mali-g52 -o - echo.gr' "$run -O out=-" \
	"$run -O out=/dev/fd/1" "$run -O out=- --dump-memory core"; do
	refused 'cannot write: Bad file descriptor' "$call >&-"
done
refused 'cannot write: Bad file descriptor' "$run -O out=new.bin --dump-memory /dev/fd/3 3>&-"
refused 'Bad file descriptor' 'grverify --policy - echo.gr <&-'
refused 'Bad file descriptor' 'grverify --policy /dev/stdin echo.gr <&-'
$run -O out=out.bin --trace <&- >&- 2>&-
cmp in.bin out.bin
expect_equal 'messages, with standard error closed' '' "$(grrec-onnx --steps=-1 -o - in.bin 2>&-)"
if bash -c "$run --trace -O out=both 2>both"; then fail "a trace was mixed with a tensor"; fi

# What users do mean.
grlink --emit object -o own.o echo.gr
grlink --emit object -o own.o state.gr
expect_match 'state: ' own.h
grlink --emit object --header net.h -o net.o echo.gr
expect_match NET_CONTAINER_SIZE net.h
for call in '-i in=in.bin -i out=ports/out.bin' '--input-dir ports'; do
	printf abcdefgh >ports/out.bin
	# shellcheck disable=SC2086 # a call is several words
	grrun state.gr $call -O out=ports/out.bin
	cmp in.bin ports/out.bin
done
$run -O out=dangling.bin
[ -L dangling.bin ] || fail "the link was replaced"
cmp in.bin new.bin
echo before >log
$run -O out=/dev/fd/3 3>>log
expect_equal 'a redirection is appended to' $'before\n12345678' "$(cat log)"
