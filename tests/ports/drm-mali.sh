#!/bin/bash
# Replay through panfrost's interface, on our own render node.
# shellcheck source=tests/ports/drm.bash
. "${top_srcdir:?}/tests/ports/drm.bash"

grrec-capture --from raw "$top_srcdir/examples/traces/classify" -o net.gro
check_port
for fault in hang:at=4 cores-offline; do
	expect_recovery "$fault" '\[job-fault\]'
done

# Without its relocations the job faults, every time, and no output appears.
sed '/<relocation /d' net.xml | grlink -O0 -o lying.gr -
expect_failure 1 '^grdrm: lying.gr: action .*the job at 0xa0[0-9a-f]+ failed.*\[job-fault\]' \
	run_only grdrm lying.gr --input-dir . -O probabilities=never
[ ! -e never ] || fail "a failed replay left an output"
expect_equal "warnings" 2 "$(grep -c 'trying again' stderr)"

# Merged with a training step, whose weights stay on the GPU, and split into two entries.
grrec-capture --from raw "$top_srcdir/examples/traces/train" -o train.gro
echo 'entries: [{name: front}, {name: back, first_job: 2}]' >split.yaml
grlink -m split.yaml -o split.gr net.gro
grlink -o merged.gr train.gro split.gr
noise 9 $((4 * 784)) images.bin
noise 10 40 labels.bin
grrun merged.gr --input-dir . --repeat 2 -O probabilities=trained
expect_quiet run_only grdrm merged.gr --input-dir . --repeat 2 -O probabilities=actual
expect_same "after training" trained actual
! cmp -s expected trained || fail "training changed nothing"
rm images.bin labels.bin

grlink --fuse-jobs -o fused.gr net.gro
expect_failure 1 'without --fuse-jobs \[fixed-address\]' run_only grdrm fused.gr --input-dir .
for gpu in mali-g31 v3d-4.2; do
	expect_failure 1 'made for mali-g52.*\[gpu-mismatch\]' run_only grdrm net.gr --input-dir .
done

expect_failure 1 '^grdrm: image.bin: no render node of the panfrost, panthor or v3d driver' grdrm -d image.bin net.gr
expect_failure 1 '^grdrm: absent: cannot open' grdrm -d absent net.gr
expect_failure 2 'name the container' grdrm

# The next job's head may be written while a job runs.
stores() { # descriptor's address, target's offset, byte
	printf '<upload><bytes address="%d">%032x05000100%024x%02x0002000000000007%014x%s</bytes>' \
		"$1" 0 0 "$2" 0 "$3$3$3$3$3$3$3$3"
	printf '<relocation place="%d" buffer="1" addend="%d"/></upload>' $(($1 + 32)) "$2"
}
write() {
	printf '<write register="%s" value="%s"/>' "$@"
}
start=$(write JS1_AFFINITY_NEXT_LO 3 JS1_CONFIG_NEXT 0x83300 JS1_COMMAND_NEXT 1)
end="<wait-interrupt line=\"job\" timeout-us=\"500000\"/>$(write JOB_IRQ_CLEAR 2)<end-interrupt/>"
{
	sed '/<port name="in"/d; /<port name="out"/s/shape="2"/shape="4"/; /<entry name="infer">/q' "$top_srcdir/tests/data/v1/echo.xml"
	stores $((0x10000)) 0 61 && stores $((0x10100)) 8 62
	write JS1_HEAD_NEXT_LO 0x10000 JS1_HEAD_NEXT_HI 0 && echo "$start"
	write JS1_HEAD_NEXT_LO 0x10100 JS1_HEAD_NEXT_HI 0 && echo "$end$start$end"
	echo '<copy-out port="out"/></entry></recording>'
} | grlink -O0 -o early.gr -
gpu=mali-g52 run_only grdrm early.gr -O out=actual
expect_equal "two jobs" aaaaaaaabbbbbbbb "$(cat actual)"
