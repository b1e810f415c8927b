/* A rewritten shader must leave on one model what the original leaves on another. */
#include "gpu/shader/bifrost/retarget/rewrite.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "gpu/shader/bifrost/pack.h"
#include "model/shader/mali/alu.h"
#include "tests/model/bifrost/rig.h"
#include "tests/suite.h"

enum {
	V6 = 1 << MALI_FEATURE_V6,
	V7 = 1 << MALI_FEATURE_V7,
	PROGRAMS = 120,
	SAMPLES = 4096,
	SLICE_NS = 1000000
};

static bool rewrite_code(struct rig *rig, struct mali_rewrite *rewrite)
{
	struct gpu_memory memory = rig_memory(rig);
	struct mali_shader shader;
	struct diag diag;

	ck_assert_msg(mali_shader_decode(&memory, RIG_CODE, &shader, &diag), "%s",
		      diag_message(&diag).text);
	rewrite->usable = rewrite->usable ? rewrite->usable : UINT64_MAX;
	bool ok = mali_shader_rewrite(&shader, rewrite);

	mali_shader_free(&shader);
	return ok;
}

/* Runs the job that `source` has run, with its shader rewritten. NULL if that is refused. */
static struct rig *run_rewritten(struct rig *source, const char *gpu, struct mali_rewrite rewrite)
{
	struct rig *rig = NULL;

	if (rewrite_code(source, &rewrite)) {
		rig = rig_new(gpu, RIG_FAST, 1);
		memcpy(rig->memory, source->memory, RIG_OUTPUT - RIG_BASE);
		ck_assert(rewrite.code.count && rewrite.code.count <= RIG_JOB - RIG_CODE);
		memcpy(rig_at(rig, RIG_CODE), rewrite.code.items, rewrite.code.count);
		rig_run(rig);
	}
	mali_rewrite_free(&rewrite);
	return rig;
}

static void expect_same_output(struct rig *expected, struct rig *rig, const char *text)
{
	ck_assert_msg(!memcmp(rig_at(rig, RIG_OUTPUT), rig_at(expected, RIG_OUTPUT),
			      RIG_WLS - RIG_OUTPUT),
		      "rewriting changes the results of %.3000s", text);
	rig_free(rig);
}

/* Late writes, passed results, half registers, pairs, messages, barriers and loops. */
START_TEST(rescheduling_changes_nothing)
{
	unsigned rewritten = 0;

	for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
		char *text = random_shader(seed, 0);
		struct rig *source = run_program("mali-g71", RIG_FAST, 1, SLICE_NS, text, seed);
		struct rig *rig = run_rewritten(
			source, "mali-g71",
			(struct mali_rewrite){ .features = V6, .every_clause = true });

		rewritten += rig != NULL;
		if (rig)
			expect_same_output(source, rig, text);
		rig_free(source);
		free(text);
	}
	/* A rare FMAX.v2f16 is refused: its modifiers lie in the order of its registers. */
	ck_assert_uint_ge(rewritten, PROGRAMS - 2);
}
END_TEST

static char *spell(const struct mali_instruction *instruction)
{
	struct diag line;

	diag_set(&line, "%s r4", mali_instruction_mnemonic(instruction).text);
	for (int source = 0; source < instruction->source_count; source++) {
		diag_set(&line, "%s, r%d", line.text, source);
		for (unsigned i = 0; i < MALI_MODIFIER_SLOTS; i++)
			if (instruction->with.slots[i] && mali_modifier_slots[i].source == source)
				diag_set(&line, "%s.%s", line.text,
					 mali_modifier_slots[i].values[instruction->with.slots[i]]);
	}
	return xasprintf(LOAD_R0 "%s\n" STORE_R4, line.text);
}

/* Returns whether it was rewritten. */
static bool try_on_v7(const char *text, uint64_t seed)
{
	byte_array code = { 0 };
	bool valid = assemble(text, &code);

	ARRAY_FREE(code);
	if (!valid)
		return true;
	struct rig *source = run_program("mali-g71", RIG_FAST, 1, SLICE_NS, text, 4 * seed + 3);
	struct rig *rig = run_rewritten(
		source, "mali-g52", (struct mali_rewrite){ .features = V7, .every_clause = true });
	bool rewritten = rig != NULL;

	if (rig)
		expect_same_output(source, rig, text);
	rig_free(source);
	return rewritten;
}

/* Those on whole words all have an equivalent; any other may be refused, but is never wrong. */
START_TEST(every_v6_encoding_is_equalled_or_refused)
{
	uint64_t seed = 1;

	for (const struct mali_form *form = mali_forms; form < mali_forms + MALI_FORM_COUNT;
	     form++) {
		for (unsigned i = 0; form->needs & V6 && form->unit <= MALI_UNIT_ADD && i < 12;
		     i++) {
			uint32_t width = form->unit == MALI_UNIT_FMA ? MALI_BITS_TUPLE_FMA.width
								     : MALI_BITS_TUPLE_ADD.width;
			uint32_t noise =
				(uint32_t)random_next(&seed) & alu_mask(width) & ~form->mask;
			struct mali_instruction drawn;

			if (!mali_instruction_decode(form->unit, form->opcode | noise, &drawn) ||
			    drawn.with.opaque)
				continue;
			char *text = spell(&drawn);

			ck_assert_msg(try_on_v7(text, i) ||
					      alu_type_of(drawn.with.type).bits < 32 ||
					      drawn.with.clamp,
				      "no equivalent for %s", text);
			free(text);
		}
	}
}
END_TEST

