/* Rounding against the host's own arithmetic, and the compilers' sequences against its libm. */
#include <fenv.h>
#include <math.h>

#include "base/random.h"
#include "tests/model/bifrost/rig.h"

enum {
	SAMPLES = 4096
};

static void run_samples(struct rig *rig, const char *code)
{
	char *shader = xasprintf(LOAD_R0 "%s\n" STORE_R4, code);

	rig_load(rig, shader);
	rig_line(rig, 64, SAMPLES / 64);
	rig_run(rig);
	free(shader);
}

static float input(struct rig *rig, size_t sample, size_t word)
{
	return bits_float(rig_get(rig, RIG_INPUT, 4 * sample + word));
}

/* Every other sum nearly cancels, which is where a second rounding would show. */
static void draw_products(struct rig *rig)
{
	uint64_t seed = 3;

	for (size_t i = 0; i < SAMPLES; i++) {
		uint32_t noise = (uint32_t)random_next(&seed);

		rig_put(rig, RIG_INPUT, 4 * i, (uint32_t)random_next(&seed));
		rig_put(rig, RIG_INPUT, 4 * i + 1,
			(uint32_t)random_next(&seed) & (i % 3 ? ~0U : ~0xfffffU));
		rig_put(rig, RIG_INPUT, 4 * i + 2,
			i % 2 ? noise
			      : float_bits(input(rig, i, 0) * -input(rig, i, 1)) ^
					noise >> (i % 32));
	}
}

START_TEST(fma_rounds_once_in_every_mode)
{
	static const struct {
		const char *code;
		int mode;
	} modes[] = {
		{ "*FMA.f32 r4, r0, r1, r2", FE_TONEAREST },
		{ "*FMA.f32.rtp r4, r0, r1, r2", FE_UPWARD },
		{ "*FMA.f32.rtn r4, r0, r1, r2", FE_DOWNWARD },
		{ "*FMA.f32.rtz r4, r0, r1, r2", FE_TOWARDZERO },
	};
	struct rig *rig = rig_new("mali-g71", _i, 1);

	draw_products(rig);
	for (size_t m = 0; m < COUNT_OF(modes); m++) {
		/* The model must also ignore the mode that its caller is in. */
		fesetround(FE_UPWARD);
		run_samples(rig, modes[m].code);
		fesetround(modes[m].mode);
		for (size_t i = 0; i < SAMPLES; i++) {
			volatile float expected =
				fmaf(input(rig, i, 0), input(rig, i, 1), input(rig, i, 2));
			uint32_t got = rig_get(rig, RIG_OUTPUT, 4 * i);

			if (isnan(expected) ? !isnan(bits_float(got)) : got != float_bits(expected))
				ck_abort_msg("%s, sample %zu: 0x%08x", modes[m].code, i, got);
		}
	}
	fesetround(FE_TONEAREST);
	rig_free(rig);
}
END_TEST

static double reciprocal(double x)
{
	return 1 / x;
}

static double reciprocal_root(double x)
{
	return 1 / sqrt(x);
}

