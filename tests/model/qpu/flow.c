/* Branches, thread switches and the two streams of uniforms. */
#include "tests/model/qpu/rig.h"

#define COUNT "add r0, r0, 1\n"

START_TEST(three_delay_slots_run)
{
	RUN("b past\n" COUNT COUNT COUNT COUNT "past:\nout r0", 0);
	EXPECT_ROW(0, 3);
	RUN("nop; mov r1, 5\nagain: sub.pushz r1, r1, 1\nb.na0 again\n" COUNT
	    "nop; mov.pushz -, 0\n" COUNT "out r0",
	    0);
	EXPECT_ROW(0, 10);
}
END_TEST

/* The flag is set in the lanes below a uniform, and four lanes have work. */
static const struct {
	const char *condition;
	uint32_t lanes;
	bool taken;
} branches[] = {
	{ "a0", 1, true },    { "a0", 0, false },    { "na0", 0, true },     { "na0", 1, false },
	{ "alla", 16, true }, { "alla", 15, false }, { "anyna", 15, true },  { "anyna", 16, false },
	{ "anya", 1, true },  { "anya", 0, false },  { "allna", 0, true },   { "allna", 1, false },
	{ "allap", 4, true }, { "allap", 3, false }, { "anynap", 4, false },
};

START_TEST(branches_look_at_the_lanes)
{
	rig_shape(&rig, (struct rig_shape){ { 1, 1, 1 }, 4, 1 });
	for (size_t i = 0; i < COUNT_OF(branches); i++) {
		char *body =
			xasprintf("eidx r1; ldunif\nsub.pushn -, r1, r5\nb.%s past\n" SLOTS COUNT
				  "past:\nout r0",
				  branches[i].condition);

		RUN(body, branches[i].lanes);
		ck_assert_msg(OUT(0, 0) == !branches[i].taken, "case %zu", i);
		free(body);
	}
}
END_TEST

START_TEST(subroutines_return)
{
	RUN("b add; link\n" SLOTS "b add; link\n" SLOTS "b other; link\n" SLOTS "out r0\nend\n"
	    "add: b lri\n" COUNT "nop\nnop\n"
	    "other: lr rf1\nb rf1\nshl r0, r0, 4\nnop\nnop",
	    0);
	EXPECT_ROW(0, 32);
}
END_TEST

START_TEST(a_thread_ends_two_instructions_after_the_switch_after_the_last)
{
	RUN("nop; thrsw\nnop\nnop; thrsw\nnop\nnop\nnop; thrsw\nnop; thrsw\nnop\nout 1\n"
	    "nop; thrsw\nout 2\nout 3",
	    0);
	EXPECT_ROW(1, 2);
	EXPECT_ROW(2, 0);
	rig.config[V3D_WORD_CODE] |= V3D_CSD_CFG5_SINGLE_SEG;
	RUN("b past\nnop\nnop\nnop; thrsw\n0x0\npast:\nout 4\nout 5", 0);
	EXPECT_ROW(0, 4);
	EXPECT_ROW(1, 2);
}
END_TEST

START_TEST(a_uniform_arrives_after_its_instruction_has_read)
{
	RUN("nop; ldunif\nnop; mov r0, r5; ldunif\nout r0\nout r5\nnop; ldunifrf.tmud\nnop; mov "
	    "tmua, rf30",
	    7, 8, 9);
	EXPECT_ROW(0, 7);
	EXPECT_ROW(1, 8);
	EXPECT_ROW(2, 9);
}
END_TEST

START_TEST(branches_move_the_uniforms)
{
	AT(RIG_DATA + 8) = 42;
	RUN("bu 0, r:unif\n" SLOTS "nop; ldunif\nout r5", 4, 1, 2);
	EXPECT_ROW(0, 2);
	RUN("bu.a0 0, r:unif\n" SLOTS "nop; ldunif\nout r5", 4, 1, 2);
	EXPECT_ROW(0, 1);
	RUN("bu 0, a:unif\n" SLOTS "nop; ldunif\nout r5", RIG_DATA + 8);
	EXPECT_ROW(0, 42);
	RUN("eidx r0; ldunif\nnop; umul24 r0, r0, 12\nadd rf1, r0, r5\nbu 0, rf1\n" SLOTS
	    "nop; ldunif\nout r5",
	    RIG_DATA);
	EXPECT_ROW(0, 42);
	EXPECT_FAULT("a branch moves them", "bu 0, r:unif\nnop; ldunif\nnop\nnop", 0);
}
END_TEST

START_TEST(the_second_stream_is_its_own)
{
	AT(RIG_DATA) = 10;
	AT(RIG_DATA + 4) = 11;
	AT(RIG_DATA + 8) = 12;
	RUN("nop; ldunifrf.unifa\n" SLOTS "nop; ldunifarf.r0\nnop; ldunif\n"
	    "nop; mov unifa, r5; ldunifa\nout r0\nout r5\nnop; ldunifa\nout r5",
	    RIG_DATA + 4, RIG_DATA);
	EXPECT_ROW(0, 11);
	EXPECT_ROW(1, 12);
	EXPECT_ROW(2, 10);
}
END_TEST

START_TEST(uniforms_do_not_see_stores_until_the_next_dispatch)
{
	static const char body[] =
		"nop; ldunifrf.r1\nnop; mov unifa, r1\n" SLOTS "nop; ldunifa\n"
		"add tmud, r5, 1\nnop; mov tmua, r1\ntmuwt -; mov unifa, r1\n" SLOTS
		"nop; ldunifa\nout r5";

	RUN(body, RIG_DATA);
	EXPECT_ROW(0, 0);
	RUN(body, RIG_DATA);
	EXPECT_ROW(0, 1);
}
END_TEST

START_TEST(code_and_uniforms_must_be_mapped)
{
	ck_assert_int_eq(TRY("b zero_addr+0x800\n" SLOTS, 0), JOB_MMU_FAULT);
	ck_assert_uint_eq(rig.fault.address, 0x800);
	ck_assert_int_eq(rig.fault.access, GUEST_EXECUTE);
	ck_assert_int_eq(TRY("bu 0, a:unif\n" SLOTS "nop; ldunif\nnop; ldunif", RIG_END - 4),
			 JOB_MMU_FAULT);
	ck_assert_uint_eq(rig.fault.address, RIG_END);
	ck_assert_int_eq(rig.fault.access, GUEST_UNIFORM);
	EXPECT_FAULT("delay slot", "b 0\nnop\nnop\nb 0", 0);
}
END_TEST

void add_flow_tests(TCase *tests)
{
	tcase_add_test(tests, three_delay_slots_run);
	tcase_add_test(tests, branches_look_at_the_lanes);
	tcase_add_test(tests, subroutines_return);
	tcase_add_test(tests, a_thread_ends_two_instructions_after_the_switch_after_the_last);
	tcase_add_test(tests, a_uniform_arrives_after_its_instruction_has_read);
	tcase_add_test(tests, branches_move_the_uniforms);
	tcase_add_test(tests, the_second_stream_is_its_own);
	tcase_add_test(tests, uniforms_do_not_see_stores_until_the_next_dispatch);
	tcase_add_test(tests, code_and_uniforms_must_be_mapped);
}
