/*
 * Seeded programs. The literal compilation, the short cuts, each width of vector, machine code
 * and any slicing of time must give the same bytes, and hostile code must not crash. QPU_PROGRAMS
 * sets how many.
 */
#include <ctype.h>

#include "base/random.h"
#include "gpu/shader/qpu/shader.h"
#include "tests/model/qpu/rig.h"

enum {
	FEW_REGISTERS = 4,
	BODY_LENGTH = 60,
	LIMIT_NS = 200000
};

static const struct {
	struct model_options options;
	uint64_t slice_ns;
} engines[] = {
	{ { .reference_engine = true, .portable_vectors = true }, LIMIT_NS },
	{ { .narrow_vectors = true }, LIMIT_NS },
	{ { 0 }, LIMIT_NS },
	{ { .eager_native = true }, 100 },
};

static unsigned program_count(void)
{
	const char *text = getenv("QPU_PROGRAMS");

	return text ? (unsigned)strtoul(text, NULL, 0) : 150;
}

static uint32_t pick(uint64_t *random, uint32_t count)
{
	return (uint32_t)random_between(random, 0, count - 1);
}

static uint32_t interesting_word(uint64_t *random)
{
	static const uint32_t words[] = { 0,          1,          0x80000000,
					  0x7f800000, 0xffc00001, 0x3f000000,
					  0xffffffff, 0x4f000000, 0x7c00fc00 };

	if (pick(random, 2))
		return words[pick(random, COUNT_OF(words))];
	return (uint32_t)random_next(random);
}

/* One that uses few registers, so that its parts often collide. */
static uint64_t crowded_word(uint64_t *random)
{
	static const uint8_t specials[] = {
		0, 1, 2, 4, 5, QPU_TARGET_NONE, QPU_TARGET_NONE, QPU_TARGET_RECIP, QPU_TARGET_R5REP
	};
	static const uint8_t signals[][6] = {
		[QPU_V42] = { 0, 0, 0, 2, 15, 23 }, [QPU_V71] = { 0, 0, 2, 14, 15, 30 }
	};
	uint8_t bytes[QPU_ALU_SIZE];

	store_le(bytes, sizeof(bytes), random_next(random));
	gpu_field_set(bytes, QPU_ALU_READ_A, pick(random, FEW_REGISTERS));
	gpu_field_set(bytes, QPU_ALU_READ_B, pick(random, FEW_REGISTERS));
	gpu_field_set(bytes, QPU_ALU_SIGNALS,
		      signals[rig.version][pick(random, COUNT_OF(*signals))]);
	if (pick(random, 2))
		gpu_field_set(bytes, QPU_ALU_CONDITIONS, pick(random, 2));
	for (enum qpu_unit unit = 0; unit < QPU_UNITS; unit++) {
		struct qpu_unit_table table = qpu_unit_table(rig.version, unit);
		const struct qpu_form *form =
			&table.forms[pick(random, (uint32_t)table.form_count)];
		uint32_t bits = ((uint32_t)random_next(random) & ~form->mask) | form->value;

		for (size_t i = QPU_UNIT_FIELDS; i--; bits >>= table.fields[i].width)
			gpu_field_set(bytes, table.fields[i], bits);
		for (unsigned i = 0; rig.version == QPU_V71 && i < form->source_count; i++)
			gpu_field_set(bytes, table.fields[i ? QPU_FIELD_B : QPU_FIELD_A],
				      pick(random, FEW_REGISTERS));
		gpu_field_set(bytes, table.fields[QPU_FIELD_TARGET],
			      gpu_field_get(bytes, table.fields[QPU_FIELD_MAGIC])
				      ? specials[pick(random, COUNT_OF(specials))]
				      : pick(random, FEW_REGISTERS));
	}
	return load_le(bytes, sizeof(bytes));
}

static void set_instruction(struct rig *it, size_t index, uint64_t word)
{
	memcpy(rig_word(it, (uint32_t)(RIG_CODE + index * QPU_ALU_SIZE)), &word, sizeof(word));
}

static uint64_t runnable_word(uint64_t *random)
{
	uint64_t word;

	do {
		word = crowded_word(random);
		set_instruction(&rig, 0, word);
	} while (rig_run_for(&rig, LIMIT_NS, LIMIT_NS) != JOB_DONE);
	return word;
}

