# The files that the ports' tests replay. Source tests/common.bash first.
# shellcheck shell=bash disable=SC2154

# Makes classify.gr from the committed trace, its inputs, and grrun's output, `expected`.
prepare_classifier() { # [trace]
	grrec-capture --from raw "$top_srcdir/examples/traces/${1:-classify}" -o classify.gro
	grlink -o classify.gr classify.gro
	"$top_builddir/examples/noise" 1 4140 weights.bin
	"$top_builddir/examples/noise" 2 $((28 * 28)) image.bin
	grrun classify.gr --input-dir . -O probabilities=expected
}

# Adds, to the files of prepare_classifier, containers that pry, break the rules or wait long.
prepare_hostile() { # GPU, a register that gives the address of the page tables
	local address
	grdump --xml classify.gr >classify.xml
	address=$(sed -n 's/.*<map address="\([^"]*\)".*/\1/p' classify.xml | sed -n 1p)
	cat >snoop.xml <<-END
		<recording version="1" kind="object" gpu="$1">
		  <port name="loot" role="output" type="uint8" shape="1048576" address="$address"/>
		  <entry name="look">
		    <map address="$address" size="0x100000" access="rw"/>
		    <copy-out port="loot"/>
		  </entry>
		</recording>
	END
	grlink -O0 -o snoop.gr snoop.xml
	sed 's/size="0x100000"/size="0x40000000"/' snoop.xml | grlink -O0 -o greedy.gr -
	sed "/<entry name=\"classify\">/a <write register=\"$2\" value=\"0x40000\"/>" classify.xml |
		"$top_builddir/tests/board/forge" - hostile.gr
	sed 's/timeout-us="[0-9]*"/timeout-us="60000000"/' classify.xml | grlink -O0 -o patient.gr -
	head -c 1000 classify.gr >short.gr
	copy_in "$top_srcdir/tests/board/linux_ports.guest" .
}
