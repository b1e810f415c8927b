#!/usr/bin/env bash
# Files that a release wrote or read still open whole, and still replay.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

for folder in "$fixtures"/v*; do
	for file in "$folder"/echo.{xml,gro,gr}; do
		expect_equal "$file" 'in out table init infer' \
			"$(grdump --json "$file" | jq -r '[.ports[].name, .entries[:2][].name] | join(" ")')"
		grverify -q "$file"
		expect_equal "$file" 12345678 "$(grlink -o - "$file" | grrun - -i in=<(printf 12345678) -O out=-)"
	done
	grrun --self-test "$folder/echo.gr"
done

expect_equal "what version 2 adds" 'bool écho <1>' "$(grdump --json "$fixtures/v2/echo.gr" |
	jq -r '[.ports[2].type, .chains[0].label] | join(" ")')"

expect_equal "what version 3 adds" '[{"low":-1,"high":null,"nan":true},true,["infer"],["infer"]]' \
	"$(grdump --json "$fixtures/v3/echo.gr" |
		jq -c '[.ports[0].domain, .ports[1].overwritten, .entries[2].needs, .entries[2].spoils]')"

expect_equal "what version 4 adds" 'scratch address="0x40000" direct="mappable" took-us="256" chained="true" writes-first' \
	"$(grdump --xml "$fixtures/v4/echo.gro" | grep -oE 'scratch [^/]*|(direct|took-us|chained)="[^"]*"|writes-first' | paste -sd' ')"

# The pixel is 38, 20 and 10 in RGB, which the port's description makes 8, 4 and -4 in BGR.
images=$fixtures/images-v1
printf 'P6 2 1 255\n\x26\x14\x0a\x26\x14\x0a' >two.ppm
grdump --xml "$images/pixel.gr" | cmp - "$images/pixel.xml"
grlink -O0 -o from-xml.gr "$images/pixel.xml"
sed '/<image/d' "$images/pixel.xml" | grlink -O0 -m "$images/pixel.yaml" -o from-manifest.gr -
for file in "$images/pixel.gr" from-xml.gr from-manifest.gr; do
	expect_equal "$file" ' 00 48 00 44 00 c4' "$(grrun "$file" -i in=two.ppm -O out=- | od -An -tx1)"
done

# The policy accepts the signed fixture, and each of its lines alone still does what it did.
policy=$fixtures/policy-v1/policy.yaml
grverify -q --policy "$policy" "$fixtures/signed-v1/echo.gr"
mkdir policy
ln -s "$fixtures/signed-v1" .

prepare() { # key, sed script
	grep "^$1:" "$policy" >policy/line.yaml
	sed "$2" "$fixtures/v1/echo.xml" >edited.xml
}

refuses() { # key, rule, sed script
	prepare "$1" "$3"
	grverify -q edited.xml
	expect_failure 1 "\\[$2\\]$" grverify --policy policy/line.yaml edited.xml
}

# Its header is whatever the first job wrote, so the lint rules only warn of it.
second_job='/<copy-out/i <run-job head="0x20000" slot="1" cores="3" flags="0x83300" timeout-us="1"/>'
refuses gpus gpu-mismatch 's/g52/g31/; s/"0x3"/"0x1"/g'
refuses keys signature ''
refuses containers_only file-kind ''
refuses relocatable_only fixed-address 's/"relocatable"/"fixed-address"/'
refuses max_file_size file-size "\$a <!-- $(printf '%2048s' '') -->"
refuses max_gpu_mem memory-cap '/<map address="0x20000"/s/0x1000/0x4000/'
refuses max_time_ms time-cap 's/500000/1000001/'
refuses max_jobs job-count "$second_job"
refuses max_bytes_moved bytes-moved '/<copy-out/i <fill address="0x20100" size="128"/>'
refuses deny_registers register-denied '/<reset/a <write register="TILER_PWRON_LO" value="1"/>'
refuses strict job-invalid "$second_job"
prepare rules "$second_job"
grverify -q --strict --policy policy/line.yaml edited.xml
