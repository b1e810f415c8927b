#!/usr/bin/env bash
# A small file whose jobs would take long to decode is refused by each tool that decodes them.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

make_laborious() { # kind, count; leaves KIND.gr
	"$top_srcdir/tests/cli/laborious.py" "$@" | grlink -O0 -o "$1.gr" -
}

refuses() { # command
	expect_failure 1 'limit of [0-9]+ steps.*\[too-large\]' "$@"
	expect_absent out
}

printf 'entries:\n  - name: run\n  - name: rest\n    first_job: 1\n' >split.yaml
make_laborious chains 20000
for tool in grverify grrun 'grlink -o out' 'grlink -O0 -m split.yaml -o out' 'grlink -O0 --vector 1 -o out' \
	'grpatch --to mali-g71 -o out' 'grdump -'{j,d,f,-html,-timeline} 'grdump --diff chains.gr'; do
	read -ra words <<<"$tool"
	refuses "${words[@]}" chains.gr
done
grdump --summary --actions chains.gr >listing
expect_equal 'jobs listed' 20000 "$(grep -c 'head=\|run.job' listing)"

make_laborious changing-shader 2000
refuses grverify changing-shader.gr

# A shader is decoded once for all the jobs that run it. Otherwise these would pass the limit.
make_laborious shared-shader 1000
grverify shared-shader.gr
grpatch --to mali-g31 -o patched.gr shared-shader.gr
grdump -d shared-shader.gr >listing
expect_equal 'shaders listed' 1 "$(grep -c '^Shader at' listing)"

# Uniforms that are too many to search leave a wider bound, and a listing of them is refused.
make_laborious uniforms 1000
grverify uniforms.gr
grlink -o linked.gr uniforms.gr
refuses grdump --diff uniforms.gr linked.gr
