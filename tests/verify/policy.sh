#!/usr/bin/env bash
# Policy files and keys.
# shellcheck source=tests/support/crafted.bash
. "${top_srcdir:?}/tests/support/crafted.bash"

good=good.gr
grlink -O0 -o good.gr "$echo"

with_policy() { # expected findings, YAML, grverify's arguments
	printf '%b\n' "$2" >policy.yaml
	expect_findings "$1" --policy policy.yaml "${@:3}"
}

bad_policy() { # pattern, YAML
	printf '%b\n' "$2" >policy.yaml
	expect_failure 1 "^grverify: policy.yaml:$1" grverify --policy policy.yaml "$good"
	[ ! -s stdout ] || fail "a file passed under a policy that was refused"
}

# Each limit is the most that is allowed.
with_policy '' "version: 1\nmax_file_size: $(wc -c <"$good")\nmax_jobs: 1\nmax_bytes_moved: 64
max_time_ms: 500\nmax_gpu_mem: 32K\ncontainers_only: yes\nrelocatable_only: on\ngpus: [mali-g71, mali-g52]" "$good"
with_policy 'error file-size' "max_file_size: $(($(wc -c <"$good") - 1))" "$good"
with_policy 'error time-cap' 'max_time_ms: 499' "$good"
with_policy 'error memory-cap' 'max_gpu_mem: 28K' "$good"
with_policy 'error gpu-mismatch' 'gpus: [mali-g71, mali-g31]' "$good"
with_policy '' '\xef\xbb\xbf\r\nGPUs: Mali-G52\r\n\r\nMAX_GPU_MEM: 1 MiB\r' "$good"
with_policy '' 'max_gpu_mem: 28K\ngpus: mali-g71' --max-gpu-mem 32K --gpu mali-g52 "$good"
with_policy $'error bytes-moved\nerror register-denied\nerror register-denied' \
	'max_bytes_moved: 1\ndeny_registers: [l2_ready_lo, JOB_IRQ_MASK, GPU_ID]' "$good"

# A job counts however it is started.
submit='<write register="JS1_HEAD_NEXT_LO" value="0x10000"/><write register="JS1_HEAD_NEXT_HI" value="0"/>'
submit+='<write register="JS1_COMMAND_NEXT" value="1"/><wait register="JOB_IRQ_RAWSTAT" value="2" timeout-us="9"/>'
sed "/<copy-out/i $submit" "$echo" >unbracketed.xml
with_policy $'error job-count\nwarning unchecked' 'max_jobs: 1' unbracketed.xml

with_bytes "$echo" 0x10020 "$(little_endian 0x50000)" >dangling.xml
with_policy 'warning pointer-unmapped' 'rules: {pointer-unmapped: warning}' dangling.xml
with_policy '' 'strict: true\nrules:\n  Pointer-Unmapped: off' dangling.xml
with_policy 'error unchecked' 'strict: true' unbracketed.xml
with_policy 'error unchecked' 'rules: {unchecked: error}' unbracketed.xml

bad_policy "1: 'max_mem' is not known here" 'max_mem: 1M'
bad_policy "2: 'lots' is not a size" 'version: 1\nmax_gpu_mem: lots'
bad_policy "1: '0' is not a size above 0" 'max_gpu_mem: 0'
bad_policy '1: give a number from 1' 'max_jobs: 0'
bad_policy "1: 'keys' has no value" 'keys:'
bad_policy '1: no file could match an empty list' 'keys: []'
bad_policy "1: GPU 'mali-g99' is not known" 'gpus: [mali-g99]'
bad_policy "1: no GPU has a register 'NOPE'" 'deny_registers: NOPE'
bad_policy "1: there is no rule 'nope'" 'rules: {nope: off}'
bad_policy "1: 'order' is always an error" 'rules: {order: off}'
bad_policy '1: the policy is empty' '# nothing'
bad_policy '1: .*upgrade GPUReplay' 'version: 2\nnew_key: 1'
expect_failure 1 'missing.yaml: cannot open' grverify --policy missing.yaml "$good"

make_key old
make_key new
grlink --sign new.key -o signed.gr "$echo"
grverify --key new.pub signed.gr >stdout
expect_match ', good signature$' stdout
expect_findings '' --key old.pub --key new.pub signed.gr
expect_equal 'with a key' true "$(jq '.files[0].signature_checked' report.json)"
expect_findings '' signed.gr
expect_equal 'with no key' false "$(jq '.files[0].signature_checked' report.json)"
expect_findings 'error signature' --key old.pub signed.gr
expect_findings $'error signature\nerror signature' --key new.pub "$good" "$echo"
cp signed.gr changed.gr
set_bytes changed.gr 200 '\377'
expect_findings 'error signature' --key new.pub changed.gr
expect_failure 1 '^grverify: new.key' grverify --key new.key signed.gr

# A policy's keys lie beside it, wherever grverify runs.
mkdir ci
cp old.pub ci/first.pub
cp new.pub ci/second.pub
echo 'keys: [first.pub, second.pub]' >ci/policy.yaml
expect_findings '' --policy ci/policy.yaml signed.gr
expect_findings 'error signature' --policy ci/policy.yaml "$good"
expect_findings 'error signature' --policy ci/policy.yaml --key old.pub signed.gr

# The manual's example is a policy.
sed -n '/^\.Bd/,/^\.Ed/{/^\./!p}' "$top_srcdir/man/gr-policy.5" >example.yaml
mkdir keys
cp new.pub keys/release.pub
expect_findings '' --policy example.yaml signed.gr
