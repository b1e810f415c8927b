#!/usr/bin/env bash
# Files that a release wrote still open whole, and still replay.
# shellcheck source=tests/core/core.bash
. "${top_srcdir:?}/tests/core/core.bash"

for folder in "$fixtures"/v*; do
	for file in "$folder"/echo.{xml,gro,gr}; do
		expect_equal "$file" 'in out table init infer' \
			"$(grdump --json "$file" | jq -r '[.ports[].name, .entries[].name] | join(" ")')"
		grverify -q "$file"
		expect_equal "$file" 12345678 "$(grlink -o - "$file" | grrun - -i in=<(printf 12345678) -O out=-)"
	done
	grrun --self-test "$folder/echo.gr"
done
