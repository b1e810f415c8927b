/* The instruction table, the decoders and the disassembler. */
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "gpu/shader/bifrost/shader.h"
#include "tests/model/bifrost/rig.h"

static uint32_t random_encoding(const struct mali_form *form, uint64_t *seed)
{
	struct mali_bits unit =
		mali_unit_is_fma(form->unit) ? MALI_BITS_TUPLE_FMA : MALI_BITS_TUPLE_ADD;

	return form->opcode |
	       ((uint32_t)random_next(seed) & ~form->mask & ((1U << unit.width) - 1));
}

START_TEST(every_form_decodes_and_encodes_again)
{
	uint64_t seed = 1;

	for (const struct mali_form *form = mali_forms; form < mali_forms + MALI_FORM_COUNT;
	     form++) {
		unsigned found = 0;

		for (unsigned i = 0; i < 200; i++) {
			struct mali_instruction first, second;
			uint32_t bits = random_encoding(form, &seed);

			if (!mali_instruction_decode(form->unit, bits, &first) ||
			    first.form != form)
				continue;
			found++;
			if (!mali_instruction_encode(&first, ~0U, &bits) ||
			    !mali_instruction_decode(form->unit, bits, &second) ||
			    memcmp(first.with.slots, second.with.slots, MALI_MODIFIER_SLOTS) != 0 ||
			    (first.op != second.op && second.form->mask == form->mask))
				ck_abort_msg("0x%x does not encode again", first.bits);
		}
		ck_assert_msg(found, "other forms hide %s 0x%x", mali_op_names[form->op],
			      form->opcode);
	}
}
END_TEST

/* As Abbott's disassembler and the notes on the traces give them: without the first selector. */
START_TEST(g71_encodings_have_their_names)
{
	static const struct {
		uint32_t opcode;
		const char *name;
	} known[] = {
		{ 0x65200, "*LSHIFT_ADD.i32" },
		{ 0x65600, "*LSHIFT_SUB.i32" },
		{ 0x65a00, "*LSHIFT_RSUB.i32" },
		{ 0x65e00, "*RSHIFT_ADD.i32" },
		{ 0x66a00, "*ARSHIFT_ADD.i32" },
		{ 0x67200, "*ARSHIFT_RSUB.i32" },
		{ 0xe7800, "*IMAD.i32" },
		{ 0xe7840, "*IMSUB.i32" },
		{ 0xe7880, "*IMRSUB.i32" },
		{ 0xe0b80, "*IMAX3.s32" },
		{ 0xe0c00, "*IMIN3.s32" },
		{ 0xe0c40, "*IMIN3.u32" },
		{ 0xe0c80, "*ICLAMP.s32" },
		{ 0xe0f40, "*MUX.i32" },
		{ 0xe0fc0, "*MUX.i32.bit" },
		{ 0x5de40, "*ICMP.s32.gt" },
		{ 0x5de50, "*ICMP.u32.gt" },
		{ 0x5de68, "*ICMP.i32.ne" },
		{ 0x5dec8, "*ICMP.s32.ge.m1" },
		{ 0x5de20, "*ICMP.v4i8.eq" },
		{ 0x5d950, "*ICMP.v2u16.gt" },
		{ 0x5dc50, "*ICMP.v2i16.eq" },
		{ 0x5df10, "*ICMPI.u32.gt" },
		{ 0x40000, "*FMAX.f32" },
		{ 0x40400, "*FMAX.f32.nan_propagate" },
		{ 0x44000, "*FMIN.f32" },
		{ 0xe0136, "*F32_TO_S32.rtz" },
		{ 0xe0179, "*U32_TO_F32" },
		{ 0xe03d4, "*IABS.s32" },
		{ 0xcf900, "*IADD.v2s16" },
		{ 0x1cb00, "+LSHIFT_OR.i32" },
		{ 0x1d400, "+LSHIFT_ADD.i32" },
		{ 0x1d600, "+LSHIFT_RSUB.i32" },
		{ 0x1d700, "+RSHIFT_ADD.i32" },
		{ 0x1da00, "+ARSHIFT_ADD.i32" },
		{ 0x1dd18, "+OR.i32" },
		{ 0x1dd20, "+AND.i32" },
		{ 0x1dd50, "+XOR.i32" },
		{ 0x1dd60, "+LSHIFT.i32" },
		{ 0x1dd80, "+RSHIFT.i32" },
		{ 0x1dda0, "+ARSHIFT.i32" },
	};

	for (size_t i = 0; i < COUNT_OF(known); i++) {
		struct mali_instruction instruction;
		struct mali_mnemonic name;

		ck_assert(mali_instruction_decode(known[i].name[0] == '*' ? MALI_UNIT_FMA
									  : MALI_UNIT_ADD,
						  known[i].opcode << 3, &instruction));
		name = mali_instruction_mnemonic(&instruction);
		ck_assert_str_eq(name.text, known[i].name);
		ck_assert_uint_eq(instruction.form->needs, 1 << MALI_FEATURE_V6);
	}
}
END_TEST

static char *listing_of(const struct mali_shader *shader)
{
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	mali_shader_print(stream, shader);
	return text_stream_close(&written);
}

