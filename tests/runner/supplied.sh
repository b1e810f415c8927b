#!/usr/bin/env bash
# Each file and option that a user supplies is used, or the call is refused.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

/usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"

# The output is the bytes of `fixed`, `bias`, the named input and `spare`.
link_net() { # the input's name, more XML
	grlink -o net.gr - <<-END
		<recording gpu="mali-g52"><map address="0x10000" size="0x1000" access="rw"/>
		<port name="fixed" role="weight" binding="value" type="uint8" shape="1" address="0x10000"/>
		<port name="bias" role="weight" binding="both" type="uint8" shape="1" address="0x10001"/>
		<port name="$1" role="input" type="uint8" shape="1" address="0x10002"/>
		<port name="spare" role="state" binding="both" type="uint8" shape="1" address="0x10003"/>
		<port name="unread" role="input" type="uint8" shape="1" address="0x10004"/>
		<port name="y" role="output" type="uint8" shape="4" address="0x10000"/>
		<entry name="init"><upload><bytes address="0x10000">66622e73</bytes></upload>
		<copy-in port="bias"/><copy-in port="spare"/></entry>
		<entry name="front"><copy-in port="$1"/><copy-out port="spare"/></entry>
		<entry name="back"><copy-out port="y"/></entry>${2-}
		</recording>
	END
}

# Each of the other files holds the byte N.
make_folder() { # name...
	local name
	rm -rf in && mkdir in && printf x >in/x.bin
	for name; do
		mkdir -p "$(dirname "in/$name")" && printf N >"in/$name"
	done
}

save_arrays() { # file, name...
	/usr/bin/python3 -c 'import numpy, sys
numpy.savez(sys.argv[1], **{name: [ord("A")] for name in sys.argv[2:]})' "$@"
}

expect_result() { # bytes
	expect_equal "from $(echo in/*)" "$1" "$(grrun net.gr --input-dir in -O y=-)"
	grlink --vector in -o tested.gr net.gr
	grdump --xml tested.gr | tr -d ' \n' >tested.xml
	expect_match "$(printf %s "$1" | od -An -tx1 | tr -d ' ')" tested.xml
}

expect_refusal() { # pattern
	expect_failure 1 "$1" grrun net.gr --input-dir in
	expect_failure 1 "$1" grlink --vector in -o never.gr net.gr
}

link_net x
make_folder notes.txt ._x.bin old/other.bin && expect_result fbxs
make_folder bias.BIN bias.txt && expect_result fNxs
make_folder && save_arrays in/all.npz bias spare && expect_result fAxA
make_folder && save_arrays in/bias.npz arr_0 && expect_result fAxs
make_folder && echo 'P2 1 1 255 80' >in/bias.pgm && expect_result fPxs
while IFS='|' read -r name pattern; do
	make_folder "$name" && expect_refusal "$pattern"
done <<'END'
bais.bin|in/bais.bin: there is no port 'bais'
Bias.bin|there is no port 'Bias', but there is 'bias'
fixed.bin|in/fixed.bin: port 'fixed' is recorded by value
unread.bin|port 'unread' is read by no entry
x.npy|in/x.bin: in/x.npy is there too
bias.npy.gz|in/bias.npy.gz: it is named after port 'bias'
bias|in/bias: it is named after port 'bias'
END
make_folder bias.bin spare.bin other.bin
expect_equal "with every port supplied" fNxN "$(grrun net.gr --input-dir in -O y=- 2>said)"
expect_match 'note: in/other.bin: not an input' said
make_folder && ln -s nowhere in/bias.bin && expect_refusal 'in/bias.bin: cannot open'
make_folder && save_arrays in/all.npz bias bais && expect_refusal "all.npz: there is no port 'bais'"
make_folder && save_arrays in/all.npz bias x && expect_refusal 'in/x.bin is there too'

# The folder's files that the command line names have their use.
make_folder other.bin
grrun net.gr --input-dir in -i x=in/other.bin -O y=in/result.bin
grrun net.gr --input-dir in -i x=in/other.bin --expect in/result.bin
expect_equal 'with -i' fbNs "$(cat in/result.bin)"
mkdir empty && printf x >x
expect_failure 1 'empty: no file here is named after a port' grrun net.gr -i x=x --input-dir empty

save_arrays all.npz x spare
expect_equal 'one file for two ports' fbAA "$(grrun net.gr -i x=all.npz -i spare=all.npz -O y=-)"
expect_failure 1 "an array for port 'spare' too" grrun net.gr -i x=all.npz
expect_failure 1 'would lose its other arrays' grrun net.gr -i x=x -i spare=all.npz -O spare=all.npz

make_folder
expect_failure 1 "port 'x' is read by no entry" grrun net.gr -i x=x --entry back
expect_failure 1 "port 'x' is read by no entry" grrun net.gr --input-dir in --entry back
expect_failure 1 "port 'x' is already supplied" grrun net.gr -i x=x -i x=x
expect_failure 1 "port 'y': no entry of this run" grrun net.gr -i x=x --entry front --expect y=x
expect_failure 1 'only init, which --repeat' grrun net.gr --entry init --repeat 2
for option in --input-dir --labels --key --restore --save-checkpoint --dump-memory; do
	expect_failure 2 "$option is given twice" grrun net.gr $option a $option b
done
expect_failure 2 '--top needs --labels' grrun net.gr --top 1
expect_failure 2 '--tolerance needs' grrun net.gr --tolerance 1
expect_failure 2 'saves no port' grrun net.gr --stop-after-job 1 -O y=never
expect_failure 2 'second retry' grrun net.gr --retries 1 --retry-delay 1s

for case in 'fixed=recorded by value' 'unread=read by no entry' 'x=given twice'; do
	expect_failure 1 "test vector 0: port '${case%=*}' is ${case#*=}" link_net x \
		"<vector><give port=\"x\"><bytes>00</bytes></give><give port=\"${case%=*}\"><bytes>00</bytes></give></vector>"
done

# Whatever file the message asks for is found, and a name never leads out of the folder.
for name in gpu_0/data_0 /stem/Conv ../x a//b; do
	link_net "$name"
	rm -r in && mkdir in
	expect_failure 1 'none was supplied' grrun net.gr --input-dir in
	make_folder "$(sed 's/.*put \(.*\) in in$/\1/' stderr)" && rm in/x.bin && expect_result fbNs
	make_folder "${name//\//_}.bin" && rm in/x.bin && expect_result fbNs
done
