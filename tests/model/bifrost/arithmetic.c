/* Each family of instructions, against answers worked out from its definition. */
#include <string.h>

#include "tests/model/bifrost/rig.h"

#define ONE 0x3f800000
#define TWO 0x40000000
#define THREE 0x40400000
#define HALF 0x3f000000
#define MINUS(bits) (0x80000000 | (bits))
#define INF 0x7f800000
#define QNAN 0x7fc00000
#define ALL 0xffffffff

/* The code reads r0 to r3, and writes r4 and r5. A "?" stands for each of the two units. */
struct example {
	const char *code;
	uint32_t in[4], out[2];
};

static const struct example floats[] = {
	{ "*FMA.f32 r4, r0, r1.neg, r2.abs", { TWO, THREE, MINUS(ONE) }, { MINUS(0x40a00000) } },
	/* (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46 only if the product is not rounded. */
	{ "*FMA.f32 r4, r0, r0, r1", { ONE + 1, MINUS(ONE + 2) }, { 0x28800000 } },
	{ "*FMA.f32 r4, r0.h0, r0.h1, r1", { 0x42004000, ONE }, { 0x40e00000 } },
	{ "*FMA.f32.clamp_0_1 r4, r0, r0, #0", { THREE }, { ONE } },
	{ "*FMA.f32.clamp_0_inf r4, r0, r1, #0", { INF, 0 }, { 0 } },
	{ "*FMA.v2f16 r4, r0, r1.h10, r2.neg",
	  { 0x42004000, 0x44003800, 0x3c003c00 },
	  { 0x38004700 } },
	{ "?FADD.f32.clamp_m1_1 r4, r0, r1", { MINUS(THREE), ONE }, { MINUS(ONE) } },
	{ "?FADD.f32 r4, r0, r1", { INF, MINUS(INF) }, { QNAN } },
	{ "?FADD.f32 r4, r0, r0", { 1 }, { 2 } },
	{ "ftz:?FADD.f32 r4, r0, r0", { MINUS(1) }, { MINUS(0) } },
	{ "?FADD.f32.rtn r4, r0, r0.neg", { ONE }, { MINUS(0) } },
	{ "+FADD.f32.rto r4, r0, r1", { ONE, 1 }, { ONE + 1 } },
	{ "?FADD.v2f16 r4, r0, r1.h00", { 0x7bff3c00, 0x4c00 }, { 0x7c004c40 } },
	{ "*FADD.v2f16.rtz r4, r1.abs, r0.abs", { 0xfbffbc00, 0xfbffbc00 }, { 0x7bff4000 } },
	{ "*FMA_RSCALE.f32 r4, r0, r0, r1, r2", { THREE, ONE, ALL }, { 0x40a00000 } },
	{ "*FMA_RSCALE.f32 r4, r0, r0, #0, r1", { 0x7f000000, (uint32_t)-254 }, { ONE } },
	{ "*FMA_RSCALE.f32 r4, r0, r0, #0, r1", { ONE, (uint32_t)-149 }, { 1 } },
	{ "*FMA_RSCALE.f32.n r4, r0, r1, r2, #0", { 0, INF, TWO }, { TWO } },
	{ "*FMA_RSCALE.f32.left r4, r1, r0, #0, #0", { 0, INF }, { INF } },
	{ "*FMA_RSCALE.f32.scale16 r4, r0, r0, #0, r1", { ONE, 0x1ffff }, { HALF } },
	{ "*FMA_RSCALE.v2f16 r4, r0, r0, #0, r1", { 0x40003c00, 0xffff0002 }, { 0x40004400 } },
	{ "+FADD_RSCALE.f32 r4, r0, r1, r2", { ONE, HALF, 1 }, { THREE } },
	{ "?LDEXP.f32 r4, r0, r1", { THREE, 1000 }, { INF } },
	{ "?FMAX.f32 r4, r0, r1", { QNAN, MINUS(ONE) }, { MINUS(ONE) } },
	{ "?FMAX.f32 r4, r0, r1", { MINUS(0), 0 }, { 0 } },
	{ "?FMIN.f32 r4, r1, r0", { MINUS(0), 0 }, { MINUS(0) } },
	{ "?FMAX.f32.nan_propagate r4, r0, r1", { ONE, QNAN }, { QNAN } },
	{ "?FMIN.f32.c r4, r0, r1", { ONE, QNAN }, { QNAN } },
	{ "?FMIN.f32.inverse_c r4, r0, r1", { ONE, QNAN }, { ONE } },
	{ "?FMIN.v2f16 r4, r0, r1", { 0x3c004000, 0x4000bc00 }, { 0x3c00bc00 } },
	{ "?FROUND.f32 r4, r0", { 0x40200000 }, { TWO } },
	{ "*FROUND.f32.rtna r4, r0", { 0x40200000 }, { THREE } },
	{ "?FROUND.f32.rtp r4, r0", { MINUS(HALF) }, { MINUS(0) } },
	{ "?FROUND.v2f16.rtn r4, r0", { 0xb8003e00 }, { 0xbc003c00 } },
	{ "?FREXPM.f32 r4, r0", { MINUS(THREE) }, { MINUS(0x3f400000) } },
	{ "?FREXPE.f32 r4, r0", { 1 }, { (uint32_t)-148 } },
	{ "?FREXPE.f32 r4, r0.neg", { THREE }, { (uint32_t)-2 } },
	{ "?FREXPM.f32.sqrt r4, r0", { ONE }, { 0x3e800000 } },
	{ "?FREXPE.v2f16.log r4, r0", { 0x3e003c00 }, { 0x00010000 } },
	{ "?LOGB.f32 r4, r0", { 0x41100000 }, { THREE } },
	{ "?ILOGB.f32 r4, r0", { HALF }, { ALL } },
	{ "?QUIET.f32 r4, r0", { INF + 1 }, { QNAN } },
	{ "+FRCP.f16 r4, r0.h1", { 0x44000000 }, { 0x3400 } },
	{ "+FRSQ.f16 r4, r0", { 0x4400 }, { 0x3800 } },
	{ "+FPOW_SC_DET.f32.pow t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1",
	  { MINUS(TWO), THREE, HALF },
	  { MINUS(HALF) } },
	{ "+FPOW_SC_DET.f32.pow t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1",
	  { MINUS(TWO), HALF, HALF },
	  { QNAN } },
	{ "+FPOW_SC_DET.f32.pow t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1",
	  { QNAN, 0, HALF },
	  { ONE } },
	{ "+FPOW_SC_DET.f32.powr t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1", { 0, 0, HALF }, { QNAN } },
	{ "+FPOW_SC_DET.f32.pown t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1",
	  { MINUS(0), ALL, HALF },
	  { MINUS(INF) } },
	{ "+FPOW_SC_DET.f32.rootn t, r0, r1 | +FPOW_SC_APPLY r4, r2, t1",
	  { MINUS(TWO), 2, HALF },
	  { QNAN } },
};

