/* What only machine code could get wrong. On a host that has none, the kernels pass these too. */
#include <sys/prctl.h>

#include "model/engine/fp.h"
#include "tests/model/qpu/rig.h"

enum {
	ODD_NAN = -0x3fffff,
	/* These two are from Linux 6.3's prctl.h. */
	SET_MDWE = 65,
	REFUSE_EXEC_GAIN = 1
};

#define PRODUCT "nop; ldunifrf.rf1\neidx r0\nsub.pushn -, r0, 3\nnop; fmul rf2, rf1, rf1\n"
#define REPLACED "nop; fmul rf2, r0, 0\n"

/* The code leaves a NaN as the host makes it, but only where no one can tell. */
START_TEST(every_nan_that_is_seen_is_the_usual_one)
{
	static const char *const bodies[] = {
		PRODUCT "out rf2",
		PRODUCT "out rf2\n" REPLACED,
		PRODUCT "fadd rf3, rf2, rf2\n" REPLACED "out rf3",
		PRODUCT "add rf3, rf2, 0\n" REPLACED "out rf3",
		PRODUCT "nop; fmul.ifa rf2, rf1, rf1\nout rf2\n" REPLACED,
		PRODUCT "fadd.ifa rf3, rf1, rf1\nfadd.ifna rf3, rf1, rf1\nout rf3",
		PRODUCT "b next\n" SLOTS "next: nop\nout rf2",
		PRODUCT "nop; fmov rf3, rf1.h\nout rf3",
	};

	for (size_t i = 0; i < COUNT_OF(bodies); i++) {
		RUN(bodies[i], (uint32_t)ODD_NAN);
		EXPECT_ROW(0, FP_NAN32);
	}
}
END_TEST

/* Each register becomes the sum of two before it, with no call between to empty the host's own. */
static void check_many_registers(void)
{
	enum {
		COUNT = 28
	};
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	fputs("eidx rf0; ldunifrf.rf1\n", stream);
	for (unsigned i = 2; i < 3 * COUNT; i++)
		fprintf(stream, "add rf%u, rf%u, rf%u\n", i % COUNT, (i - 1) % COUNT,
			i < COUNT ? i - 2 : i % COUNT);
	fprintf(stream, "out rf%u", COUNT - 1);
	char *body = text_stream_close(&written);

	RUN(body, 1000);
	for (uint32_t lane = 0; lane < QPU_LANES; lane++) {
		uint32_t values[COUNT] = { lane, 1000 };

		for (unsigned i = 2; i < 3 * COUNT; i++)
			values[i % COUNT] =
				values[(i - 1) % COUNT] + values[i < COUNT ? i - 2 : i % COUNT];
		ck_assert_uint_eq(OUT(0, lane), values[COUNT - 1]);
	}
	free(body);
}

START_TEST(more_rows_are_live_than_the_host_has_registers)
{
	check_many_registers();
}
END_TEST

/* The code for the first block is made before the refusal, in the page that it spoils. */
START_TEST(a_process_that_may_not_make_code_uses_the_kernels)
{
	RUN("b next\n" SLOTS "next: nop\nout 1", 0);
	prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0);
	for (unsigned i = 0; i < 2; i++) {
		RUN("b next\n" SLOTS "next: nop\nout 2", 0);
		EXPECT_ROW(0, 2);
	}
	check_many_registers();
}
END_TEST

void add_native_tests(TCase *tests)
{
	tcase_add_test(tests, every_nan_that_is_seen_is_the_usual_one);
	tcase_add_test(tests, more_rows_are_live_than_the_host_has_registers);
	tcase_add_test(tests, a_process_that_may_not_make_code_uses_the_kernels);
}
