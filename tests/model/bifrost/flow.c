/* Thread ids, branches, loops and what threads see of each other. */
#include "tests/model/bifrost/rig.h"

START_TEST(threads_know_their_ids)
{
	struct rig *rig = rig_new("mali-g71", _i, 2);

	/* Output is by global id in a box of 16 by 16 by 16, and holds the other ids. */
	rig_grid(rig, (const uint32_t[]){ 3, 2, 2, 5, 3, 4 });
	rig_load(rig, "*LSHIFT_ADD.i32 t, r62, r61, 0x4 | *LSHIFT_ADD.i32 r60, t0, r60, 0x4\n"
		      "*MOV.i32 r4, r55 | *MOV.i32 r5, r56 | *MKVEC.v2i16 r6, r57, r58 | *MOV.i32 "
		      "r7, r59\n" STORE_R4);
	rig_run(rig);
	for (uint32_t i = 0; i < 16 * 16 * 16; i++) {
		uint32_t x = i % 16, y = i / 16 % 16, z = i / 256;
		const uint32_t ids[] = { x % 3 | y % 2 << 16, z % 2, x / 3 | y / 2 << 16, z / 2 };

		for (size_t word = 0; word < 4; word++)
			if (rig_get(rig, RIG_OUTPUT, 4 * i + word) !=
			    (x < 15 && y < 6 && z < 8 ? ids[word] : 0))
				ck_abort_msg("word %zu of thread %u, %u, %u", word, x, y, z);
	}
	rig_set(rig, RIG_STATE, MALI_STATE_PRELOAD_GROUP_Z, 0);
	rig_run(rig);
	ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * 7 * 256 + 3), 0);
	rig_free(rig);
}
END_TEST

/* Four threads have these in r0 and r1. `taken` has a bit for each, from the right. */
START_TEST(branches_of_every_form)
{
	static const uint32_t inputs[][2] = { { 0x3c003c00, 0x3c003c00 },
					      { 0xbf80bc00, 0x3f803c00 },
					      { 0, 0x80000000 },
					      { 0x7fc07e00, 1 } };
	static const struct {
		const char *branch;
		unsigned taken;
	} branches[] = {
		{ "BRANCH.s32.lt t, r0, r1", 0x2 },
		{ "BRANCH.s32.ge t, r0, r1", 0xd },
		{ "BRANCH.u32.lt t, r1, r0", 0xa },
		{ "BRANCH.u32.le t, r1, r0", 0xb },
		{ "BRANCH.i32.eq t, r0, r1", 0x1 },
		{ "BRANCH.i32.ne t, r1, r0", 0xe },
		{ "BRANCH.f32.eq t, r0, r1", 0x5 },
		{ "BRANCH.f32.ne t, r1, r0", 0xa },
		{ "BRANCH.f32.ge t, r1, r0", 0x7 },
		{ "BRANCH.f32.lt t, r0, r1.h0", 0x3 },
		{ "BRANCH.s16.gt t, r0.h1, r1.h1", 0xc },
		{ "BRANCH.u16.gt t, r1.h1, r0.h1", 0x4 },
		{ "BRANCH.f16.lt t, r0.h0, r1.h0", 0x2 },
		{ "BRANCH.i16.eq t, r0.h1, r0.h0", 0x5 },
		{ "BRANCHZ.i32.eq t, r0", 0x4 },
		{ "BRANCHZ.s32.lt t, r1", 0x4 },
		{ "BRANCHZ.f32.ne t, r1", 0xb },
		{ "BRANCHZ.i16.ne t, r1.h0", 0xb },
		{ "BRANCHZ.f16.gt t, r0.h1", 0x1 },
		{ "JUMP t", 0xf },
		{ "BRANCH_DIVERG t", 0x0 },
		{ "BRANCH_NO_DIVERG t", 0xf },
	};
	struct rig *rig = rig_new("mali-g71", _i, 1);

	rig_line(rig, COUNT_OF(inputs), 1);
	for (size_t i = 0; i < 2 * COUNT_OF(inputs); i++)
		rig_put(rig, RIG_INPUT, i / 2 * 4 + i % 2, inputs[i / 2][i % 2]);
	for (size_t i = 0; i < COUNT_OF(branches); i++) {
		char *shader = xasprintf(LOAD_R0 "+%s, L3\n*MOV.i32 r4, 0x1\n" STORE_R4,
					 branches[i].branch);
		unsigned taken = 0;

		rig_load(rig, shader);
		rig_run(rig);
		for (size_t thread = 0; thread < COUNT_OF(inputs); thread++)
			taken |= (unsigned)!rig_get(rig, RIG_OUTPUT, 4 * thread) << thread;
		ck_assert_msg(taken == branches[i].taken, "%s: 0x%x", branches[i].branch, taken);
		free(shader);
	}
	rig_free(rig);
}
END_TEST

