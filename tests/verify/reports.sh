#!/usr/bin/env bash
# JSON, SARIF and JUnit, of a run in which files pass, warn, fail and cannot be read.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"
need_command xmllint

odd=$'a:b <&"{0}> \e[1m%é\xff.xml'
grlink -O0 -o good.gr "$echo"
sed '/<set-page-table/d' "$echo" >"$odd"
sed 's/address="0x10030"/address="0x10020"/; s/0000020000000000/0000050000000000/' "$echo" >warned.xml
files=("$odd" "$PWD/missing [order]" warned.xml good.gr)
expect_failure 1 '\[order\]$' grverify --json=report.json --sarif=report.sarif --junit=report.xml "${files[@]}"
expect_equal 'the lines of files that pass' 2 "$(grep -c ': ok: ' stdout)"
! grep -q $'\e' stdout stderr report.* || fail "a control character came through"

expect_json() { # file, filter, expected
	expect_equal "$2" "$3" "$(jq -c "$2" "$1")"
}

expect_json report.json '[.ok, [.files[] | .rule // .ok]]' '[false,["order","unreadable",true,true]]'
expect_json report.json '.files[3] | [.file, .gpu, .gpu_bytes, .longest_entry_ns, .findings]' \
	'["good.gr","mali-g52",12288,500000000,[]]'
expect_json report.json '.files[2].findings[0] | [.rule, .level, .line]' '["pointer-unmapped","warning",36]'

# shellcheck disable=SC2016 # for jq
expect_json report.sarif '.runs[0] | .tool.driver.rules as $rules | [.results[] | [.ruleId, $rules[.ruleIndex].id == .ruleId, .level]]' \
	'[["order",true,"error"],["unreadable",true,"error"],["pointer-unmapped",true,"warning"]]'
expect_json report.sarif '[.version, .runs[0].tool.driver.name]' '["2.1.0","grverify"]'
expect_json report.sarif '[.runs[0].results[].locations[0].physicalLocation | [.artifactLocation.uri, .region.startLine]]' \
	"[[\"a%3Ab%20%3C%26%22%7B0%7D%3E%20%1B%5B1m%25%C3%A9%FF.xml\",35],[\"file://$PWD/missing%20%5Border%5D\",null],[\"warned.xml\",36]]"
expect_json report.sarif '.runs[0].results[0].message.text | contains("{{0}}")' true

expect_xml() { # XPath, expected
	expect_equal "$1" "$2" "$(xmllint --xpath "$1" report.xml)"
}

expect_xml 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, count(//testcase))' 4114
expect_xml 'string(//testcase[failure/@type="order"]/@name)' 'a:b <&"{0}> \x1b[1m%é\xff.xml'
expect_xml 'string(//testcase[2]/error/@type)' unreadable
expect_xml 'contains(//testcase[3][not(failure)]/system-err, "[pointer-unmapped]")' true
expect_xml 'count(//testcase[4]/*)' 0

# On standard output, a report is all that there is.
for format in json:json sarif:sarif junit:xml; do
	expect_failure 1 order grverify "--${format%:*}" "${files[@]}"
	cmp stdout "report.${format#*:}"
done
grverify --sarif good.gr >report.sarif
grverify --sarif=/dev/stdout good.gr >redirected.sarif
cmp report.sarif redirected.sarif
expect_json report.sarif '.runs[0].results' '[]'
expect_failure 2 'only one of --json and --sarif' grverify --json --sarif good.gr
expect_failure 2 'good.gr is named twice' grverify --junit=good.gr good.gr
expect_failure 1 'none/report.xml: cannot write' grverify --junit=none/report.xml good.gr