static void expect_equalled_on_v7(const char *from, const char *to, const char *text, uint64_t seed)
{
	struct rig *source = run_program(from, RIG_FAST, 1, SLICE_NS, text, seed);
	struct rig *rig = run_rewritten(source, to, (struct mali_rewrite){ .features = V7 });

	ck_assert_ptr_nonnull(rig);
	expect_same_output(source, rig, text);
	rig_free(source);
}

START_TEST(wide_products_are_equalled)
{
	static const char text[] =
		LOAD_R0 "*SHADDXL.u32 t, u0, r60, shift:3; +LOAD.i128 t, t, u1, @r4\n"
			"wide:*IMAD.i64 r4, r0, r2, r4\n"
			"wide:*IMAD.i64 r6, r2, r4, r6\n" STORE_R4;

	expect_equalled_on_v7("mali-g71", "mali-g52", text, 3);
}
END_TEST

static double reciprocal(double x)
{
	return 1 / x;
}

static double negative_reciprocal(double x)
{
	return -1 / fabs(x);
}

static double reciprocal_root(double x)
{
	return 1 / sqrt(x);
}

/* As Mesa writes them for v7. The limits are those that docs/reference/retargeting.md states. */
static const struct {
	const char *code;
	double (*exact)(double x);
	double ulps;
} functions[] = {
	{ "+FRCP.f32 r4, r0", reciprocal, 1 },
	{ "+FRCP.f32 r4, r0.abs.neg", negative_reciprocal, 1 },
	{ "+FRSQ.f32 r4, r0", reciprocal_root, 1 },
	{ "*MOV.i32 r2, 0x18\n*FMA_RSCALE.f32 r1, r0, 0x3f800000, #0, r2; +F32_TO_S32 t, t | "
	  "+FEXP.f32 r4, t1, t0",
	  exp2, 2 },
	{ "*FREXPE.f32.log t, r0; +S32_TO_F32 r1, t\n"
	  "*FADD_LSCALE.f32 t, 0xbf800000, r0; +FLOGD.f32 t, r0 | *FMA.f32 r4, t1, t0, r1",
	  log2, 3 },
};

/* Edges, numbers near 1, powers that stay finite, and any bits at all. */
static uint32_t draw_argument(size_t index, uint64_t *seed)
{
	static const float edges[] = { 0,         -0.0F, 1,    -1,   INFINITY,
				       -INFINITY, NAN,   128,  -149, 0x1p-149F,
				       0x1p127F,  0.75F, 1.5F, -128, -1e30F };

	if (index < COUNT_OF(edges))
		return float_bits(edges[index]);
	if (index % 3 == 0)
		return (uint32_t)random_next(seed);
	return float_bits((float)(index % 3 == 1 ? 0.5 + 1.5 * random_unit(seed)
						 : 280 * random_unit(seed) - 150));
}

START_TEST(expansions_are_accurate)
{
	char *text = xasprintf(LOAD_R0 "%s\n" STORE_R4, functions[_i].code);
	struct rig *source = rig_new("mali-g52", RIG_FAST, 1), *rig;
	uint64_t seed = 5;

	for (size_t i = 0; i < SAMPLES; i++)
		rig_put(source, RIG_INPUT, 4 * i, draw_argument(i, &seed));
	rig_load(source, text);
	rig_line(source, 64, SAMPLES / 64);
	rig = run_rewritten(source, "mali-g71", (struct mali_rewrite){ .features = V6 });
	ck_assert_ptr_nonnull(rig);
	for (size_t i = 0; i < SAMPLES; i++) {
		float x = bits_float(rig_get(rig, RIG_INPUT, 4 * i));
		float got = bits_float(rig_get(rig, RIG_OUTPUT, 4 * i));
		double exact = functions[_i].exact(x);
		float size = fabsf((float)exact), ulp = nextafterf(size, INFINITY) - size;

		ck_assert_msg(isnan(exact) ? isnan(got)
					   : got == (float)exact ||
						     fabs(got - exact) <= functions[_i].ulps * ulp,
			      "%s of %a is %a, not %a", functions[_i].code, x, got, exact);
	}
	rig_free(source);
	rig_free(rig);
	free(text);
}
END_TEST