/* Counts Collatz steps, so that neighbours part and meet all the time. */
START_TEST(threads_loop_on_their_own)
{
	struct rig *rig = rig_new("mali-g71", _i, 2);

	rig_line(rig, 50, 6);
	rig_load(rig, "+IADD.s32 r0, r60, 0x1\n"
		      "+ISUB.s32 r1, r0, 0x1\n"
		      "+BRANCHZ.i32.eq t, r1, L9\n"
		      "*IADDC.i32 r4, r4, 0x1, #0; +AND.i32 r1, r0, 0x1 | *NOP\n"
		      "+BRANCHZ.i32.ne t, r1, L7\n"
		      "+RSHIFT.i32 r0, r0, 0x1\n"
		      "+JUMP t, L1\n"
		      "*LSHIFT_ADD.i32 t, r0, r0, 0x1; +IADD.s32 r0, t, 0x1\n"
		      "+JUMP t, L1\n" STORE_R4);
	rig_run(rig);
	for (uint32_t i = 0; i < 300; i++) {
		uint32_t steps = 0;

		for (uint32_t n = i + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
			steps++;
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * i), steps);
	}
	rig_free(rig);
}
END_TEST

/* Thread 0 jumps to address 0, which ends it. The others return to where they were told. */
START_TEST(computed_jumps)
{
	struct rig *rig = rig_new("mali-g71", _i, 1);

	rig_line(rig, 2, 1);
	rig_load(rig, "*IMUL.i32 r0, r60, L3\n+IADD.s32 t, r0, u4 | +JUMP t, t1\n+KABOOM t, r0\n"
		      "*MOV.i32 r4, 0x7\n" STORE_R4);
	rig_run(rig);
	ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 0), 0);
	ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4), 7);
	rig_put(rig, RIG_UNIFORMS, 4, 0x1000);
	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_INVALID_PC, "computed jump goes to 0x100001000");
	rig_free(rig);
}
END_TEST

/* Thread 0 sits out, in a workgroup of two warps of eight. */
START_TEST(threads_read_their_warp)
{
	struct rig *rig = rig_new("mali-g52", _i, 1);

	rig_line(rig, 16, 1);
	rig_load(rig, "+BRANCHZ.i32.eq t, r60, L2\n"
		      "+CLPER.i32.xor.subgroup8.umax r4, r60, 0x5 | +CLPER_OLD.i32 r5, r60, #0 |"
		      "+WMASK.subgroup8 r6, r60 | *MOV.i32 r7, lane_id\n" STORE_R4);
	rig_run(rig);
	for (uint32_t i = 1; i < 16; i++) {
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * i), i == 5 ? UINT32_MAX : i ^ 5);
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * i + 1), i / 4 * 4);
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * i + 2), i < 8 ? 0xfe : 0xff);
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * i + 3), i % 8);
	}
	rig_free(rig);
}
END_TEST

void add_flow_tests(TCase *tests)
{
	tcase_add_loop_test(tests, threads_know_their_ids, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, branches_of_every_form, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, threads_loop_on_their_own, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, computed_jumps, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, threads_read_their_warp, 0, RIG_ENGINES);
}
