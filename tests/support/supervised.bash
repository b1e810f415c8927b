# What the tests of signatures, recovery and preemption share.
# shellcheck shell=bash
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

# shellcheck disable=SC2034 # for the scripts that source this
programs=$top_builddir/tests/gr

# Makes NAME.gro from each of the examples' traces.
import_examples() {
	local name
	for name in classify train; do
		grrec-capture --from raw "$top_srcdir/examples/traces/$name" -o "$name.gro"
	done
}

write_value_job() { # target's low bytes, as hexadecimal in memory order
	printf '%s' 00000000000000000000000000000000 05000100000000000000000000000000 \
		"${1}0000000000" 0700000000000000
}

# Prints a recording whose three jobs rotate three 64-bit words by one place. So running any part
# of it twice, or not at all, shows. The words are in the ports `in` and `out`, or in the port
# `words`, which is state.
rotation() { # ports|state, actions to put before the last job
	local job targets=(080002 100002 000002)
	cat <<-END
		<recording version="1" kind="container" gpu="mali-g52" source="rotation">
		<map address="0x10000" size="0x1000" access="rw"/>
		<map address="0x20000" size="0x1000" access="rw"/>
		<map address="0x21000" size="0x1000" access="r"/>
	END
	if [ "$1" = state ]; then
		echo '<port name="words" role="state" type="uint64" shape="3" address="0x20000"/>'
	else
		echo '<port name="in" role="input" type="uint64" shape="3" address="0x20100"/>'
		echo '<port name="out" role="output" type="uint64" shape="3" address="0x20000"/>'
	fi
	echo '<entry name="init">'
	[ "$1" != state ] || echo '<copy-in port="words"/>'
	cat <<-END
		<reset/>
		<write register="JOB_IRQ_MASK" value="0xffffffff"/>
		<write register="MMU_IRQ_MASK" value="0xffffffff"/>
		<write register="SHADER_PWRON_LO" value="0x3"/>
		<wait register="SHADER_READY_LO" value="0x3" mask="0x3" timeout-us="100000"/>
		<set-page-table format="lpae" config="0x0"/>
		</entry><entry name="rotate">
	END
	if [ "$1" = state ]; then
		echo '<copy address="0x20100" source="0x20000" size="24"/>'
	else
		echo '<copy-in port="in"/>'
	fi
	for job in 0 1 2; do
		[ $job != 2 ] || echo "${2-}"
		cat <<-END
			<upload><bytes address="0x10000">$(write_value_job "${targets[job]}")</bytes></upload>
			<copy address="0x10030" source="$((0x20100 + 8 * job))" size="8"/>
			<origin line="$((job + 1))"/>
			<run-job head="0x10000" slot="1" cores="0x3" flags="0x83300" timeout-us="500000"/>
		END
	done
	if [ "$1" = state ]; then echo '<copy-out port="words"/>'; else echo '<copy-out port="out"/>'; fi
	echo '</entry></recording>'
}

link_rotation() { # container, rotation's arguments...
	rotation "${@:2}" >rotation.xml
	grlink -O0 -o "$1" rotation.xml
	printf aaaaaaaabbbbbbbbcccccccc >abc
}

expect_words() { # what, a letter for each word, file
	expect_equal "$1" "$2" "$(tr -s a-c <"$3")"
}