START_TEST(permutes_get_the_older_encoding)
{
	static const char text[] = LOAD_R0 "+CLPER.i32.subgroup4 r4, r0, 0x2\n"
					   "+CLPER.i32.xor.subgroup4 r5, r1, 0x1\n" STORE_R4;

	expect_equalled_on_v7("mali-g52", "mali-g31", text, 1);
}
END_TEST

/* The model allows these on any GPU, so this looks at whether the code changes. */
START_TEST(lanes_of_a_fresh_result_are_avoided_on_v7)
{
	static const char *const texts[] = { "end:*IMUL.i32 t, r0, r1; +U16_TO_U32 r4, t\n",
					     "end:*IMUL.i32 t, r0, r1; +U16_TO_U32 r4, t.h1\n" };
	struct mali_rewrite rewrite = { .features = V7, .lane_hazards = true };
	struct rig *rig = rig_new("mali-g71", RIG_FAST, 1);

	rig_load(rig, texts[_i]);
	ck_assert(rewrite_code(rig, &rewrite));
	ck_assert_int_eq(rewrite.code.count > MALI_WORD_SIZE, _i);
	mali_rewrite_free(&rewrite);
	rig_free(rig);
}
END_TEST

START_TEST(refusals_name_the_instruction)
{
	static const struct {
		const char *text;
		unsigned features;
		uint64_t usable;
		const char *words;
	} cases[] = {
		{ LOAD_R0 "+FRCP.f32 r4, r0\n" STORE_R4, V6, 0xf1,
		  "tuple 0: too few of the thread's 5 registers are free to replace +FRCP.f32" },
		{ "end:+CLPER.i32.subgroup8 r4, r0, r1\n", V7, 0,
		  "tuple 0: +CLPER.i32.subgroup8 has no equivalent" },
		{ "end:*NOP | *LSHIFT_ADD.v4i8 r4, r0, r1, r2\n", V7, 0,
		  "tuple 1: *LSHIFT_ADD.v4i8 has no equivalent" },
		{ "+FPCLASS.f32 r1, r0\nend:+FRCP.f32 r4, r0\n", V6, 0,
		  "tuple 0: +FPCLASS.f32 is not understood" },
		{ "end:+LOAD.i32 t, r0, r1, @r2 | +FRCP.f32 r4, r2\n", V6, 0,
		  "tuple 0: +LOAD.i32 races with its clause" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct mali_rewrite rewrite = { .features = cases[i].features,
						.usable = cases[i].usable };
		struct rig *rig = rig_new("mali-g71", RIG_FAST, 1);

		rig_load(rig, cases[i].text);
		ck_assert(!rewrite_code(rig, &rewrite));
		ck_assert_msg(strstr(rewrite.refusals.items[0], cases[i].words) &&
				      strstr(rewrite.refusals.items[0], "clause at 0x1fffe0"),
			      "%s", rewrite.refusals.items[0]);
		mali_rewrite_free(&rewrite);
		rig_free(rig);
	}
}
END_TEST

/* The model does not wait for messages, so this looks at the headers themselves. */
START_TEST(new_code_waits_for_messages)
{
	struct rig *source = rig_new("mali-g52", RIG_FAST, 1), *rig;
	struct mali_shader shader;
	struct diag diag;

	rig_load(source, LOAD_R0 "+FRCP.f32 r4, r0 | *NOP | +STORE.i32 t, u2, u3, @r4 | "
				 "+FRSQ.f32 r4, r1\n" STORE_R4);
	rig = run_rewritten(source, "mali-g71", (struct mali_rewrite){ .features = V6 });
	struct gpu_memory memory = rig_memory(rig);
	unsigned messages = 0;

	ck_assert(mali_shader_decode(&memory, RIG_CODE, &shader, &diag));
	ARRAY_FOR_EACH(clause, shader.clauses) {
		if (!clause->tuples[0].add.instruction.with.staging || mali_clause_is_last(clause))
			continue;
		messages++;
		ck_assert(mali_bits_get(clause->header, MALI_BITS_HEADER_STAGING_BARRIER));
		ck_assert(mali_bits_get(clause->header, MALI_BITS_HEADER_WAIT) >>
				  mali_bits_get(clause->header, MALI_BITS_HEADER_SLOT) &
			  1);
	}
	ck_assert_uint_eq(messages, 2);
	mali_shader_free(&shader);
	rig_free(source);
	rig_free(rig);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("rewrite");
	TCase *tests = tcase_create("rewrite");

	tcase_set_timeout(tests, 300);
	tcase_add_test(tests, rescheduling_changes_nothing);
	tcase_add_test(tests, every_v6_encoding_is_equalled_or_refused);
	tcase_add_test(tests, wide_products_are_equalled);
	tcase_add_loop_test(tests, expansions_are_accurate, 0, COUNT_OF(functions));
	tcase_add_test(tests, permutes_get_the_older_encoding);
	tcase_add_loop_test(tests, lanes_of_a_fresh_result_are_avoided_on_v7, 0, 2);
	tcase_add_test(tests, refusals_name_the_instruction);
	tcase_add_test(tests, new_code_waits_for_messages);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