static const struct example conversions[] = {
	{ "?F32_TO_S32.rtz r4, r0", { MINUS(0x40300000) }, { (uint32_t)-2 } },
	{ "?F32_TO_S32 r4, r0", { 0x40600000 }, { 4 } },
	{ "?F32_TO_S32.rtz r4, r0", { INF }, { 0x7fffffff } },
	{ "?F32_TO_S32.rtz r4, r0", { QNAN }, { 0 } },
	{ "?F32_TO_U32.rtz r4, r0", { 0x4f7fffff }, { 0xffffff00 } },
	{ "?F32_TO_U32.rtna r4, r0", { HALF }, { 1 } },
	{ "?F32_TO_U32.rtz r4, r0", { MINUS(ONE) }, { 0 } },
	{ "?S32_TO_F32 r4, r0", { ALL }, { MINUS(ONE) } },
	{ "?U32_TO_F32 r4, r0", { ALL }, { 0x4f800000 } },
	{ "?U32_TO_F32.rtz r4, r0", { ALL }, { 0x4f7fffff } },
	{ "?F16_TO_F32 r4, r0.h1", { 0x80010000 }, { MINUS(0x33800000) } },
	{ "?F16_TO_S32.rtn r4, r0", { 0xb800 }, { ALL } },
	{ "?V2F32_TO_V2F16 r4, r0, r1", { 0x477ff000, 0x33000001 }, { 0x00017c00 } },
	{ "?V2F16_TO_V2S16.rtz r4, r0", { 0xfbff4100 }, { 0x80000002 } },
	{ "?V2U16_TO_V2F16 r4, r0.h10", { 0x00030801 }, { 0x68004200 } },
	{ "?V2S8_TO_V2F16 r4, r0.b31", { 0xff000200 }, { 0x4000bc00 } },
	{ "?V2S8_TO_V2S16 r4, r0.b02", { 0x00800001 }, { 0xff800001 } },
	{ "?S16_TO_F32 r4, r0.h1", { 0xfffe0000 }, { MINUS(TWO) } },
	{ "?U8_TO_F32 r4, r0", { 0x1ff }, { 0x437f0000 } },
	{ "?S8_TO_S32 r4, r0.b2", { 0x00fe0000 }, { (uint32_t)-2 } },
	{ "?U16_TO_U32 r4, r0", { 0x1234fedc }, { 0xfedc } },
	{ "?MKVEC.v2i16 r4, r0.h1, r1", { 0x11112222, 0x33334444 }, { 0x44441111 } },
	{ "*MKVEC.v4i8 r4, r0, r0.b2, r1.b2, r2",
	  { 0x11223344, 0x55667788, 0x1aa },
	  { 0xaa662244 } },
	{ "?SWZ.v4i8 r4, r0.b3210", { 0x11223344 }, { 0x44332211 } },
	{ "?SWZ.v2i16 r4, r0.h10", { 0x11223344 }, { 0x33441122 } },
};

