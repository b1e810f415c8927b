#!/usr/bin/env bash
# What a v3d trace's dumps hold of the traced input and results is left out, or the trace is refused.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

holds() { # recording, file
	grdump --xml "$1" | tr -d ' \n' | grep -c "$(od -An -v -tx1 -N 32 "$2" | tr -d ' \n')"
}

make_two_jobs two
words {7001..7128} >sample.bin
words {9001..9128} >result.bin
words {5001..5128} >stale.bin

# One job, whose dump has the sample, and stale bytes that nothing reads.
mkdir one
{
	map 0x20000 0x3000 && map 0x40000 0x2000 && map 0x60000 0x1000 && map 0x80000 0x1000
	compute_job 1 0x20000 0x40000
} >one/ftrace.txt
words 0x60000 0x41000 0x80400 >uniforms.bin
make_dump one/mem_csd_0001.elf 0x20000+0x3000 0x20000=code.bin 0x21000=stale.bin 0x40000+0x2000 \
	0x40000=uniforms.bin 0x41000=table.bin 0x60000+0x1000 0x60000=sample.bin
sed s/0x60400/0x80400/ two.yaml >one.yaml
grrec-capture --from v3d-ftrace one -m one.yaml -o one.gro
for secret in sample stale; do
	expect_equal "copies of $secret.bin" 0 "$(holds one.gro $secret.bin)"
done
expect_equal 'copies of the table' 1 "$(holds one.gro table.bin)"
grlink -O0 -o one.gr one.gro
gives once.bin one.gr --repeat 2

# A warm-up's result is in the output. The lookup may read there, unless its indices are fixed.
cp -r one warm
make_dump warm/mem_csd_0001.elf 0x20000+0x3000 0x20000=code.bin 0x40000+0x2000 0x40000=uniforms.bin \
	0x41000=table.bin 0x60000+0x1000 0x60000=sample.bin 0x80000+0x1000 0x80400=result.bin
expect_failure 1 'may be an earlier result at 0x80400' grrec-capture --from v3d-ftrace warm -m one.yaml -o warm.gro
sed 's/name: in, address: 0x60000.*/name: table, address: 0x41000, type: uint32, shape: [16]}/' one.yaml >table.yaml
grrec-capture --from v3d-ftrace warm -m table.yaml -o warm.gro
expect_equal 'copies of the result' 0 "$(holds warm.gro result.bin)"

sed -i '/name: in/s/}/, binding: both}/' one.yaml
grrec-capture --from v3d-ftrace one -m one.yaml -o kept.gro
expect_equal 'copies of a sample that is recorded by value' 1 "$(holds kept.gro sample.bin)"

# The first job's result lies in a buffer that is dumped again before the second job reads it.
sed -i '/num_pages=0x00000002 is_map=0/,+11d' two/ftrace.txt
words 0x60000 0x41000 0x41200 >first.bin
words 0x41200 0x41000 0x60400 >second.bin
make_dump two/mem_csd_0001.elf 0x20000+0x3000 0x20000=code.bin 0x40000+0x2000 0x40000=first.bin 0x41000=table.bin
make_dump two/mem_csd_0002.elf 0x20000+0x3000 0x20000=code.bin 0x40000+0x2000 0x40010=second.bin \
	0x41000=table.bin 0x41200=result.bin
expect_failure 1 "the bytes at 0x41200 are dumped between.*traced run's results" \
	grrec-capture --from v3d-ftrace two -m two.yaml -o two.gro
expect_absent two.gro
