/* Lookups by address. */
#include "tests/model/qpu/rig.h"

/* r1 becomes the first uniform plus 16 bytes for each lane. */
#define SPREAD "eidx r0; ldunif\nshl r1, r0, 4\nadd r1, r1, r5\n"
#define RESULT "nop; ldtmu.r2\nout r2\n"
#define CONFIG(operation, type) (0xffffff80 | QPU_OPERATION_##operation << 3 | QPU_TYPE_##type)

static void number_words(void)
{
	for (uint32_t i = 0; i < 2 * GPU_PAGE_SIZE / 4; i++)
		AT(RIG_DATA + 4 * i) = i;
}

START_TEST(vectors_wrap_within_16_bytes)
{
	const uint32_t start = (GPU_PAGE_SIZE - 128) / 4;

	number_words();
	for (uint32_t offset = 0; offset < 4; offset++) {
		RUN(SPREAD "nop; mov tmuau, r1\nnop; mov tmua, r1\n" RESULT RESULT RESULT RESULT
			    RESULT RESULT RESULT RESULT "nop; mov tmua, r1\n" RESULT,
		    RIG_DATA + 4 * (start + offset), 0xfffffcfc);
		for (uint32_t row = 0; row < 9; row++)
			EXPECT_ROW(row, start + 4 * lane + (row + offset) % 4);
	}
	RUN(SPREAD
	    "not tmuc, 4\nnop; mov tmud, 7\nnop; mov tmud, 8\nnop; mov tmud, 9\nadd tmua, r1, 8",
	    RIG_DATA);
	ck_assert_mem_eq(&AT(RIG_DATA + 16), ((uint32_t[]){ 9, 5, 7, 8 }), 16);
}
END_TEST

START_TEST(narrow_types_are_extended)
{
	AT(RIG_DATA) = 0x80018234;
	RUN("nop; ldunif\nadd tmuau, r5, 1\nadd tmua, r5, 1\nadd tmua, r5, 2\nadd tmua, r5, "
	    "2\n" RESULT RESULT RESULT RESULT "nop; mov tmud, -1\nadd tmuau, r5, 2",
	    RIG_DATA, 0xfef9fdf8, CONFIG(PLAIN, U8));
	EXPECT_ROW(0, 0xffffff82);
	EXPECT_ROW(1, 0x82);
	EXPECT_ROW(2, 0xffff8001);
	EXPECT_ROW(3, 0x8001);
	ck_assert_uint_eq(AT(RIG_DATA), 0x80ff8234);
}
END_TEST

START_TEST(lanes_that_are_off_touch_nothing)
{
	number_words();
	RUN(SPREAD "sub.pushn -, r0, 3\nnop; mov.ifna r1, 0\nnop; mov.ifa tmua, r1\n"
		   "nop; mov.ifa tmua, r1\n" RESULT RESULT
		   "nop; mov tmud, 9\nnop; mov.ifna tmua, rf30",
	    RIG_DATA + 4);
	EXPECT_ROW(0, lane < 3 ? 4 * lane + 1 : 0);
	EXPECT_ROW(1, lane < 3 ? 4 * lane + 1 : 0);
	EXPECT_ROW(2, lane < 3 ? 0 : 9);
}
END_TEST

/* r1 becomes an address for each lane, and flag A is set in the lanes from one to another. */
#define STRIDED                                                                                    \
	"eidx r0; ldunif\nnop; umul24 r1, r0, r5\nnop; ldunif\nadd r1, r1, r5\n"                   \
	"nop; ldunif\nsub.pushn -, r0, r5\nnop; ldunif\nsub.andnn -, r0, r5\n"

/* Each lookup is made twice, since the first has no translation at hand. */
static void check_pattern(uint32_t start, uint32_t stride, uint32_t from, uint32_t to)
{
	number_words();
	RUN(STRIDED "nop; mov.ifa tmua, r1\nnop; mov.ifa tmua, r1\n" RESULT RESULT
		    "nop; mov.ifa tmuau, r1\nnop; mov.ifa tmua, r1\n" RESULT RESULT RESULT RESULT
			    RESULT RESULT
		    "nop; mov tmud, 1\nnop; mov.ifa tmua, r1\nnot tmud, r0\nnop; mov.ifa tmua, r1",
	    4 * stride, RIG_DATA + 4 * start, to, from,
	    CONFIG(PLAIN, VEC2) << 8 | (uint8_t)CONFIG(PLAIN, VEC4));
	for (uint32_t lane = 0; lane < QPU_LANES; lane++) {
		uint32_t first = start + lane * stride;
		bool on = lane >= from && lane < to;

		ck_assert_uint_eq(OUT(0, lane), on ? first : 0);
		ck_assert_uint_eq(OUT(1, lane), on ? first : 0);
		for (uint32_t i = 0; i < 6; i++)
			ck_assert_uint_eq(OUT(2 + i, lane),
					  on ? first / 4 * 4 + (first + i) % 4 : 0);
		ck_assert_uint_eq(AT(RIG_DATA + 4 * first), !stride ? ~(to - 1)
							    : on    ? ~lane
								    : first);
	}
}

