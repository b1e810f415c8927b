#!/bin/bash
# Footprints of small kernels are as tight as they should be, and hold on other inputs.
# shellcheck source=tests/analysis/observe/common.bash
. "${top_srcdir:?}/tests/analysis/observe/common.bash"

expect() { # name, pattern for the job's line, statements
	shader "$1.comp" float "$3"
	for gpu in "${gpus[@]}"; do
		record_and_audit float32 "$1.comp"
		expect_report "$1" "$2"
	done
}

values 1 256 0 1 >in.bin
exact='^reads exact [0-9]+, writes exact [0-9]+, dependent [0-9]+$'
# Too long for the compiler to turn a branch around it into a select.
slow=$(for k in $(seq 12); do echo "v = sin(v * 1.$k) + sqrt(abs(v));"; done)

expect copy '^reads exact 1024, writes exact 1024, dependent 1024$' 'y[i] = x[i];'
expect part '^reads exact 400, writes exact 1424, dependent 400$' \
	'if (i < 100) y[i] = x[2 * i]; g[i] = i;'
expect table '^reads exact 2048, writes exact 1024, dependent 1024$' 'y[i] = x[table[i]];'
expect arithmetic "$exact" "float v = x[i]; if (v > 0.5) { $slow } y[i] = tanh(v);"
expect nested '^reads exact 808, writes exact 804, dependent 804$' "
	if (i > 200) return;
	float v = x[i];
	if (v > 0.5) { $slow if (v < 0.2) { $slow } } else { v += 1.0; $slow }
	y[i] = v + x[i + 1];"
expect in-loop "$exact" "
	float sum = 0.0;
	for (int k = 0; k < i % 5; k++) { float v = x[k]; if (v > 0.5) { $slow } sum += v; }
	y[i] = sum + x[i];"
expect halving '^reads exact 10[0-9]+, writes exact 1000, dependent 1000$' '
	float v = x[i];
	int n = 0;
	for (; v > 0.01 && n < 300; n++) v *= 0.5;
	if (i < 250) y[i] = v + float(n);'
expect shared "$exact" '
	cells[own] = 63 - own;
	barrier();
	y[i] = x[i - own + cells[63 - own]];'
expect spills '^reads exact [0-9]+, writes exact [0-9]{5,}, dependent [0-9]+$' "
	$(for k in $(seq 80); do echo "int a$k = table[i + $k] % 256; float v$k = x[a$k];"; done)
	if (i == table[0] + 9999) x[0] = float(table[1] = 0);
	barrier();
	float sum = 0.0;
	$(for k in $(seq 80); do echo "sum += v$k * x[(a$k + 1) % 256];"; done)
	y[i] = sum;"

expect rare-write '^reads exact 1024, writes bound 2048, dependent 2048$' \
	'y[i] = x[i]; if (x[i] > 4.0) g[i] = 1;'
expect rare-read '^reads bound 2048, writes exact 1024, dependent 1024$' \
	"float v = x[i]; if (v > 4.0) { v = float(table[i]); $slow } y[i] = v;"
expect early-exit '^reads bound [0-9]+, writes exact 1024, dependent 1024' '
	int k = 0;
	while (k < 200 && x[k] < 4.0 * x[i]) k++;
	y[i] = float(k) + x[i];'
expect chosen-index '^reads bound [0-9]+, writes exact 1024, dependent 1024, steered$' "
	float v = x[i];
	int k = i;
	if (v > 4.0) { k = i + 1000; $slow }
	y[i] = v + float(table[k]);"
expect gather '^reads bound [0-9]+, writes exact 1024, dependent 1024, steered$' \
	'y[i] = x[i] + float(table[int(x[i] * 100.0) & 255]);'
expect scatter '^reads exact 1024, writes bound [0-9]+, dependent [0-9]+, steered$' \
	'y[i] = x[i]; g[int(x[i] * 100.0) & 255] = 1;'
expect ticket 'writes bound [0-9]+, dependent [0-9]+, steered$' \
	'y[i] = x[i]; table[atomicAdd(g[0], 1) & 255] = 1;'

# On Mali one job of the chain writes the sizes into the next one's descriptor.
gpu=mali-g52
for case in 'fixed-indirect:writes exact' 'indirect:writes bound'; do
	values 1 64 0 1 >few.bin
	capture --in x=few.bin --out y=out.bin -- scenario "${case%:*}" few.bin out.bin
	grdump --footprints x.gro | tr -s ' ' >report
	expect_report "${case%:*}" "${case#*:}"
	[ "${case%:*}" = indirect ] || ! grep -q bound report || fail "fixed sizes: $(cat report)"
done

# Dependence passes from job to job through memory.
shader first.comp float 'g[i] = i < 128 ? 255 - i : int(x[i]) & 255;'
for gpu in "${gpus[@]}"; do
	shader second.comp float 'y[i] = x[g[i / 2]] + x[i];'
	record_and_audit float32 first.comp second.comp
	expect_report "a constant index" '^reads exact 1536, writes exact 1024, dependent 1024$'
	shader second.comp float 'y[i] = x[g[i]] + x[i];'
	record_and_audit float32 first.comp second.comp
	expect_report "a computed index" '^reads bound [0-9]+, writes exact 1024, .*steered$'
done
