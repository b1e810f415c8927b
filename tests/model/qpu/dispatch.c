/* Batches, supergroups, barriers and model time. */
#include "tests/model/qpu/rig.h"

#define BARRIER "barrierid syncb; thrsw\nnop\nnop\n"
/* rf5 counts the invocations in the order that they start. It takes two uniforms. */
#define TAKE_NUMBER "nop; ldunif\nnop; mov tmuau, r5\nnop; ldtmu.rf5\n"
#define NUMBER_UNIFORMS RIG_DATA, 0xffffff87 | QPU_OPERATION_AND << 3
/* Gives each invocation two words of RIG_OUT. It takes one uniform. */
#define OWN_PAIR "shl r0, rf5, 3\nnop; ldunif\nadd rf6, r0, r5\n"

static const struct rig_shape shapes[] = {
	{ { 3, 2, 2 }, 16, 1 },  { { 17, 1, 1 }, 5, 16 },  { { 2, 2, 2 }, 21, 3 },
	{ { 1, 3, 1 }, 256, 1 }, { { 1, 1, 19 }, 65, 16 }, { { 1, 1, 1 }, 1, 1 },
};

/* As Mesa's compiler reads the payload. */
START_TEST(each_invocation_runs_once_and_knows_its_place)
{
	const struct rig_shape shape = shapes[_i];
	uint32_t groups = shape.groups[0] * shape.groups[1] * shape.groups[2];
	unsigned shift = shape.size > 128 ? 24 : shape.size > 64 ? 25 : 26;

	rig_shape(&rig, shape);
	RUN(TAKE_NUMBER OWN_PAIR
	    "not tmuc, 5\nnop; mov tmud, rf0\nnop; mov tmud, rf2\nnop; mov tmua, rf6",
	    NUMBER_UNIFORMS, RIG_OUT);
	ck_assert_uint_eq(AT(RIG_DATA), groups * shape.size);
	ck_assert_uint_eq(rig.counters.core_workgroups[0], groups);
	ck_assert_uint_eq(rig.progress.batches_left, 0);
	for (uint32_t i = 0; i < groups * shape.size; i++) {
		uint32_t group = i / shape.size, row = group / shape.groups[0];

		ck_assert_uint_eq(OUT(0, 2 * i),
				  group % shape.groups[0] | row % shape.groups[1] << 16);
		ck_assert_uint_eq(OUT(0, 2 * i + 1), row / shape.groups[1] |
							     group % shape.per_supergroup << 16 |
							     i % shape.size << shift);
	}
}
END_TEST

/* py-videocore6 asks for more batches than its grid has, and tells them apart by this. */
START_TEST(threads_are_numbered_by_qpu)
{
	rig_shape(&rig, (struct rig_shape){ { 1, 1, 1 }, 16, 16 });
	rig.config[V3D_WORD_CFG4] = 31;
	for (uint32_t threads = 2; threads <= 4; threads += 2) {
		AT(RIG_DATA) = 0;
		RUN(TAKE_NUMBER OWN_PAIR "tidx tmud\nnop; mov tmua, rf6", NUMBER_UNIFORMS, RIG_OUT);
		for (uint32_t batch = 0; batch < 32; batch++)
			ck_assert_uint_eq(OUT(2 * batch, 30),
					  batch % 8 * 4 + batch / 8 % threads * (4 / threads));
		rig.config[V3D_WORD_CODE] |= V3D_CSD_CFG5_THREADING;
	}
}
END_TEST

START_TEST(a_barrier_waits_for_the_supergroup)
{
	rig_shape(&rig, (struct rig_shape){ { 5, 1, 1 }, 24, 2 });
	RUN(TAKE_NUMBER BARRIER "nop; mov tmua, r5\nnop; ldtmu.tmud\n" OWN_PAIR
				"nop; mov tmua, rf6",
	    NUMBER_UNIFORMS, RIG_OUT);
	for (uint32_t i = 0; i < 120; i++)
		ck_assert_uint_eq(OUT(0, 2 * i), MIN(i / 48 * 48 + 48, 120));
}
END_TEST

/* Each batch reads a word, and then changes it. */
START_TEST(batches_leave_a_barrier_in_step)
{
	rig_shape(&rig, (struct rig_shape){ { 1, 1, 1 }, 64, 1 });
	RUN("nop; ldunifrf.rf1\n" BARRIER "nop; mov tmua, rf1; thrsw\nnop\nnop\nnop; ldtmu.r0\n"
	    "add tmud, r0, 1\nnop; mov tmua, rf1",
	    RIG_DATA);
	ck_assert_uint_eq(AT(RIG_DATA), 1);
}
END_TEST

START_TEST(a_barrier_that_cannot_be_passed_faults)
{
	rig_shape(&rig, (struct rig_shape){ { 2, 1, 1 }, 16, 2 });
	EXPECT_FAULT("1 of its 2 batches have ended",
		     "nop; mov.pushz -, rf0\nb.a0 past\n" SLOTS BARRIER "past:", 0);
	rig_shape(&rig, (struct rig_shape){ { 2, 1, 1 }, 256, 2 });
	EXPECT_FAULT("waits for 32 batches, but the QPUs hold only 16", BARRIER, 0);
	rig.config[V3D_WORD_CODE] |= V3D_CSD_CFG5_THREADING;
	RUN(BARRIER, 0);
}
END_TEST

