#!/bin/bash
# Footprints of generated shaders hold on other inputs. SEEDS names other seeds.
# shellcheck source=tests/analysis/observe/common.bash
. "${top_srcdir:?}/tests/analysis/observe/common.bash"

values 1 704 0 1 >in.bin
for seed in ${SEEDS:-$(seq 7)}; do
	for gpu in "${gpus[@]}"; do
		record_and_audit uint32 "$seed"
		expect_report "seed $seed" '^domain all$'
		sed "s/^/$seed $gpu /" report
	done
done | tee reports
expect_match 'writes exact' reports
expect_match 'writes bound' reports
