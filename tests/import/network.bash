# Takes one real trace from raw files to right answers, and holds it to the optimiser's targets.
# shellcheck shell=bash
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

check_elf() { # file, output port
	readelf -a "$1" >listing 2>warnings
	nm -S "$1" >symbols 2>>warnings
	[ ! -s warnings ] || fail "$1: $(cat warnings)"
	expect_match ' T infer$' symbols
	expect_match " A $2\$" symbols
}

check_round_trip() { # file
	grdump --xml "$1" >dump.xml
	xmllint --noout --schema "$top_srcdir/lib/recording/xml/recording.xsd" dump.xml 2>/dev/null ||
		fail "$1: its XML is not in the schema"
	grlink -O0 -o again.gr dump.xml
	cmp "$1" again.gr
}

stat_of() { # file, key
	jq -e ".$2" "$1"
}

check_network() { # name, one-time jobs, repeated jobs, input port, output port, largest file
	local name=$1 once=$2 repeated=$3 input=$4 output=$5 largest=$6 file seed
	need_oracle
	need_command readelf nm xmllint xz

	grrec-capture --from kbase "$traces/$name" -o net.gro
	grlink -O0 -o faithful.gr net.gro
	grlink --strip -o small.gr net.gro
	grlink --fuse-jobs -o fused.gr net.gro
	grverify -q net.gro faithful.gr small.gr fused.gr
	expect_equal "entries" "init $once infer $repeated" \
		"$(grdump --json -s net.gro | jq -r '[.entries[] | .name, .job_count] | join(" ")')"
	for file in net.gro faithful.gr small.gr; do
		check_elf $file "$output"
	done
	for file in faithful.gr small.gr fused.gr; do
		check_round_trip $file
	done
	grdump -d net.gro >listing
	expect_match '\*FMA\.f32' listing

	# Each seed draws new weights, and answers two inputs in one process, the first of them twice.
	for seed in 1 2 3; do
		"$shared/oracle" make "$name" second --weights $seed --input $((seed + 10))
		"$shared/oracle" make "$name" first --weights $seed --input $seed
		"$top_builddir/tests/import/infer-each" small.gr first $seed \
			"first/$input.bin" a.bin "second/$input.bin" b.bin "first/$input.bin" again.bin
		"$shared/oracle" check first a.bin
		"$shared/oracle" check second b.bin
		cmp a.bin again.bin
		! cmp -s a.bin b.bin || fail "two inputs gave one answer"
		# The sanitizers slow the model several times, and more seeds show them nothing new.
		[ -z "$SANITIZER_FLAGS" ] || break
	done

	for file in faithful small fused; do
		grrun $file.gr --input-dir first -O "$output=$file.bin" --stats \
			--timing-seed ${#file} --page-seed ${#file} >$file.json
		cmp a.bin $file.bin
	done
	grrun small.gr --input-dir first --entry init --stats >init.json

	local recorded_ns init_accesses size
	recorded_ns=$(awk -F, '{ sum += $1 } END { printf "%.0f", sum }' "$traces/$name/gr_io_history")
	init_accesses=$(stat_of init.json register_accesses)
	size=$(wc -c <small.gr)
	expect_equal "jobs" $((once + repeated)) "$(stat_of small.json jobs)"
	expect_equal "fused jobs" $((once + 1)) "$(stat_of fused.json jobs)"
	expect_at_most "time not in -O0" $((recorded_ns / 10)) \
		$((recorded_ns - $(stat_of faithful.json delay_ns)))
	expect_at_most "delays" $((recorded_ns / 1000)) "$(stat_of small.json delay_ns)"
	expect_at_most "accesses" $((12 * repeated + 8)) \
		$(($(stat_of small.json register_accesses) - init_accesses))
	expect_at_most "fused accesses" 20 $(($(stat_of fused.json register_accesses) - init_accesses))
	expect_at_most "working memory" 65535 "$(stat_of small.json working_bytes)"
	expect_at_most "size" "$largest" "$size"
	expect_at_most "size beside xz" "$(cat "$traces/$name"/gr_* | xz -9 | wc -c)" "$size"
}