START_TEST(a_batch_can_wait_for_a_later_one)
{
	rig_shape(&rig, (struct rig_shape){ { 1, 1, 1 }, 32, 1 });
	RUN(TAKE_NUMBER
	    "again: nop; mov tmua, r5\nnop; ldtmu.r0\nshr.pushz -, r0, 5\nb.a0 again\n" SLOTS,
	    NUMBER_UNIFORMS);
}
END_TEST

START_TEST(an_endless_dispatch_takes_whole_slices_and_can_be_dropped)
{
	rig_load(&rig, "again: b again\n" SLOTS);
	ck_assert_int_eq(rig_run_for(&rig, 1000, 5000000), JOB_RUNNING);
	ck_assert_uint_eq(rig.elapsed_ns, 5000000);
	ck_assert_uint_eq(rig.progress.batches_left, 1);
	rig_load(&rig, "end");
	rig.config[V3D_WORD_CFG4] = UINT32_MAX;
	ck_assert_int_eq(rig_run_for(&rig, 1000000, 1000000), JOB_RUNNING);
	rig.config[V3D_WORD_CFG4] = 0;
	RUN("out 3", 0);
	EXPECT_ROW(0, 3);
}
END_TEST

START_TEST(code_is_compiled_again_only_if_it_changes)
{
	RUN("out 1", 0);
	RUN("out 1", 0);
	ck_assert_uint_eq(rig.counters.shaders_decoded, 1);
	RUN("out 2", 0);
	EXPECT_ROW(0, 2);
	ck_assert_uint_eq(rig.counters.shaders_decoded, 2);
}
END_TEST

/* Every instruction of a long run of them is entered in turn, which fills the cache of blocks. */
START_TEST(the_cache_of_blocks_is_bounded)
{
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	fputs("nop; ldunifrf.rf1\nnop; ldunifrf.rf2\n"
	      "again: b rf1\nadd rf1, rf1, 8\nnop\nnop\n",
	      stream);
	for (unsigned i = 0; i < 1900; i++)
		fputs("fadd.ifa r0, r1.abs, r2.abs; fmul.ifb r3, r1.abs, r2.abs\n", stream);
	fputs("sub.pushz -, rf1, rf2\nb.na0 again\nadd rf3, rf3, 1\nnop\nnop\nout rf3", stream);
	char *source = text_stream_close(&written);

	RUN(source, RIG_CODE + 8 * 9, RIG_CODE + 8 * (9 + 1900));
	EXPECT_ROW(0, 1900);
	RUN(source, RIG_CODE + 8 * 9, RIG_CODE + 8 * (9 + 1));
	ck_assert_uint_eq(rig.counters.shaders_decoded, 2);
	free(source);
}
END_TEST

static double cycles_for_each(const char *instruction)
{
	enum {
		BATCHES = 1200,
		REPEATS = 400
	};
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	for (unsigned i = 0; i < REPEATS; i++)
		fprintf(stream, "%s\n", instruction);
	fputs("end", stream);
	char *source = text_stream_close(&written);

	rig_use("v3d-7.1:0x7");
	rig_load(&rig, source);
	free(source);
	rig_shape(&rig, (struct rig_shape){ { BATCHES, 1, 1 }, QPU_LANES, 1 });
	ck_assert_int_eq(rig_run_for(&rig, UINT32_MAX, UINT32_MAX), JOB_DONE);
	/* The chip has three slices, at 960 MHz. */
	return (double)rig.counters.cost.bound_ns[BOUND_ARITHMETIC] * 0.96 * 3 / BATCHES / REPEATS;
}

START_TEST(the_qpus_of_a_slice_share_its_special_functions)
{
	ck_assert_double_eq_tol(cycles_for_each("fadd rf1, rf1, rf2"), 1, 0.05);
	ck_assert_double_eq_tol(cycles_for_each("rot rf1, rf1, 1"), 4, 0.05);
	ck_assert_double_eq_tol(cycles_for_each("recip rf1, rf2"), 4, 0.05);
	ck_assert_double_eq_tol(cycles_for_each("rot rf1, rf1, 1\nnop\nnop\nnop\nnop"), 5, 0.05);
}
END_TEST

void add_dispatch_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_invocation_runs_once_and_knows_its_place, 0,
			    COUNT_OF(shapes));
	tcase_add_test(tests, threads_are_numbered_by_qpu);
	tcase_add_test(tests, a_barrier_waits_for_the_supergroup);
	tcase_add_test(tests, batches_leave_a_barrier_in_step);
	tcase_add_test(tests, a_barrier_that_cannot_be_passed_faults);
	tcase_add_test(tests, a_batch_can_wait_for_a_later_one);
	tcase_add_test(tests, an_endless_dispatch_takes_whole_slices_and_can_be_dropped);
	tcase_add_test(tests, code_is_compiled_again_only_if_it_changes);
	tcase_add_test(tests, the_qpus_of_a_slice_share_its_special_functions);
	tcase_add_test(tests, the_cache_of_blocks_is_bounded);
}