/* As Mesa 22.3's compiler has them, but for the square root, which is from the G71 traces. */
static const struct sequence {
	const char *gpu, *code;
	double (*exact)(double);
	double lowest, highest, relative_error, absolute_error;
} sequences[] = {
	{ "mali-g71",
	  "*FREXPM.f32 t, r0; +FRCP_APPROX.f32 r1, r0 | *FMA_RSCALE.f32.n t, t0, t1.neg, "
	  "0x3f800000, #0;"
	  "+FREXPE.f32 t, r0.neg | *FMA_RSCALE.f32 r4, t0, r1, r1, t1",
	  reciprocal, -1e6, 1e6, 0x1p-23, 0 },
	{ "mali-g71",
	  "*FREXPM.f32.sqrt r1, r0; +FRSQ_APPROX.f32 r2, r0 | *FMA_RSCALE.f32.left r3, t0, t1, "
	  "#0.neg, #0 |"
	  "*FMA_RSCALE.f32 t, t0, t0, r1.neg, 0xffffffff; +FREXPE.f32.sqrt t, r0 |"
	  "*FMA_RSCALE.f32.n r4, r2.abs, t0.neg, r3, t1",
	  sqrt, 0, 1e6, 0x1p-23, 0 },
	{ "mali-g71",
	  "*FADD.f32.clamp_0_inf r1, r0, 0x49400000 | *FADD.f32 t, t0, 0x49400000.neg;"
	  "+FADD.f32.clamp_m1_1 r2, r0, t.neg | +ISUB.s32 r3, r1, 0x49400000\n"
	  "*FMA.f32 t, r2, u4, u5 | *FMA.f32 t, t0, r2, u6 | *FMA.f32 t, t0, r2, #0.neg;"
	  "+ARSHIFT.i32 r3, r3, 0x4 | *MOV.i32 t, t0; +FEXP_TABLE.u4 t, r1 |"
	  "*FMA_RSCALE.f32.clamp_0_inf r4, t0, t1, t1, r3",
	  exp2, -120, 120, 0x1p-22, 0 },
	{ "mali-g71",
	  "*FREXPM.f32.log t, r0; +FLOG_TABLE.f32.red t, r0 | *FMA.f32 r1, t0, t1, 0xbf800000;"
	  "+FREXPE.f32.log t, r0 | *S32_TO_F32 t, t1; +FLOG_TABLE.f32.base2 t, r0 | *FADD.f32 r2, "
	  "t0, t1\n"
	  "*FMA.f32 t, r1, u8, u9 | *FMA.f32 t, r1, t0, #0.neg | *FMA.f32 r4, t0, 0x3fb8aa3b, r2",
	  log2, 0, 4, 0x1p-23, 0x1p-22 },
	{ "mali-g52", "+FRCP.f32 r4, r0", reciprocal, -1e6, 1e6, 0x1p-24, 0 },
	{ "mali-g52", "+FRSQ.f32 r4, r0", reciprocal_root, 0, 1e6, 0x1p-23, 0 },
	{ "mali-g52",
	  "*FMA_RSCALE.f32 r1, r0, u9, #0.neg, r3; +F32_TO_S32 r2, t | *NOP\n+FEXP.f32 r4, r2, r1",
	  exp2, -120, 120, 0x1p-22, 0 },
	{ "mali-g52",
	  "*FADD_LSCALE.f32 r1, 0xbf800000, r0; +FREXPE.f32.log t, r0 | +S32_TO_F32 r2, t1 |"
	  "+FLOGD.f32 t, r0 | *FMA.f32 r4, t1, r1, r2",
	  log2, 0, 4, 0x1p-22, 0 },
	{ "mali-g52",
	  "*FMA.f32 r1, r0, u10, u11; +FADD.f32 t, t, u11.neg | *FMA.f32 r2, t1, 0xbfc90fdb, r0\n"
	  "+FSIN_TABLE.u6 r3, r1 | +FCOS_TABLE.u6 t, r1 | *FMA.f32 r4, r2, t1, r3",
	  sin, -7, 7, 0, 2e-3 },
};

START_TEST(sequences_reach_their_functions)
{
	static const uint32_t uniforms[] = { 0x3d635635, 0x3e75fffa, 0x3f317218, 0,
					     0xbf000000, 0x3f800000, 0x3f22f983, 0x49400000 };
	const struct sequence *sequence = &sequences[_i];
	struct rig *rig = rig_new(sequence->gpu, RIG_FAST, 1);
	uint64_t seed = 4;

	for (size_t i = 0; i < COUNT_OF(uniforms); i++)
		rig_put(rig, RIG_UNIFORMS, 4 + i, uniforms[i]);
	for (size_t i = 0; i < SAMPLES; i++) {
		double x = sequence->lowest +
			   random_unit(&seed) * (sequence->highest - sequence->lowest);

		rig_put(rig, RIG_INPUT, 4 * i,
			i > 1 ? float_bits((float)x) : float_bits(i ? INFINITY : 0));
		rig_put(rig, RIG_INPUT, 4 * i + 3, 24);
	}
	run_samples(rig, sequence->code);
	for (size_t i = 0; i < SAMPLES; i++) {
		double exact = sequence->exact(input(rig, i, 0));
		double got = bits_float(rig_get(rig, RIG_OUTPUT, 4 * i));
		double allowed = sequence->absolute_error + sequence->relative_error * fabs(exact);

		if (isfinite(exact) ? !(fabs(got - exact) <= allowed)
				    : isinf(exact) && got != exact)
			ck_abort_msg("at %a: %a, not %a", (double)input(rig, i, 0), got, exact);
	}
	rig_free(rig);
}
END_TEST

void add_precision_tests(TCase *tests)
{
	tcase_add_loop_test(tests, fma_rounds_once_in_every_mode, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, sequences_reach_their_functions, 0, COUNT_OF(sequences));
}
