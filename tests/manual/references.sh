#!/usr/bin/env bash
# Each tool's --help agrees with its page, and whatever the manual refers to is there.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"

options_in_help() { # tool
	"$1" --help | sed -nE 's/^ {2,6}(-[^ ,]+( [A-Z]+)?(, -[^ ,]+)*).*/ \1/p' | grep -oE ' (--[a-z-]+|-[a-zA-Z])' |
		cut -c2- | grep -vxE -- '--help|--usage|--version|-[hV]' | sort -u
}

options_in_page() { # file, pattern of the lines
	grep -E "$2" "$1" | grep -oE 'Fl (-[a-z-]+|[a-zA-Z][0-9]?\b)' | sed 's/Fl /-/; s/[0-9]$//' | sort -u
}

for page in "$top_srcdir"/man/*.[18]; do
	tool=$(basename "${page%.*}")
	options_in_help "$tool" >help
	expect_match '^--' help
	expect_equal "$tool: only in --help" '' "$(options_in_page "$page" '^\.' | comm -23 help -)"
	expect_equal "$tool: only in the page" '' "$(options_in_page "$page" '^\.It Fl' | comm -13 help -)"
done

cd "$top_srcdir"
while read -r name section; do
	[ -f "man/$name.$section" ] || fail "the manual cites $name($section), which is no page"
done < <(sed -n 's/^\.\(It \)\?Xr \(\(lib\)\?g[rp][^ ]* [1-8]\).*/\2/p' man/*.[1-8] &&
	grep -ohE '\b(lib)?g[rp][a-z-]*\([1-8]\)' README.md docs/*.md docs/*/*.md | tr '()' ' ')

while read -r file; do
	[ -f "$file" ] || fail "the manual or a comment cites $file, which is not there"
done < <(grep -rIohE '\bdocs/[a-z0-9/-]+\.md' NEWS man include lib ports python scripts src examples | sort -u)

anchors() { # file
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

for page in README.md docs/*.md docs/*/*.md; do
	while IFS='#' read -r file anchor; do
		target=$(dirname "$page")/${file:-${page##*/}}
		[ -e "$target" ] || fail "$page links to $file, which is not there"
		[ -z "$anchor" ] || grep -qxF "$anchor" <(anchors "$target") || fail "$page: $target has no #$anchor"
	done < <(grep -oE '\]\([^):]+\)' "$page" | tr -d ']()')
done
for page in docs/*.md docs/*/*.md; do
	awk '/^ *```/ { is_fenced = !is_fenced } !is_fenced && is_first && /^    / { exit 1 } { is_first = !NF }' "$page" ||
		fail "$page has an indented example; fence it, so that guides.sh runs it"
	grep -qF "($page)" README.md || fail "the README does not link to $page"
done

# The README's headline figures are those of docs/performance.md.
while read -r figure; do
	grep -qwF "$figure" docs/performance.md || fail "docs/performance.md lacks the README's figure $figure"
done < <(sed -n '/^## Headline/,/^## What/p' README.md | grep -oE '[0-9,.]+ (ms|KiB|KB)' | cut -d' ' -f1)
