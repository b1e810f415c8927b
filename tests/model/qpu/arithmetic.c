/* Operations and flags, against values worked out from their definitions. */
#include <fenv.h>
#include <math.h>

#include "base/random.h"
#include "tests/model/qpu/rig.h"

#define TWO_UNIFORMS "nop; ldunifrf.r1\nnop; ldunifrf.r2\n"

enum {
	ONE = 0x3f800000,
	TWO = 0x40000000,
	INFINITE = 0x7f800000,
	QUIET = 0x7fc00000
};

#define MINUS 0x80000000U

static const struct {
	const char *line; /* from r1 and r2 to r0, which starts as all ones */
	uint32_t a, b, result;
} cases[] = {
	{ "add r0, r1, r2", 0xffffffff, 3, 2 },
	{ "nop; sub r0, r1, r2", 2, 3, 0xffffffff },
	{ "min r0, r1, r2", MINUS, 1, MINUS },
	{ "max r0, r1, r2", MINUS, 1, 1 },
	{ "umin r0, r1, r2", MINUS, 1, 1 },
	{ "umax r0, r1, r2", MINUS, 1, MINUS },
	{ "shl r0, r1, r2", 3, 33, 6 },
	{ "shr r0, r1, r2", MINUS, 0xffffffff, 1 },
	{ "asr r0, r1, r2", MINUS, 4, 0xf8000000 },
	{ "ror r0, r1, r2", 0x12345678, 8, 0x78123456 },
	{ "ror r0, r1, r2", 0x12345678, 32, 0x12345678 },
	{ "xor r0, r1, -16", 0xff, 0, 0xffffff0f },
	{ "neg r0, r1", 5, 0, 0xfffffffb },
	{ "clz r0, r1", 0, 0, 32 },
	{ "clz r0, r1", 0x10000, 0, 15 },
	{ "nop; umul24 r0, r1, r2", 0xffffffff, 0x01000002, 0x1fffffe },
	{ "nop; smul24 r0, r1, r2", 0x00ffffff, 0x01000002, 0xfffffffe },
	{ "nop; multop -, r1, r2\nnop; umul24 r0, r1, r2", 0x12345678, 0x9abcdef1, 0x366176f8 },
	{ "nop; multop -, r1, r2\nnop; umul24 -, r1, r2\nnop; umul24 r0, r1, 1", 0x12345678, 3,
	  0x345678 },
	{ "fadd r0, r1, r2", ONE, 0x33800000, ONE }, /* a tie goes to even */
	{ "faddnf r0, r1.abs, r2", ONE | MINUS, ONE, TWO },
	{ "fsub r0, r1, r2", INFINITE, INFINITE, QUIET },
	{ "nop; fmul r0, r1, 0x3f000000", 0x00800000, 0, 0x00400000 }, /* denormals are kept */
	{ "fmin r0, r1, r2", QUIET, TWO, TWO },
	{ "fmax r0, r1, r2", ONE, TWO, TWO },
	{ "fadd r0.h, r1.l, r2.h", 0x3c00, 0x40000000, 0x4200ffff },
	{ "nop; fmov r0.l, r1", 0x477ff000, 0, 0xffff7c00 },
	{ "nop; fmov r0, r1.h", 0x80010000, 0, 0xb3800000 },
	{ "vfpack r0, r1, r2", ONE, TWO | MINUS, 0xc0003c00 },
	{ "vfmin r0, r1.swp, r2", 0x3c004400, 0x42004000, 0x42003c00 },
	{ "vfmax r0, r1.ll, r2", 0x4000, 0x44003c00, 0x44004000 },
	{ "nop; vfmul r0, r1.ff, r2", TWO, 0x42003c00, 0x46004000 },
	{ "nop; vfmul r0, r1.hh, r2", 0x40000000, 0x42003c00, 0x46004000 },
	{ "ftoin r0, r1", 0x40200000, 0, 2 },
	{ "ftoiz r0, r1", 0xc02ccccd, 0, 0xfffffffe },
	{ "ftouz r0, r1", TWO | MINUS, 0, 0 },
	{ "ftouz r0, r1", 0x4f7fffff, 0, 0xffffff00 },
	{ "itof r0, r1", 0xffffffff, 0, ONE | MINUS },
	{ "utof r0, r1", 0xffffffff, 0, 0x4f800000 },
	{ "recip r0, r1", TWO, 0, 0x3f000000 },
	{ "rsqrt r0, r1", 0x40800000, 0, 0x3f000000 },
	{ "exp r0, r1", 0x40400000, 0, 0x41000000 },
	{ "log r0, r1", 0x41000000, 0, 0x40400000 },
	{ "sin r0, r1", 0x3e800000, 0, 0x3f3504f3 },
	{ "sin r0, r1", TWO | MINUS, 0, ONE | MINUS },
	{ "nop; mov log, r1\nnop\nnop; mov r0, r4", 0x41000000, 0, 0x40400000 },
	{ "add r1, r1, r2; mov r0, r1", 5, 6, 5 },
	{ "or r1, r2, r2; mov r2, r1\nsub r0, r1, r2", 5, 7, 2 },
};