static const struct example integers[] = {
	{ "?IADD.s32.sat r4, r0, r0", { 0x40000000 }, { 0x7fffffff } },
	{ "?IADD.s32 r4, r0, r1.h1", { 5, 0xfffe0000 }, { 3 } },
	{ "?IADD.u32 r4, r0, r1.b0", { 5, 0x1ff }, { 0x104 } },
	{ "?ISUB.u32.sat r4, r0, r1", { 1, 2 }, { 0 } },
	{ "?IADD.v2s16 r4, r0, r1.b23", { 0x0001ffff, 0xff010000 }, { 0 } },
	{ "?ISUB.v4s8.sat r4, r0, r1.b1111", { 0x80007f05, 0x0200 }, { 0x80fe7d03 } },
	{ "?HADD.u32.rtp r4, r0, r1", { ALL, ALL - 1 }, { ALL } },
	{ "?HADD.v2s16 r4, r0, r1", { 0xffff0003, 0x00000004 }, { 0xffff0003 } },
	{ "*IADDC.i32 r4, r0, r1, r2", { 1, 2, 1 }, { 4 } },
	{ "*ISUBB.i32 r4, r0, r1, r2", { 1, 2, 1 }, { (uint32_t)-2 } },
	{ "?IABS.s32 r4, r0", { (uint32_t)-7 }, { 7 } },
	{ "?IABS.v4s8 r4, r0", { 0x80ff01fe }, { 0x80010102 } },
	{ "*IMAX3.s32 r4, r0, r1, r2", { ALL, 1, 0 }, { 1 } },
	{ "*IMIN3.u32 r4, r0, r1, r2", { ALL, 9, 7 }, { 7 } },
	{ "*ICLAMP.s32 r4, r0, r1, r2", { ALL, 2, 9 }, { 2 } },
	{ "*ICLAMP.u32 r4, r0, r1, r2", { ALL, 2, 9 }, { 9 } },
	{ "*CLZ.u32 r4, r0", { 0 }, { 32 } },
	{ "*CLZ.v4u8 r4, r0", { 0x80100100 }, { 0x00030708 } },
	{ "*POPCOUNT.i32 r4, r0", { 0x80f00001 }, { 6 } },
	{ "*BITREV.i32 r4, r0", { 0x00000013 }, { 0xc8000000 } },
	{ "*IMUL.i32.sext r4, r0, r1.b1", { 3, 0xfe00 }, { (uint32_t)-6 } },
	{ "*IMUL.v2i16 r4, r0, r1.h11", { 0x80000003, 0x00020000 }, { 6 } },
	{ "*IMAD.i32 r4, r0, r1, r2", { 3, 4, 5 }, { 17 } },
	{ "*IMSUB.i32 r4, r0, r1, r2", { 3, 4, 5 }, { 7 } },
	{ "*IMRSUB.i32 r4, r0, r1, r2", { 3, 4, 5 }, { (uint32_t)-7 } },
	{ "*IDP.v4i8 r4, r0.sext, r1", { 0xff020304, 0xff010101 }, { (uint32_t)-246 } },
	{ "?LSHIFT_OR.i32 r4, r0, r1, r2.b1", { 3, 1, 0x2400 }, { 0x31 } },
	{ "?RSHIFT_AND.i32.not r4, r0, r1.not, r2", { 0xf00, 0x30, 4 }, { ~0xc0U } },
	{ "?LSHIFT_XOR.i32 r4, r0, r0, r1", { 3, 1 }, { 5 } },
	{ "*RSHIFT_OR.v2i16 r4, r0, #0, r1", { 0x80008000, 0x00010004 }, { 0x40000800 } },
	{ "*LSHIFT_AND.v4i8 r4, r0, r1, r2.b0000", { 0x81818181, 0xff00ffff, 1 }, { 0x02000202 } },
	{ "*ARSHIFT.v4i8 r4, r0, #0, r1", { 0x80808040, 0x07010001 }, { 0xffc08020 } },
	{ "?LSHIFT_SUB.i32 r4, r0, r1, r2", { 3, 1, 2 }, { 11 } },
	{ "?RSHIFT_RSUB.i32 r4, r0, r1, r2", { 12, 10, 2 }, { 7 } },
	{ "?ARSHIFT_ADD.i32 r4, r0, r1, r2", { MINUS(0), 3, 31 }, { 2 } },
	{ "+ARSHIFT.i32 r4, r0, r1", { MINUS(0), 4 }, { 0xf8000000 } },
	{ "+RSHIFT.i32 r4, r0, r1", { MINUS(0), 4 }, { 0x08000000 } },
	{ "+OR.i32.not r4, r0, r1", { 5, 3 }, { ~7U } },
};

