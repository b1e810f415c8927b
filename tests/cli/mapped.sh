#!/usr/bin/env bash
# A large file is mapped. That changes no result, and one that changes meanwhile gives none.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command python3
# The output `weights` is a large upload, which has a page of zeros and starts within a page.
python3 - "$fixtures/v1/echo.xml" >large.xml <<-'END'
	import random, sys
	size, start, step = 9 << 20, 0x1000010, 1 << 16
	weights = bytearray(random.Random(1).randbytes(size))
	weights[1 << 20:(1 << 20) + 8192] = bytes(8192)
	open("weights.bin", "wb").write(weights)
	region = f'address="0x1000000" size="{size + 4096}" access="r"/>'
	upload = "".join(f'<bytes address="{start + at}">{weights[at:at + step].hex()}</bytes>' for at in range(0, size, step))
	print(open(sys.argv[1]).read()
	      .replace("0x10030", "0x20100")
	      .replace("<port", f"<buffer {region}<port", 1)
	      .replace("<entry", f'<port name="weights" role="output" type="uint8" shape="{size}" address="{start}"/><entry', 1)
	      .replace("<upload>", f'<map {region}<upload packing="none">{upload}</upload><upload>', 1)
	      .replace("<copy-out", '<copy-out port="weights"/><copy-out', 1))
END
printf 12345678 >in.bin
grlink -O0 -o plain.gr large.xml

# A pipe is never mapped. The test vector holds what a replay within grlink made of the weights.
grlink --vector 1 -o linked.gr plain.gr
grlink --vector 1 -o piped.gr <(cat plain.gr)
cmp linked.gr piped.gr
grverify -q plain.gr linked.gr
grrun linked.gr --self-test >/dev/null
grrun linked.gr -i in=in.bin -O weights=out.bin
cmp weights.bin out.bin
cmp <(grdump --xml plain.gr) <(grdump --xml - <plain.gr)

cp linked.gr own.gr
grpatch --to mali-g52 -o own.gr own.gr
cmp linked.gr own.gr
grpatch --to mali-g31 -o patched.gr linked.gr
grpatch --to mali-g31 -o own.gr own.gr
cmp patched.gr own.gr
grrun own.gr --self-test >/dev/null

cp plain.gr damaged.gr
set_bytes damaged.gr $((5 << 20)) 'damage'
expect_failure 1 '\[checksum\]$' grverify damaged.gr

# Each tool has the file mapped by the time that it opens the pipe, and goes on after the change.
mkdir vector
mkfifo vector/in.bin
while_open() { # shell command that changes used.gr, command
	local status=0
	cp plain.gr used.gr
	echo old >result
	{ bash -c "$1" && cat in.bin >&3; } 3>vector/in.bin &
	"${@:2}" || status=$?
	# Opening the pipe lets the writer go on, if the tool never did.
	wait $! 4<>vector/in.bin
	return $status
}

expect_refusal() { # pattern, shell command, command
	expect_failure 1 "^$3: used.gr: $1" while_open "${@:2}"
	expect_equal "$2: the output" old "$(cat result)"
	expect_absent none
}

for tool in 'grrun used.gr -i in=vector/in.bin -O weights=result' 'grlink --vector vector -o result used.gr'; do
	read -ra command <<<"$tool"
	expect_refusal 'it was truncated' ': >used.gr' "${command[@]}"
	expect_refusal 'it was changed while' 'cp damaged.gr used.gr' "${command[@]}"
	expect_refusal 'it was changed while' \
		'touch -r used.gr time && cp damaged.gr used.gr && touch -r time used.gr' "${command[@]}"
	while_open : "${command[@]}"
	mv result expected
	while_open 'cp damaged.gr new.gr && mv new.gr used.gr' "${command[@]}"
	cmp expected result
done