/* Takes over a program for V3D 4.2. For 7.1, rf20 to rf24 and rf0 stand in for r0 to r5. */
static void load(struct rig *it, char *source)
{
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	for (const char *next = source; *next; next++) {
		if (it->version == QPU_V42 || *next != 'r' || !isdigit(next[1]))
			fputc(*next, stream);
		else if (*++next == '5')
			fputs("rf0", stream);
		else
			fprintf(stream, "rf2%c", *next);
	}
	free(source);
	source = text_stream_close(&written);
	rig_load(it, source);
	free(source);
}

/* Loads the registers from RIG_DATA, runs the body, and stores them and the flags in RIG_OUT. */
static char *frame(uint64_t *random)
{
	static const char *const names[] = { "rf0", "rf1", "rf2", "rf3", "r0",
					     "r1",  "r2",  "r3",  "r4" };
	struct text_stream written;
	FILE *stream = text_stream_open(&written);
	bool is_dense =
		!pick(random, 4); /* Machine code then keeps rows in the host's registers. */

	fputs("eidx r0; ldunifrf.rf9\nshl r0, r0, 2\nadd rf9, rf9, r0; ldunifrf.rf8\n", stream);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		fprintf(stream, "add rf9, rf9, rf8; mov tmua, rf9\nnop; ldtmu.%s\n", names[i]);
	for (size_t i = 0; i < BODY_LENGTH; i++) {
		fprintf(stream, "0x%llx\n", (unsigned long long)runnable_word(random));
		if (is_dense && i % 12 != 11)
			continue;
		/* Most differences would be overwritten before the end. */
		fprintf(stream, "flapush rf10, rf10\nflbpush tmud, rf10\nadd rf9, rf9, rf8; mov "
				"tmua, rf9\n");
		for (size_t j = 0; i % 4 == 3 && j < COUNT_OF(names); j++)
			fprintf(stream, "nop; mov tmud, %s\nadd rf9, rf9, rf8; mov tmua, rf9\n",
				names[j]);
	}
	fputs("end", stream);
	return text_stream_close(&written);
}

static bool agree(const struct rig *a, const struct rig *b)
{
	enum job_state state = a->progress.state;

	for (size_t page = 0; page < RIG_PAGES; page++)
		if (memcmp(a->pages[page], b->pages[page], GPU_PAGE_SIZE) != 0)
			return false;
	if (state != b->progress.state || state == JOB_RUNNING)
		return state == b->progress.state;
	return state == JOB_DONE ? a->elapsed_ns == b->elapsed_ns
				 : !strcmp(a->fault.cause.text, b->fault.cause.text);
}

static void expect_agreement(struct rig *rigs, unsigned seed)
{
	for (size_t i = 0; i < COUNT_OF(engines); i++)
		rig_run_for(&rigs[i], engines[i].slice_ns, LIMIT_NS);
	for (size_t i = 1; i < COUNT_OF(engines); i++)
		if (!agree(&rigs[0], &rigs[i]))
			ck_abort_msg("seed %u, engine %zu", seed, i);
}

static void copy_rig(struct rig *to, const struct rig *from)
{
	memcpy(to->config, from->config, sizeof(to->config));
	for (size_t page = 0; page < RIG_PAGES; page++)
		memcpy(to->pages[page], from->pages[page], GPU_PAGE_SIZE);
}

static void write_arithmetic(struct rig *it, uint64_t *random)
{
	rig_load(&rig, "nop\nend");
	load(it, frame(random));
	for (uint32_t address = RIG_UNIFORMS; address < RIG_DATA + GPU_PAGE_SIZE; address += 4)
		*rig_word(it, address) = interesting_word(random);
	*rig_word(it, RIG_UNIFORMS) = RIG_DATA;
	*rig_word(it, RIG_UNIFORMS + 4) = RIG_ROW;
}