static const struct example wide_values[] = {
	{ "*SHADDXL.i64 r4, r0, r1, shift:4; +SHADDXH.i32 r5, r2, u4 | *NOP | *NOP",
	  { 0xfffffff8, 0x30000001, 7 },
	  { 8, 0x1b } },
	{ "*SHADDXL.s32 r4, r0, r1, shift:2; +SHADDXH.i32 r5, u4, u4 | *NOP",
	  { 3, ALL },
	  { ALL, 0 } },
	{ "*SHADDXL.u32 r4, r0, r1.h1, shift:1; +SHADDXH.i32 r5, u4, u4 | *NOP",
	  { ALL, 0x80000000 },
	  { 0xffff, 2 } },
	{ "*RSHIFT_DOUBLE.i32 r4, r0, r1, 0x24; +SHIFT_DOUBLE.i32 r5, r0, r1, 0x24 | *NOP",
	  { 1, 0x80000050 },
	  { 0x08000005, 0 } },
	{ "*LSHIFT_DOUBLE.i32 r4, r0, r1, r2; +SHIFT_DOUBLE.i32 r5, r0, r1, r2 | *NOP",
	  { 0x30000001, 1, 4 },
	  { 0x10, 0x13 } },
	{ "*ARSHIFT_DOUBLE.i32.w1 r4, r0, r1, r2", { 0, MINUS(0), 4 }, { 0xf8000000 } },
	{ "*RROT_DOUBLE.i32.w1 r4, r0, r1, r2", { 5, 0, 4 }, { 0x50000000 } },
	{ "wide:*IMAD.i64 r4, r0, r2, r0", { ALL, 1, 2, 3 }, { 0xfffffffd, 2 } },
	{ "wide:*IMRSUB.i64 t, r0, r0, #0 | *IMSUB.i64 r4, t0, 0x100000000, r2",
	  { 3, 0, 1, 0 },
	  { ALL, (uint32_t)-10 } },
	/* The low words compare without a sign, and the high ones with it. */
	{ "*ICMPI.s32.gt t, r0, r1; +ICMPF.i32 r4, r2, r2, t", { ALL, 1 }, { 1 } },
	{ "+ICMPI.s32.gt.m1 t, r0, r1 | *ICMPF.i32 r4, r2, r3, t1", { 0, 1, 0, ALL }, { ALL } },
	{ "*ICMPI.i32.eq t, r0, r0; +ICMPM.i32 t, r0, r1, t | +ICMPF.i32 r4, r2, r2, t1",
	  { 1, 2 },
	  { 0 } },
};

