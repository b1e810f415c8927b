#!/bin/bash
# A slice of `make check-models`: small networks that need no download and no exporter.
# shellcheck source=tests/common.bash
. "${top_srcdir:?}/tests/common.bash"
need_mesa
need_front_end

networks=(lenet-5 gru-keywords)
[ ! -d "$shared/models" ] || networks+=(mnist-8 kws-int8)
"$python" "$top_srcdir/tests/frontends/models/check.py" --models "${networks[*]}" --shared "$shared" \
	--cache files --results results | tee report || fail "$(cat results/*.log)"
tail -n 1 report >summary
for network in "${networks[@]}"; do
	expect_match "\"$network\": \"ran\"" summary
	expect_match "^\| $network \|.* \| [0-9]" report
done
expect_match '"alexnet": "not-run"' summary
