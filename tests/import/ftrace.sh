#!/usr/bin/env bash
# The importer takes all that the traced driver writes, and refuses a damaged trace by its place.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

make_two_jobs two
import() { # folder, options
	grrec-capture --from v3d-ftrace "$@" -o new.gro
}
replays() { # folder
	import "$1" -m two.yaml
	grlink -o new.gr new.gro
	gives twice.bin new.gr --repeat 2
}
vary() { # sed script
	rm -rf other
	cp -r two other
	sed -i "$1" other/ftrace.txt
}
refused() { # pattern, options
	rm -f new.gro
	expect_failure 1 "^grrec-capture: $1" import other "${@:2}"
	expect_equal 'lines of the message' 1 "$(wc -l <stderr)"
	expect_absent new.gro
}
replays two
mv new.gro two.gro

# Line ends, a byte order mark, letter case, and the options of ftrace's layout.
# shellcheck disable=SC2016 # for sed
for script in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/v3d_[a-z_]*:\|0x[0-9a-f]*\|group=[^ ]*\|rw=./\U&/g' 's/\] \.\.\.\. /] /' \
	's/ \[001\]/ (  700)&/' 's/program-700/a b-1: [c]-700/' '1s/.*/cpus=4/' \
	'$a\  bash-9 [000] .... 99.000000: sched_switch: prev_comm=bash'; do
	vary "$script"
	import other -m two.yaml
	cmp new.gro two.gro || fail "$script changed the object"
done

# A 32-bit kernel's dumps, and the raw ones of the recorder's other modes.
vary '/tag=csd_0002/{h; s/0x00000000 num_pages=0x0000ffff/0x00000041 num_pages=0x00000001/; p; g
s/region: .* tag/region2: start_addr=0x00040010 num_bytes=0x0000000c tag/}'
rm other/*.elf
make_dump other/mem_csd_0001.elf --32 0x20000+0x3000 0x20000=code.bin 0x40000+0x2000 0x40000=first.bin 0x41000=table.bin
cp second.bin other/mem_csd_0002_0x40010000.bin
cp table.bin other/mem_csd_0002_0x00041000.bin
refused 'other/mem_csd_0002_0x00041000.bin: byte 64: .*truncated'
truncate -s 4096 other/mem_csd_0002_0x00041000.bin
replays other

# The second job is prepared, and a buffer mapped, before the first one's caches are clean.
vary ''
{
	map 0x20000 0x3000 && map 0x40000 0x2000 && map 0x60000 0x1000
	task=v3d_csd-747
	invalidate && dumped csd_0001 && dispatch 1 0x20000 0x40000
	task=program-700 map 0x80000 0x1000
	access core R 0x930 3
	interrupt 0x80
	invalidate && dumped csd_0002
	clean
	dispatch 2 0x20000 0x40010 && interrupt 0x80 && clean
} >other/ftrace.txt
replays other
expect_equal 'folded jobs' 2 "$(grdump --xml new.gr | grep -c '<run-job')"

# Vulkan programs also run control lists, beside their compute jobs, and the TFU.
cp two/mem_csd_0001.elf other/mem_bcl_0001.elf
make_dump other/mem_rcl_0001.elf
make_dump other/mem_tfu_0001.elf
{
	map 0x20000 0x3000 && map 0x40000 0x2000 && map 0x60000 0x1000
	task=v3d_csd-747 invalidate
	task=v3d_bin-744
	access core w 0x30c 0 && invalidate && event 'submit_cl: dev=1, BCL, seqno=1, 0x00021000..0x0002100e'
	task=v3d_csd-747 dumped csd_0001
	task=v3d_csd-747 dispatch 1 0x20000 0x40000
	dumped bcl_0001 && access core w 0x160 0x21000 && access core w 0x168 0x2100e
	interrupt 0x82 && event 'csd_irq: dev=1, seqno=1' && event 'bcl_irq: dev=1, seqno=1' && clean
	task=v3d_render-745
	invalidate && event 'submit_cl: dev=1, RCL, seqno=1, 0x00022000..0x00022038' && dumped rcl_0001
	access core w 0x164 0x22000 && access core w 0x16c 0x22038 && interrupt 1 && clean
	task=v3d_tfu-746
	dumped tfu_0001 && event 'submit_tfu: dev=1, seqno=1' && access hub w 0x40c 0x60000 && access hub w 0x408 1
	interrupt 0 && access '~hub' r 0x50 2 && access '~hub' w 0x58 2
} >other/ftrace.txt
import other
grlink -o mixed.gr new.gro
grverify mixed.gr
expect_equal 'kinds of job' 'compute binning rendering texture-formatting' "$(grdump --json --jobs mixed.gr |
	jq -r '[.chains[] | .jobs[0].type // (.problem | split(" ")[3])] | join(" ")')"
expect_failure 1 'the software GPU runs compute jobs only, and this is a binning job' grrun mixed.gr

# Cut anywhere within the last job, in a line or after it.
first=$(grep -n 'offset=0x00000030 val=0x00000001' two/ftrace.txt | tail -n 1 | cut -d: -f1)
last=$(grep -n 'val=0x00000004' two/ftrace.txt | tail -n 1 | cut -d: -f1)
vary ''
for ((line = first; line < last; line++)); do
	head -n $line two/ftrace.txt >other/ftrace.txt
	refused "other/ftrace.txt:$line: the trace ends before .*truncated"
	truncate -s -$((line % 3 * 20 + 28)) other/ftrace.txt
	refused "other/ftrace.txt:$line: the file ends in the middle of this line"
done
vary "\$d"
refused 'other/ftrace.txt:[0-9]+: the trace ends during a flush'
lines=$(wc -l <two/ftrace.txt)
cat two/ftrace.txt two/ftrace.txt >other/ftrace.txt
refused "other/ftrace.txt:$((lines + 1)): a second trace starts here"
sed -i '/^#/d' other/ftrace.txt
refused "other/ftrace.txt:$lines: time runs backwards"
: >other/ftrace.txt
refused 'other/ftrace.txt:1: the trace has no job'
iconv -t UTF-16 two/ftrace.txt >other/ftrace.txt
refused 'other/ftrace.txt:1: a NUL byte'

damaged() { # sed script, pattern
	vary "$1"
	refused "other.*$2"
}
damaged '1a # entries-in-buffer/entries-written: 44/90   #P:4' ':2: the ring buffer wrapped'
damaged '5a CPU:1 [LOST 3 EVENTS]' ':6: events were lost'
damaged 's/seqno=2/seqno=4/' 'job number 4 follows 1'
damaged '0,/rw=r offset=0x00000050/{/rw=r offset=0x00000050/d}' 'the caches are cleaned before any job has ended'
damaged '0,/0x00000904/{/0x00000904/d}' 'a job that the trace did not start'
damaged '/0x00000914/d' 'from ftrace.txt:[0-9]+.*\[order\]$'
damaged '/is_map=0/d' 'the range at 0x40000 overlaps'
damaged '3d' 'mem_csd_0001.elf: the region at 0x20000.* is not mapped'
damaged '2s/0x04443356/0x03443356/' ':2: CTL_IDENT0 is 0x03443356.*\[gpu-unknown\]$'
damaged '2s/offset=0x00000000/offset=0x00000ff0/' ":2: v3d_access_reg: its 'offset' is not"
damaged '2s/val=0x04443356/val=0x4z/' ":2: v3d_access_reg: its 'val' is not a 32-bit number"
damaged '2s/core=0/core=1/' ":2: .*'core' is not 0"
damaged '2s/v3d_access_reg/v3d_acess_reg/' ":2: the event 'v3d_acess_reg' is not known"
damaged '2s/.*/text/' ":2: it is not 'TASK-PID"
damaged '3s/num_pages=0x00000003/num_pages=0x00100000/' ":3: .*past the GPU's 4 GiB"
damaged 's,tag=csd_0001,tag=../../x,' "its 'tag' is not a file name"
damaged 's/cache_clean_begin/reset_begin/' 'the driver resets the GPU'
damaged 's/0x00000050 val=0x00000080/0x00000050 val=0x00000084/' 'the binner asks for more memory'
damaged 's/~core rw=r offset=0x00000050 .*/~hub rw=r offset=0x00000050 val=0x10 core=-1/' 'the GPU reports a memory fault'
vary '1a # entries-in-buffer/entries-written: 900/900   #P:4'
refused 'other/ftrace.txt: it has [0-9]+ events fewer than its header counts'