static const struct example selections[] = {
	{ "?FCMP.f32.ne r4, r0, r0", { QNAN }, { 1 } },
	{ "?FCMP.f32.gtlt r4, r0, r1", { QNAN, ONE }, { 0 } },
	{ "?FCMP.f32.le.f1 r4, r0.neg, r1", { TWO, ONE }, { ONE } },
	{ "?FCMP.f32.total.m1 r4, r0, r1", { 0, MINUS(0) }, { 0 } },
	{ "?FCMP.v2f16.gt.m1 r4, r0, r1", { 0x40003c00, 0x3c003c00 }, { 0xffff0000 } },
	{ "?ICMP.s32.gt r4, r0, r1", { 0, ALL }, { 1 } },
	{ "?ICMP.u32.ge.m1 r4, r1, r0", { 0, ALL }, { ALL } },
	{ "?ICMP.v2u16.gt r4, r0, r1.h00", { 0x80000001, 2 }, { 0x00010000 } },
	{ "?ICMP.v4i8.ne.m1 r4, r0, r1", { 0x01020304, 0x01000300 }, { 0x00ff00ff } },
	{ "*CSEL.s32.gt r4, r0, r1, r2, u4", { ALL, 0, 7 }, { 1 } },
	{ "*CSEL.f32.eq r4, r0, r1, r2, u4", { MINUS(0), 0, 7 }, { 7 } },
	{ "*CSEL.v2u16.ge r4, r0, r1, r0, r1", { 0x00018000, 0x00020003 }, { 0x00028000 } },
	{ "?MUX.i32 r4, r0, r1, r2", { 5, 6, 0 }, { 5 } },
	{ "?MUX.i32.neg r4, r0, r1, r2", { 5, 6, 1 }, { 6 } },
	{ "?MUX.i32.fp_zero r4, r0, r1, r2", { 5, 6, MINUS(0) }, { 5 } },
	{ "?MUX.i32.bit r4, r0, r1, r2", { 0x55, 0xaa, 0x0f }, { 0xa5 } },
	{ "+MUX.v4i8.neg r4, r0, r1, r2", { 0x11111111, 0x22222222, 0x807f00ff }, { 0x11222211 } },
};

static const struct example timing[] = {
	/* A write lands after the next tuple has read, and before the one after that. */
	{ "*MOV.i32 r0, r1 | *MOV.i32 r4, r0 | *MOV.i32 r5, r0", { 5, 6 }, { 5, 6 } },
	{ "*MOV.i32 r0, r1; +MOV.i32 r1, r0 | *NOP\n*MOV.i32 r4, r0; +MOV.i32 r5, r1 | *NOP",
	  { 5, 6 },
	  { 6, 5 } },
	{ "*IMUL.i32 t, r0, r0; +IADD.s32 t, t, r1 | *MOV.i32 r4, t0 | *MOV.i32 r5, t1",
	  { 5, 6 },
	  { 25, 0 } },
	{ "*MOV.i32 r4.h0, r0; +MOV.i32 r4.h1, r1 | *NOP",
	  { 0x11112222, 0x33334444 },
	  { 0x33332222 } },
	/* A load's result lands when its clause ends. */
	{ "+LOAD.i32 t, u0, u1, @r1 | *NOP | *MOV.i32 r4, r1\n*MOV.i32 r5, r1",
	  { 5, 6 },
	  { 6, 5 } },
};

static void check_example(struct rig *rig, const struct example *example, char unit)
{
	char *shader = xasprintf(LOAD_R0 "%s\n" STORE_R4, example->code);
	char *either = strchr(shader, '?');

	if (either)
		*either = unit;
	rig_load(rig, shader);
	for (size_t i = 0; i < COUNT_OF(example->in); i++)
		rig_put(rig, RIG_INPUT, i, example->in[i]);
	rig_run(rig);
	for (size_t i = 0; i < COUNT_OF(example->out); i++)
		ck_assert_msg(rig_get(rig, RIG_OUTPUT, i) == example->out[i],
			      "%s on %c: word %zu is 0x%08x, not 0x%08x", example->code, unit, i,
			      rig_get(rig, RIG_OUTPUT, i), example->out[i]);
	free(shader);
}

static void check_examples(int engine, const struct example *examples, size_t count)
{
	struct rig *rig = rig_new("mali-g71", engine, 1);

	rig_put(rig, RIG_UNIFORMS, 4, 1);
	for (size_t i = 0; i < count; i++) {
		check_example(rig, &examples[i], '*');
		if (strchr(examples[i].code, '?'))
			check_example(rig, &examples[i], '+');
	}
	rig_free(rig);
}

#define EXAMPLE_TEST(name, examples)                                                               \
	START_TEST(name)                                                                           \
	{                                                                                          \
		check_examples(_i, examples, COUNT_OF(examples));                                  \
	}                                                                                          \
	END_TEST

EXAMPLE_TEST(float_arithmetic, floats)
EXAMPLE_TEST(type_conversions, conversions)
EXAMPLE_TEST(integer_arithmetic, integers)
EXAMPLE_TEST(wide_arithmetic, wide_values)
EXAMPLE_TEST(compare_and_select, selections)
EXAMPLE_TEST(when_results_land, timing)

void add_arithmetic_tests(TCase *tests)
{
	tcase_add_loop_test(tests, float_arithmetic, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, type_conversions, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, integer_arithmetic, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, wide_arithmetic, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, compare_and_select, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, when_results_land, 0, RIG_ENGINES);
}
