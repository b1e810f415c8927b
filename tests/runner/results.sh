#!/bin/bash
# grrun's --labels and --expect.
# shellcheck source=tests/support/tensors.bash
. "${top_srcdir:?}/tests/support/tensors.bash"
need_python array
need_command jq

floats() { # value...
	/usr/bin/python3 -c 'import array, sys
sys.stdout.buffer.write(array.array("f", map(float, sys.argv[1:])))' "$@"
}

run() { # options
	grrun x.gr -i x=x.bin "$@"
}

make_mirror float32 '1 7'
floats 0.25 nan 2 -1 2 0.5 -3 >x.bin
printf '%s\n' ant bee 'tabby cat' dog $'e\e[2J"l' fox gnu >labels.txt
expect_equal "the top five" "$(
	cat <<-'END'
		    2.000000     2  tabby cat
		    2.000000     4  e\x1b[2J"l
		    0.500000     5  fox
		    0.250000     0  ant
		   -1.000000     3  dog
	END
)" "$(run --labels labels.txt)"
{ printf '\357\273\277' && sed 's/$/\r\n/' labels.txt; } >windows.txt
expect_equal "a file from Windows" "$(run --labels labels.txt)" "$(run --labels y=- <windows.txt)"
expect_equal "as JSON" '[7,{"index":4,"score":2,"label":"e\u001b[2J\"l"},null]' \
	"$(run --labels labels.txt --top 9 --stats | jq -c '.classes | [length, .[1], .[6].score]')"

# A line of one space is a label. An empty one is too, if the count needs it and it is not the last.
printf '\r\nb\r\n \r\nd\r\ne\r\nf\r\n \r\n\r\n' >alphabet.txt
expect_equal "an alphabet" '["","b"," ","d","e","f"," "]' \
	"$(run --labels alphabet.txt --top 7 --stats | jq -c '.classes | sort_by(.index) | map(.label)')"
{ head -n 6 labels.txt && echo; } >padded.txt
expect_failure 1 'it has 6 labels' run --labels padded.txt
sed '3i\ ' labels.txt >spaced.txt
expect_failure 1 'it has 8 labels' run --labels spaced.txt

head -n 6 labels.txt >short.txt
expect_failure 1 "short.txt: it has 6 labels, but port 'y' is float32\[1, 7\]" run --labels short.txt
expect_failure 1 'it has no labels' run --labels /dev/null
expect_failure 1 'x.bin: byte 0: not UTF-8 text' run --labels x.bin
expect_failure 1 'absent: cannot open' run --labels absent
expect_failure 1 "port 'x': no entry of this run gives it out" run --labels x=labels.txt
expect_failure 2 'standard output can take only' run --labels labels.txt -O y=-
expect_failure 2 'standard input can supply only' run --labels - --expect y=-
expect_failure 2 'need a whole run' grrun x.gr --self-test --expect x.bin

# The tolerance is a share of the largest expected magnitude, here 3.
floats 0.25 nan 2 -1 2 0.52 -3 >near=by.bin
floats 0.25 1 2 -1 2 0.5 -3 >number.bin
run --expect x.bin -O y=y.npy
expect_quiet run --expect y=y.npy
expect_quiet run --expect near=by.bin --tolerance 0.007
expect_failure 1 "near=by.bin: port 'y', byte 20: .*0.519999981 and 0.5" \
	run --expect near=by.bin --tolerance 0.006 -O y=never.bin
[ ! -e never.bin ] || fail "an output was written"
expect_failure 1 'byte 20' run --expect near=by.bin
expect_failure 1 'byte 4: .*nan' run --expect number.bin --tolerance 100
expect_failure 1 'labels.txt: it holds [0-9]+ bytes' run --expect labels.txt

more_ports='<port name="z" role="output" type="float32" shape="1" address="0x10008"/>' \
	more_actions='<copy-out port="z"/>' make_mirror float32 '1 7'
floats 2 >z.bin
expect_equal "the output that fits" "    2.000000     2  tabby cat" "$(run --labels labels.txt --top 1)"
expect_quiet run --expect z=z.bin --expect y=x.bin
expect_failure 1 'this run has 2 outputs; .* --expect PORT=FILE' run --expect x.bin
