#!/usr/bin/env bash
# The page stands alone, shows what the file holds, and keeps names as text.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command xmllint
query() { # XPath
	xmllint --html --xpath "$1" page.html 2>/dev/null
}

for name in classify classify-v3d; do
	grrec-capture --from raw "$top_srcdir/examples/traces/$name" -o net.gro
	grlink -o net.gr net.gro
	for file in net.gro net.gr; do
		grdump --html -o page.html $file
		expect_equal "$name: parts" 4 "$(query 'count(//h2)')"
		expect_equal "$name: outside files" 0 "$(query 'count(//script | //link | //*[@src or @href])')"
		expect_equal "$name: jobs" 4 "$(query 'count(//svg[@aria-label="timeline"]/rect[@class="jobs"])')"
		expect_equal "$name: layers" 'layer,job 0,job 1,job 2,job 3,total' "$(
			query '//table//th/text()' | paste -sd,
		)"
		expect_match '<title>16\.2 KiB, [0-9]+%' page.html
	done
done

sed 's/name="out"/name="\&lt;b\&gt;\&amp;\&quot;é"/; s/port="out"/port="\&lt;b\&gt;\&amp;\&quot;é"/
	s/name="infer"/name="\&lt;script\&gt;"/' "$fixtures/v1/echo.xml" >'<i>.xml'
grdump --html '<i>.xml' >page.html
expect_equal "markup from names" 0 "$(query 'count(//script | //b | //h1/i)')"
expect_equal "the title" '<i>.xml' "$(query 'string(//h1)')"
expect_match '<h3>&#60;script&#62;: ' page.html

# Only the plots narrow with the page, so that their text stays legible on a phone.
expect_equal "charts that scale whole" 0 "$(query 'count(//svg[@viewbox or not(@height)])')"
expect_equal "marks of a fixed width" 0 "$(query 'count(//rect[not(contains(@width, "%"))])')"
