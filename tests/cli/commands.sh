#!/usr/bin/env bash
# What every command promises, and grrun's files.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

for tool in grrec-capture grlink grverify grdump grpatch grrun; do
	$tool --help >help
	expect_match "^Usage: $tool " help
	$tool --version >version
	expect_match "^$tool \(GPUReplay\) [0-9.]+$" version
	expect_failure 2 "^$tool: " $tool
	expect_failure 2 "^$tool: .*no-such" $tool --no-such
	# The manual has every long option.
	grep -oE -- '--[a-z][a-z-]+' help | sort -u | grep -vE -- '--(help|usage|version)' >options
	while read -r option; do
		expect_match "Fl ${option#-}( |$)" "$top_srcdir/man/$tool.1"
	done <options
done
expect_failure 2 "takes a size .* not '12Q'" grverify --max-gpu-mem 12Q x.gr
expect_failure 2 "takes one of mali-g31, " grrun --gpu adreno x.gr
expect_failure 2 "takes drop-accesses, .* or best-zlib, not 'nope'" grlink --disable nope -o x.gr x.gro
expect_failure 2 "takes 0 or 2" grlink -O7 -o x.gr x.gro
expect_failure 1 'x\\x1b\[2J: cannot open' grdump $'x\e[2J'

grlink -o echo.gr "$fixtures/v1/echo.xml"
cp echo.gr copy.gr
expect_failure 2 'echo.gr is named twice, as an input and as -o' grlink -o echo.gr ./echo.gr
echo 'entries: [{name: all}]' >kept
cp kept kept.copy
for call in 'grlink -m kept -o kept' 'grrun --labels kept -O out=kept' 'grrun --key kept -O out=kept' \
	'grrun --restore kept -O out=kept' 'grrun --labels out=kept --dump-memory kept' \
	'grrun --expect kept --save-checkpoint kept'; do
	# shellcheck disable=SC2086 # a call is several words
	expect_failure 2 'kept is named twice' $call echo.gr
done
cmp kept kept.copy
for call in 'grlink -o x.gr -' 'grlink -o x.gr -m -' 'grlink -o x.gr --sign -' 'grverify -' \
	'grverify --policy -' 'grverify --key -' 'grdump --diff -' 'grrun -i in=-'; do
	# shellcheck disable=SC2086 # a call is several words
	expect_failure 2 'standard input can supply only one file' $call - <echo.gr
done
expect_equal 'statistics after a header' "$(wc -c <echo.gr)" \
	"$(grlink --emit object --header - --stats -o x.o echo.gr | tail -1 | jq .container_bytes)"
expect_failure 2 'only one of -o and --stats' grlink --stats -o /dev/stdout echo.gr
expect_failure 1 'nowhere/x.gr: cannot write' grlink -o nowhere/x.gr echo.gr
expect_failure 1 'cannot write: No space' grlink -o /dev/full echo.gr
expect_failure 1 'standard output: cannot write' sh -c 'grdump --xml echo.gr >/dev/full'

printf 12345678 >in.bin
expect_equal pipes 12345678 "$(grrun echo.gr -i in=- -O out=- <in.bin)"
expect_equal 'container on standard input' 12345678 "$(grrun - --input-dir . -O out=- <echo.gr)"
expect_equal 'init is implied' 12345678 "$(grrun echo.gr --entry infer --input-dir . -O out=-)"
expect_equal repeats 6 "$(grrun echo.gr --input-dir . --entry infer --entry infer --repeat 3 --stats | jq .jobs)"
cp in.bin both.bin
for stream in 1 2; do
	echo before >log
	sh -c "grrun echo.gr -i in=both.bin -O out=/dev/fd/$stream $stream>>log"
	expect_equal 'a redirection is appended to' "before"$'\n'"$(cat both.bin)" "$(cat log)"
done
ln -s both.bin link.bin
grrun echo.gr -i in=<(printf abcdefgh) -O out=link.bin
expect_equal 'a link is followed' abcdefgh "$(cat both.bin)"

printf 123 >short.bin
expect_failure 1 "short.bin: it holds 3 bytes, but port 'in' takes 8" grrun echo.gr -i in=short.bin
expect_failure 1 "port 'in': it needs float32\[2\], and none was supplied" grrun echo.gr -O out=out.bin
expect_failure 1 "no port 'inn'" grrun echo.gr -i inn=in.bin
expect_failure 1 "no entry 'train'" grrun echo.gr --entry train
expect_failure 1 "port 'out' is an output" grrun echo.gr -i out=in.bin
expect_failure 1 "port 'out': no entry of this run" grrun echo.gr --entry init -O out=out.bin
expect_failure 1 'nowhere: cannot open' grrun echo.gr --input-dir nowhere
expect_failure 2 'as the container and as -O' grrun echo.gr -i in=in.bin -O out=echo.gr
expect_absent out.bin
cmp echo.gr copy.gr

/usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"
/usr/bin/python3 - <<'END'
import numpy
numpy.save("good.npy", numpy.array([[1.5, -2]], "float32"))
numpy.save("double.npy", numpy.array([1.5], "float64"))
numpy.save("big.npy", numpy.array([1.5, -2], ">f4"))
END
grrun echo.gr -i in=good.npy -O out=out.npy
expect_equal NumPy 'float32 [1.5, -2.0]' \
	"$(/usr/bin/python3 -c 'import numpy; a = numpy.load("out.npy"); print(a.dtype, a.tolist())')"
expect_failure 1 "its shape is \(1\), but port 'in' takes float32" grrun echo.gr -i in=double.npy
grrun echo.gr -i in=big.npy --expect good.npy
cp in.bin raw.npy
expect_failure 1 'not a NumPy file' grrun echo.gr -i in=raw.npy