START_TEST(operations)
{
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *body = xasprintf(TWO_UNIFORMS "not r0, 0\n%s\nout r0", cases[i].line);

		RUN(body, cases[i].a, cases[i].b);
		ck_assert_msg(OUT(0, 15) == cases[i].result, "%s gave 0x%x", cases[i].line,
			      OUT(0, 15));
		free(body);
	}
}
END_TEST

static uint32_t bits_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

START_TEST(rounding_to_whole_numbers_is_libms)
{
	static const float edges[] = { 0.0F,       0.5F,       1.5F,     2.5F,  0.49999997F,
				       8388607.5F, 8388609.0F, INFINITY, 1e-40F };
	uint64_t random = 2;

	for (unsigned i = 0; i < 200; i++) {
		float size = i / 2 < COUNT_OF(edges)
				     ? edges[i / 2]
				     : ldexpf((float)random_unit(&random), (int)(i % 26));
		float value = i % 2 ? -size : size;

		RUN("nop; ldunif\nfround r0, r5\nffloor r1, r5\nfceil r2, r5\nftrunc r3, r5\n"
		    "out r0\nout r1\nout r2\nout r3",
		    bits_of(value));
		ck_assert_uint_eq(OUT(0, 0), bits_of(rintf(value)));
		ck_assert_uint_eq(OUT(1, 0), bits_of(floorf(value)));
		ck_assert_uint_eq(OUT(2, 0), bits_of(ceilf(value)));
		ck_assert_uint_eq(OUT(3, 0), bits_of(truncf(value)));
	}
}
END_TEST

/* A program that links libgr-model has its own mode, which it must also get back. */
START_TEST(the_callers_rounding_mode_is_ignored)
{
	fesetround(FE_UPWARD);
	RUN(TWO_UNIFORMS "fadd r0, r1, r2\nout r0\nfround r0, r2\nout r0", ONE, 0x33000000);
	ck_assert_int_eq(fegetround(), FE_UPWARD);
	fesetround(FE_TONEAREST);
	EXPECT_ROW(0, ONE);
	EXPECT_ROW(1, 0);
}
END_TEST

/* As Mesa compiles each comparison. */
static const struct {
	const char *line;
	uint32_t a, b;
	bool holds;
} comparisons[] = {
	{ "fcmp.pushz -, r1, r2", INFINITE, INFINITE, true },
	{ "fcmp.pushz -, r1, r2", QUIET, QUIET, false },
	{ "fcmp.pushn -, r1, r2", MINUS, 0, false },
	{ "fcmp.pushn -, r1, r2", ONE, TWO, true },
	{ "fcmp.pushc -, r1, r2", ONE, ONE, true },
	{ "fcmp.pushc -, r1, r2", QUIET, ONE, false },
	{ "min.pushc -, r1, r2", 1, MINUS, true },
	{ "min.pushc -, r1, r2", 1, 1, false },
	{ "sub.pushc r1, r1, r2", 1, MINUS, true },
	{ "add.pushc r1, r1, r2", MINUS, MINUS, true },
	{ "add.pushc -, r1, r2", MINUS, MINUS - 1, false },
	{ "nop; fmov.pushz -, r1", MINUS, 0, true },
	{ "nop; fmov.pushn -, r1", MINUS, 0, false },
	{ "nop; mov.pushz -, r1", MINUS, 0, false },
	{ "nop; mov.pushn -, r1", MINUS, 0, true },
};

