# What the tests of the V3D family share: a shader, its data, and traces that run it.
# shellcheck shell=bash
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_command python3
here=$top_srcdir/tests/support
# shellcheck disable=SC2034 # for the scripts that source this
good=$here/lookup.xml real_trace=$shared/traces/v3d/py-videocore6

assemble() { # source, output
	"$top_builddir/tests/model/qpu/qpuas" "$@"
}

make_dump() {
	python3 -B "$here/v3d_dump.py" "$@"
}

words() { # 32-bit numbers
	local word
	for word; do
		printf -v word '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24 & 255))
		printf '%b' "$word"
	done
}

# The table holds 100 to 115. Looking up twice gives `twice`.
assemble "$here/lookup.s" code.bin
for ((i = 0; i < 128; i++)); do
	inputs+=($((i * 7919 + 3)))
	once+=($((100 + inputs[i] % 16)))
	twice+=($((100 + once[i] % 16)))
done
words {100..115} >table.bin
words "${inputs[@]}" >in.bin
words "${once[@]}" >once.bin
words "${twice[@]}" >twice.bin

gives() { # expected file, container, grrun's options
	rm -f out.bin
	grrun "${@:2}" -i in=in.bin -O out=out.bin
	cmp "$1" out.bin
}

# The real trace, with a dump that has the shader at CFG5 and its uniforms at CFG6.
complete_real_trace() { # folder
	need_shared
	cp -r --no-preserve=mode "$real_trace" "$1"
	words 0x123000 0x124000 0x125000 >uniforms.bin
	make_dump "$1/mem_csd_0001.elf" 0x20000+0x2100000 0x20000=code.bin 0x1222e0=uniforms.bin \
		0x123000=in.bin 0x124000=table.bin
	cat >"$1.yaml" <<-END
		ports:
		  - {name: in, address: 0x123000, type: uint32, shape: [128]}
		  - {name: out, role: output, address: 0x125000, type: uint32, shape: [128]}
	END
}

# The rest print what the traced driver would, from the thread in `task`.
now=1000000 task=program-700

event() {
	now=$((now + 3))
	printf '%16s [001] .... %5d.%06d: v3d_%s\n' "$task" $((now / 1000000)) $((now % 1000000)) "$1"
}

access() { # group, r or w, offset, value
	local text core=-1
	[[ $1 != *core ]] || core=0
	printf -v text 'access_reg: group=%s rw=%s offset=0x%08x val=0x%08x core=%d' "$@" $core
	event "$text"
}

map() { # address, size, is_map
	local text
	printf -v text 'map_gpu_region: start_page=0x%08x num_pages=0x%08x is_map=%d' $(($1 >> 12)) $(($2 >> 12)) "${3-1}"
	event "$text"
	event 'mmu_flush_begin: dev=0'
	access '~hub' w 0x1200 0x060d0c05
	access '~hub' w 0x1000 3
	access '~hub' r 0x1200 0x060d0c01
	event 'mmu_flush_end: dev=0'
}

invalidate() {
	access core w 0x30 1
	access core w 0x24 0x0f0f0f0f
}

dumped() { # tag
	now=$((now + 20000))
	event "dump_gpu_region: start_page=0x00000000 num_pages=0x0000ffff tag=$1"
}

dispatch() { # number, CFG5, CFG6
	local offset=0x908 word
	event "submit_csd: dev=0, seqno=$1"
	for word in 0x10000 0x10000 0x110 7 "$2" "$3"; do
		access core w $offset "$word"
		offset=$((offset + 4))
	done
	access core w 0x904 0x80000
}

interrupt() { # bits
	task='<idle>-0' access '~core' r 0x50 "$1"
	task='<idle>-0' access '~core' w 0x58 "$1"
}

clean() {
	local task=v3d_cache_clean-748 wait='wait_for_reg: group=core offset=0x00000030 mask=0x00000001 expected=0x00000000 core=0'
	event 'cache_clean_begin: dev=0'
	access core w 0x30 0x100
	event "$wait"
	access '~core' r 0x30 0
	access core w 0x30 5
	event "$wait"
	access '~core' r 0x30 5
	access '~core' r 0x30 4
	event 'cache_clean_end: dev=0'
}

compute_job() { # number, CFG5, CFG6
	local task=v3d_csd-747
	invalidate
	dumped "csd_000$1"
	dispatch "$@"
	interrupt 0x80
	clean
}

# Two jobs, as Vulkan programs run them: the tensors are in a buffer that is never dumped.
make_two_jobs() { # folder
	mkdir "$1"
	{
		echo '# tracer: nop'
		access core r 0 0x04443356
		map 0x20000 0x3000
		map 0x40000 0x2000
		map 0x60000 0x1000
		compute_job 1 0x20000 0x40000
		map 0x40000 0x2000 0
		map 0x40000 0x2000
		compute_job 2 0x20000 0x40010
		map 0x60000 0x1000 0
	} >"$1/ftrace.txt"
	head -c 8192 <(seq 9999) >unused.bin
	words 0x60000 0x41000 0x60200 >first.bin
	words 0x60200 0x41000 0x60400 >second.bin
	make_dump "$1/mem_csd_0001.elf" 0x20000+0x3000 0x20000=code.bin 0x21000=unused.bin \
		0x40000+0x2000 0x40000=first.bin 0x41000=table.bin
	make_dump "$1/mem_csd_0002.elf" 0x20000+0x3000 0x20000=code.bin 0x21000=unused.bin \
		0x40000+0x2000 0x40010=second.bin 0x41000=table.bin
	cat >"$1.yaml" <<-END
		ports:
		  - {name: in, address: 0x60000, type: uint32, shape: [128]}
		  - {name: out, role: output, address: 0x60400, type: uint32, shape: [128]}
	END
}