START_TEST(every_pattern_of_addresses_moves_the_same_words)
{
	const uint32_t starts[] = { 16, GPU_PAGE_SIZE / 4 - 8 }, strides[] = { 0, 1, 2, 4, 8, 60 };
	const struct model_options options[] = { { .eager_native = true },
						 { .narrow_vectors = true },
						 { .portable_vectors = true } };

	rig_close(&rig);
	rig_open(&rig, "v3d-4.2", &options[_i / 2]);
	if (_i % 2)
		rig_join_pages(&rig);
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		for (size_t j = 0; j < COUNT_OF(strides); j++) {
			check_pattern(starts[i], strides[j], 0, QPU_LANES);
			check_pattern(starts[i], strides[j], 0, 5);
			check_pattern(starts[i], strides[j], 3, QPU_LANES);
		}
}
END_TEST

START_TEST(a_lookup_per_quad_brings_in_the_neighbours)
{
	RUN("eidx r0\nxor.pushz -, r0, 6\nnop; mov tmud, 9\nnop; mov.ifa tmuau, rf30", 0xffffff7f);
	EXPECT_ROW(0, lane / 4 == 1 ? 9 : 0);
}
END_TEST

/* Each lane's datum is its number less 2, and the word starts as 5. */
static const struct {
	uint32_t config;
	const char *data;
	uint32_t third, last; /* what the third lane gets back, and what is left */
} atomics[] = {
	{ CONFIG(ADD, U32), "sub tmud, r0, 2", 2, 93 },
	{ CONFIG(SUB, U32), "sub tmud, r0, 2", 8, (uint32_t)-83 },
	{ CONFIG(XCHG, U32), "sub tmud, r0, 2", 0xffffffff, 13 },
	{ CONFIG(CMPXCHG, VEC2), "sub tmud, r0, 2\nadd tmud, r0, r0", 5, 14 },
	{ CONFIG(UMIN, U32), "sub tmud, r0, 2", 5, 0 },
	{ CONFIG(UMAX, U32), "sub tmud, r0, 2", 0xffffffff, 0xffffffff },
	{ CONFIG(SMIN, U32), "sub tmud, r0, 2", 0xfffffffe, 0xfffffffe },
	{ CONFIG(SMAX, U32), "sub tmud, r0, 2", 5, 13 },
	{ CONFIG(AND, U32), "sub tmud, r0, 2", 4, 0 },
	{ CONFIG(OR, U32), "sub tmud, r0, 2", 0xffffffff, 0xffffffff },
	{ CONFIG(XOR, U32), "sub tmud, r0, 2", 4, 5 },
	{ CONFIG(AND, U32), "", 7, 21 },
	{ CONFIG(OR, U32), "", 3, (uint32_t)-11 },
	{ CONFIG(XOR, U32), "", 5, 5 },
};

START_TEST(atomics_go_lane_by_lane)
{
	for (size_t i = 0; i < COUNT_OF(atomics); i++) {
		char *body = xasprintf("eidx r0; ldunif\n%s\nnop; mov tmuau, r5\n" RESULT,
				       atomics[i].data);

		AT(RIG_DATA) = 5;
		RUN(body, RIG_DATA, atomics[i].config);
		ck_assert_msg(OUT(0, 2) == atomics[i].third && AT(RIG_DATA) == atomics[i].last,
			      "case %zu: 0x%x, 0x%x", i, OUT(0, 2), AT(RIG_DATA));
		free(body);
	}
}
END_TEST

START_TEST(a_refused_access_names_its_address)
{
	ck_assert_int_eq(TRY(SPREAD "nop; mov tmua, r1", RIG_END - 32), JOB_MMU_FAULT);
	ck_assert_uint_eq(rig.fault.address, RIG_END);
	ck_assert_int_eq(rig.fault.access, GUEST_READ);
	ck_assert_int_eq(
		TRY(SPREAD "nop; mov tmua, r1\nnop; ldtmu.tmud\nnop; mov tmua, r1", RIG_CODE),
		JOB_MMU_FAULT);
	ck_assert_int_eq(rig.fault.access, GUEST_WRITE);
	EXPECT_TEXT(rig.fault.cause.text, "(nop; mov tmua, r1): cannot write 0x10000");
}
END_TEST

START_TEST(misuse_of_the_queues_faults)
{
	EXPECT_FAULT("would wait for ever", "nop; mov tmuau, 0\n" RESULT, CONFIG(PREFETCH, U32));
	EXPECT_FAULT("more than 16 results", "again: b again\nnop; mov tmua, rf30\nnop\nnop", 0);
	EXPECT_FAULT("more than 4 words of data", "again: b again\nnop; mov tmud, 0\nnop\nnop", 0);
	EXPECT_FAULT("words of configuration", "again: b again\nnop; wrtmuc\nnop\nnop", 0);
	EXPECT_FAULT("a store of 2 words has 1", "nop; mov tmud, 0\nnop; mov tmuau, rf30",
		     CONFIG(PLAIN, VEC2));
	EXPECT_FAULT("cache operation 1", "nop; mov tmuau, rf30", CONFIG(SUB, U32));
}
END_TEST

void add_memory_tests(TCase *tests)
{
	tcase_add_test(tests, vectors_wrap_within_16_bytes);
	tcase_add_test(tests, narrow_types_are_extended);
	tcase_add_test(tests, lanes_that_are_off_touch_nothing);
	tcase_add_loop_test(tests, every_pattern_of_addresses_moves_the_same_words, 0, 6);
	tcase_add_test(tests, a_lookup_per_quad_brings_in_the_neighbours);
	tcase_add_test(tests, atomics_go_lane_by_lane);
	tcase_add_test(tests, a_refused_access_names_its_address);
	tcase_add_test(tests, misuse_of_the_queues_faults);
}