START_TEST(flags_compare)
{
	for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
		char *body = xasprintf(TWO_UNIFORMS "%s\nvfla r0\nout r0", comparisons[i].line);

		RUN(body, comparisons[i].a, comparisons[i].b);
		ck_assert_msg(OUT(0, 0) == (comparisons[i].holds ? 0x10001 : 0), "case %zu", i);
		free(body);
	}
}
END_TEST

START_TEST(flags_push_and_update)
{
	RUN("eidx r0\nand.pushz -, r0, 1\nsub.pushn -, r0, 6\n"
	    "or.ifb r1, 1, 1; mov.ifna r2, 1\nout r1\nout r2\n"
	    "sub.andnz -, r0, 2; mov.ifa r3, r0\nout r3\nvfla r1\nout r1\n"
	    "sub.nornc -, r0, 9\nflapush r1, r0\nflbpush r1, r1\nout r1\nflafirst r1\nout r1",
	    0);
	EXPECT_ROW(0, lane % 2 == 0);
	EXPECT_ROW(1, lane >= 6);
	EXPECT_ROW(2, lane < 6 ? lane : 0);
	EXPECT_ROW(3, lane < 6 && lane != 2 ? 0x10001 : 0);
	EXPECT_ROW(4, lane << 4 | (lane == 2 || (lane >= 6 && lane < 9) ? 12 : 0) |
			      (lane % 2 ? 0 : 3));
	EXPECT_ROW(5, lane == 2);
}
END_TEST

START_TEST(values_move_between_lanes)
{
	RUN("eidx r0\neidx rf1\nnop; mov r1, r0; rot.3\nout r1\nnop; mov r1, rf1; rot.31\nout r1\n"
	    "nop; mov r5, r0\nout r5\nnop; mov r5rep, r0; rot.25\nout r5\n"
	    "nop; add r0, r0, r0; rot.r5\nout r0\n"
	    "nop; umul24 r0, rf1, rf1\nitof r0, r0\nfdy r0, r0\nftoiz r0, r0\nout r0",
	    0);
	EXPECT_ROW(0, (lane + 13) % 16);
	EXPECT_ROW(1, lane / 4 * 4 + (lane + 1) % 4);
	EXPECT_ROW(2, lane / 4 * 4);
	EXPECT_ROW(3, 7);
	EXPECT_ROW(4, (lane + 9) % 16 * 2);
	EXPECT_ROW(5, 4 * (lane & ~2U) + 4);
}
END_TEST

START_TEST(what_is_unknown_faults_by_name)
{
	EXPECT_FAULT("instruction at 0x10018 (ftoc r0, r1; nop): ftoc is not modelled",
		     "ftoc r0, r1", 0);
	EXPECT_FAULT("(xor.pushc r0, r1, r2; nop): the carry", "xor.pushc r0, r1, r2", 0);
	EXPECT_FAULT("(nop; mov tlb, r0): this special register", "nop; mov tlb, r0", 0);
	EXPECT_FAULT("ldvary.r0): a signal for drawing", "nop; ldvary.r0", 0);
	EXPECT_FAULT("(0x3f403186bb800000): a reserved signal", "0x3f403186bb800000", 0);
	RUN("b past\nnop\nnop\nnop\nftoc r0, r1\npast: eidx rf40", 0);
	rig.config[V3D_WORD_CODE] |= V3D_CSD_CFG5_THREADING;
	EXPECT_FAULT("the upper half, with four threads",
		     "b past\nnop\nnop\nnop\nnop\npast: eidx rf40", 0);
}
END_TEST

void add_arithmetic_tests(TCase *tests)
{
	tcase_add_test(tests, operations);
	tcase_add_test(tests, rounding_to_whole_numbers_is_libms);
	tcase_add_test(tests, the_callers_rounding_mode_is_ignored);
	tcase_add_test(tests, flags_compare);
	tcase_add_test(tests, flags_push_and_update);
	tcase_add_test(tests, values_move_between_lanes);
	tcase_add_test(tests, what_is_unknown_faults_by_name);
}
