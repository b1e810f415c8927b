#!/usr/bin/env bash
# Strict caches change no result of a real trace or a capture, however grlink optimises it.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

check_levels() { # object, output port, option of grrun...
	local level
	grlink -O0 -o plain.gr "$1"
	grrun plain.gr "${@:3}" -O "$2=expected"
	for level in -O0 -O2 --fuse-jobs; do
		grlink "$level" -o strict.gr "$1"
		grrun --strict-caches strict.gr "${@:3}" -O "$2=actual"
		cmp expected actual || fail "$1 with $level lacks a flush"
	done
}

write_value() { # the job's address, its target as four hex digits, little-endian
	echo "<bytes address=\"$1\">00000000 00000000 0000000000000000 05000100 00000000
		0000000000000000 ${2}020000000000 07000000 00000000 0102030405060708</bytes>"
}

# Two jobs that each fill a word of `out`, and then some more actions.
two_jobs() { # the first's flags, the second's, XML
	sed -e 's/relocatable/fixed-address/; /<port name="in"/d; /<port name="out"/s/shape="2"/shape="4"/' \
		-e '/<entry name="infer">/q' "$fixtures/v1/echo.xml"
	cat <<-END
		<upload>$(write_value 0x10000 0000) $(write_value 0x10040 0800)</upload>
		<run-job head="0x10000" slot="1" cores="0x3" flags="$1" timeout-us="500000"/>
		<run-job head="0x10040" slot="1" cores="0x3" flags="$2" timeout-us="500000"/>
		${3-}<copy-out port="out"/></entry></recording>
	END
}

# With no flush the result is wrong, but only with the option.
two_jobs 0 0 >none.xml
grlink -o none.gr none.xml
expect_equal "no flush" 01020304050607080102030405060708 \
	"$(grrun none.gr -O out=- | od -An -v -tx1 | tr -d ' \n')"
expect_equal "no flush, strictly" 00000000000000000000000000000000 \
	"$(grrun --strict-caches none.gr -O out=- | od -An -v -tx1 | tr -d ' \n')"

# grlink keeps a flush action that is needed, and a flush that only the last of fused jobs has.
two_jobs 0 0 '<flush scope="caches"/>' >action.xml
check_levels action.xml out
two_jobs 0x300 0x3000 >last.xml
check_levels last.xml out
expect_equal "fused jobs" 1 "$(grrun strict.gr --stats | jq .jobs)"

mkdir classify train
for port in {classify,train}/weights=4140 classify/image=784 train/images=$((4 * 784)) train/labels=40; do
	"$top_builddir/examples/noise" ${#port} "${port#*=}" "${port%=*}.bin"
done
for capture in classify=probabilities classify-v3d=probabilities train=weights; do
	grrec-capture --from raw "$top_srcdir/examples/traces/${capture%=*}" -o capture.gro
	check_levels capture.gro "${capture#*=}" --input-dir "${capture%%[-=]*}" --repeat 2
done
"$top_builddir/examples/noise" 7 128 in.bin
check_levels "$top_srcdir/tests/support/lookup.xml" out -i in=in.bin

# AlexNet takes half a minute and 2 GB.
need_oracle
networks=(mnist=sync10)
[ -n "$SANITIZER_FLAGS" ] || networks+=(mobilenet=sync139)
[ -z "${GR_ALL_TRACES-}" ] || networks+=(alexnet=sync18)
for network in "${networks[@]}"; do
	name=${network%=*}
	grrec-capture --from kbase "$traces/$name" -o "$name.gro"
	"$shared/oracle" make "$name" "$name"
	check_levels "$name.gro" "${network#*=}" --input-dir "$name"
	"$shared/oracle" check "$name" actual
done