vary ''
for size in 0 30 100 4096 6000; do
	head -c $size two/mem_csd_0002.elf >other/mem_csd_0002.elf
	refused 'other/mem_csd_0002.elf: byte [0-9]+: '
done
rm other/mem_csd_0002.elf
refused 'other/mem_csd_0002.elf: cannot open'
# Unrelated bytes, or none, where the shader should be.
for bytes in unused.bin /dev/null; do
	make_dump other/mem_csd_0002.elf 0x20000+0x3000 0x20000=$bytes 0x40000+0x2000
	refused 'other/ftrace.txt:[0-9]+: job 1, with its shader at 0x20000: .*garbled'
done

# Manifests: entries, weights, recorded values, and ports that lie nowhere.
vary ''
{
	cat two.yaml
	echo '  - {name: table, role: weight, binding: both, address: 0x41000, type: uint32, shape: [16]}'
	echo 'entries: [{name: first}, {name: second, first_job: 1}]'
} >layers.yaml
import two -m layers.yaml
grlink -o layers.gr new.gro
gives twice.bin layers.gr --entry init --entry first --entry second
words {101..116} >shifted.bin
grrun layers.gr -i in=in.bin -i table=shifted.bin -O out=out.bin
words 108 | cmp -n 4 - out.bin
with_port() {
	echo "ports: [{name: x, $1}]" >bad.yaml
	refused "bad.yaml:1: $2" -m bad.yaml
}
with_port 'shape: [4]' "port 'x' needs its 'address'"
with_port 'address: 0x60ffc, shape: [4]' "port 'x': no buffer of any job holds 16 bytes at 0x60ffc"
with_port 'address: 0x60000, shape: [4], binding: value' "the trace holds no value for port 'x'"
echo 'ports: [{name: x, address: 0x21000, shape: [4]}]' >redumped.yaml
expect_failure 1 "input 'x' is dumped before more than one job" import two -m redumped.yaml
expect_failure 2 'name them in a manifest' import two --in x=in.bin
for file in two/*; do
	expect_failure 2 'as a part of the trace and as -o' grrec-capture --from v3d-ftrace two -o "$file"
done