/* Whole lookups with random settings, so that the TMU is reached. Their words are then damaged. */
static void write_hostile(struct rig *it, uint64_t *random)
{
	static const char *const pieces[] = {
		"eidx r0; ldunif\nshl r0, r0, 3\nadd tmuau, r0, r5\nnop; ldtmu.rf1",
		"nop; ldunifrf.tmud\nnop; ldunif\nadd tmuau, r0, r5",
		"nop; ldunifrf.tmuc\nnop; ldunifrf.tmuc\neidx tmut\nnop; mov tmub, r2\neidx tmusf",
		"nop; wrtmuc\nnop; wrtmuc\nnot tmut, r1\nnot tmur, r2\nnot tmuslod, rf1",
		"nop; wrtmuc\nnop; mov tmui, r3\nnop; mov tmud, r1\neidx tmusf",
		"nop; wrtmuc\nnop; wrtmuc\nnop; ldunifrf.tmub\nnop; ldunifrf.tmuslod",
		"barrierid syncb; thrsw\nnop\nnop",
		"nop; ldunifrf.unifa\nnop; ldunifarf.r1\nand r2, r1, 3",
		"sub.pushn -, r0, r1\nb.anyap -48\nnop\nnop\nnop",
	};
	char *source = xasprintf("%s\n%s\n%s\nend", pieces[pick(random, COUNT_OF(pieces))],
				 pieces[pick(random, COUNT_OF(pieces))],
				 pieces[pick(random, COUNT_OF(pieces))]);
	uint8_t *texture = (uint8_t *)rig_word(it, RIG_DATA);

	load(it, source);
	for (uint32_t i = 0; i < 64; i++) {
		uint32_t pointers[] = { RIG_DATA + pick(random, 16), RIG_END - pick(random, 140),
					interesting_word(random), 0xffffff00 | pick(random, 256) };

		*rig_word(it, RIG_UNIFORMS + 4 * i) =
			pointers[pick(random, 2) ? 0 : pick(random, 4)];
		*rig_word(it, RIG_DATA + 4 * i) = interesting_word(random);
	}
	*rig_word(it, RIG_DATA) = RIG_OUT + QPU_TILE_BYTES * pick(random, 512);
	gpu_field_set(texture, QPU_TEXTURE_FORMAT, pick(random, 2) * 96 + pick(random, 32));
	for (unsigned damage = pick(random, 3); damage; damage--)
		*rig_word(it, RIG_CODE + 4 * pick(random, 40)) ^= 1U << pick(random, 32);
	for (size_t i = V3D_WORD_CFG0; i <= V3D_WORD_CFG3; i++)
		it->config[i] = interesting_word(random);
	it->config[V3D_WORD_CFG4] = pick(random, 40);
	it->config[V3D_WORD_CODE] = RIG_CODE + pick(random, 8);
}

static void walk(struct rig *it)
{
	struct gpu_memory memory = rig_memory(it);
	struct gpu_shader shader;
	struct diag diag;

	if (qpu_measure_shader(it->version, &memory, it->config[V3D_WORD_CODE], &shader, &diag))
		ck_assert(shader.start >= RIG_CODE && shader.start + shader.size <= RIG_END);
	ARRAY_FREE(shader.constants);
}

START_TEST(engines_agree)
{
	bool hostile = _i % 2;
	const char *gpu = _i / 2 ? "v3d-7.1" : "v3d-4.2";
	unsigned count = program_count() * (hostile ? 20 : 1), finished = 0;
	struct rig rigs[COUNT_OF(engines)];

	rig_close(&rig);
	rig_open(&rig, gpu, &(struct model_options){ 0 });
	for (size_t i = 0; i < COUNT_OF(engines); i++)
		rig_open(&rigs[i], gpu, &engines[i].options);
	for (unsigned seed = 0; seed < count; seed++) {
		uint64_t random = seed;

		(hostile ? write_hostile : write_arithmetic)(&rigs[0], &random);
		for (size_t i = 1; i < COUNT_OF(engines); i++)
			copy_rig(&rigs[i], &rigs[0]);
		walk(&rigs[0]);
		expect_agreement(rigs, seed);
		finished += rigs[0].progress.state == JOB_DONE;
	}
	ck_assert_uint_ge(finished, hostile ? count / 50 : count);
	for (size_t i = 0; i < COUNT_OF(engines); i++)
		rig_close(&rigs[i]);
}
END_TEST

void add_random_tests(TCase *tests)
{
	tcase_add_loop_test(tests, engines_agree, 0, 4);
}