START_TEST(decoding_follows_control_flow)
{
	struct rig *rig = rig_new("mali-g71", RIG_FAST, 1);
	struct gpu_memory memory = rig_memory(rig);
	struct mali_shader shader;
	struct diag diag;
	char *text;

	rig_load(rig, "*FMA.f32.rtz r4.h1, r0.abs, u5.neg, #0; +JUMP t, u4\n");
	ck_assert(mali_shader_decode(&memory, RIG_CODE, &shader, &diag));
	ck_assert(!shader.extent_known);
	mali_shader_free(&shader);

	rig_load(rig, "*FMA.f32.rtz r4.h1, r0.abs, u5.neg, #0 | +JUMP t, L2\n"
		      "+KABOOM t, r0\n"
		      "wide:*IMAD.i64 r2, r4, u6, #0\n"
		      "end:+STORE.i32.tl t, 0x3fc00000, r40, @r7\n"
		      "+KABOOM t, r0\n");
	ck_assert(mali_shader_decode(&memory, RIG_CODE, &shader, &diag));
	ck_assert(shader.extent_known);
	ck_assert_uint_eq(shader.start, RIG_CODE);
	ck_assert_uint_eq(shader.end, RIG_CODE + 7 * MALI_WORD_SIZE);
	text = listing_of(&shader);
	ck_assert_str_eq(text, "clause_0: ds(0) nbb\n"
			       "    *FMA.f32.rtz r4:t0.h1, r0.abs, u2.w1.neg, #0\n"
			       "    +NOP t1\n"
			       "    *NOP t0\n"
			       "    +JUMP t1, clause_4\n"
			       "clause_4: ds(0) nbb wide\n"
			       "    *IMAD.i64 r2r3:t0, r4r5, u3, #0\n"
			       "    +NOP t1\n"
			       "clause_5: ds(0) eos\n"
			       "    *NOP t0\n"
			       "    +STORE.i32.tl t1, 0x3fc00000 /* 1.5 */, r40, @r7\n");
	free(text);
	mali_shader_free(&shader);
	rig_free(rig);
}
END_TEST

START_TEST(unknown_encodings_are_named)
{
	const struct packed_clause clause = {
		.count = 1, .tuples = { { UINT64_C(9) << 31, 0x7fffff, 0x3d964 } }
	};
	struct rig *rig = rig_new("mali-g71", RIG_FAST, 1);
	struct gpu_memory memory = rig_memory(rig);
	struct mali_shader shader;
	byte_array code = { 0 };
	struct diag diag;

	pack_clause(&clause, &code);
	memcpy(rig_at(rig, RIG_CODE), code.items, code.count);
	ck_assert(!mali_shader_decode(&memory, RIG_CODE, &shader, &diag));
	ck_assert_str_eq(diag.text,
			 "clause at 0x1fffe0000: tuple 0: unknown FMA encoding 0x7fffff");
	ck_assert(!shader.extent_known);
	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_INVALID_ENC, diag.text);
	mali_shader_free(&shader);
	ARRAY_FREE(code);
	rig_free(rig);
}
END_TEST

/* Damaged code gets much further into the decoder and the engines than noise does. */
START_TEST(damaged_shaders_end_in_an_answer)
{
	struct rig *rig = rig_new("mali-g71", RIG_FAST, 1);
	struct gpu_memory memory = rig_memory(rig);
	size_t size = rig_load(
		rig, LOAD_R0
		"*FMA.f32 r4, r0, r1, r2 | *IMUL.i32 r5, t0, u4; +IADD.s32 r6, t, r3 | *NOP | "
		"*NOP | *NOP | *NOP | *NOP | +BRANCHZ.i32.ne t, r3, L1\n"
		"wide:*IMAD.i64 r4, r0, r2, r4\n"
		"*NOP | *NOP | *NOP | *NOP | +STORE.i32.wls t, r55, #0, @r1\n"
		"+BARRIER\n" STORE_R4);
	uint8_t *good = xmemdup(rig->memory, RIG_TABLES - RIG_BASE);
	unsigned outcomes[JOB_FAULT + 1] = { 0 };
	uint64_t seed = 2;

	rig->slice_ns = rig->timeout_ns = 50000;
	for (unsigned round = 0; round < 20000; round++) {
		struct mali_shader shader;
		struct diag diag;

		memcpy(rig->memory, good, RIG_TABLES - RIG_BASE);
		rig_line(rig, 70, 2);
		for (unsigned flips = round % 100 ? round % 4 + 1 : 1000; flips; flips--)
			rig->memory[random_next(&seed) % size] ^=
				(uint8_t)(1 << random_next(&seed) % 8);
		mali_shader_decode(&memory, RIG_CODE, &shader, &diag);
		free(listing_of(&shader));
		mali_shader_free(&shader);
		outcomes[rig_submit(rig)]++;
	}
	for (size_t i = 0; i < COUNT_OF(outcomes); i++)
		ck_assert_uint_gt(outcomes[i], 0);
	free(good);
	rig_free(rig);
}
END_TEST

void add_isa_tests(TCase *tests)
{
	tcase_add_test(tests, every_form_decodes_and_encodes_again);
	tcase_add_test(tests, g71_encodings_have_their_names);
	tcase_add_test(tests, decoding_follows_control_flow);
	tcase_add_test(tests, unknown_encodings_are_named);
	tcase_add_test(tests, damaged_shaders_end_in_an_answer);
}
