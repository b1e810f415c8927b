/*
 * Floating point in every rounding mode, the same on every host. Values are worked on as doubles,
 * which hold any product of two floats exactly, and are rounded once at the end.
 */
#ifndef MODEL_ENGINE_FP_H
#define MODEL_ENGINE_FP_H

#include <fenv.h>
#include <stdint.h>

/* Ways to round. */
enum {
	FP_NEAREST_EVEN,
	FP_UP,
	FP_DOWN,
	FP_TO_ZERO,
	FP_NEAREST_AWAY,
	FP_TO_ODD
};

/* Every NaN that arithmetic makes. */
#define FP_NAN32 0x7fc00000U
#define FP_SIGN32 0x80000000U
#define FP_ONE32 0x3f800000U

struct fp_format {
	unsigned exponent_bits, fraction_bits;
};

#define FP_SINGLE ((struct fp_format){ 8, 23 })
#define FP_HALF ((struct fp_format){ 5, 10 })

/*
 * The program around the model may have changed the rounding mode, or flush subnormals. Shaders
 * run after this call, and before a fesetenv() of `callers`.
 */
static inline void fp_use_defaults(fenv_t *callers)
{
	fegetenv(callers);
	fesetenv(FE_DFL_ENV);
}

double fp_unpack(uint32_t bits, struct fp_format format);
uint32_t fp_pack(double value, struct fp_format format, unsigned round);

static inline uint32_t fp_single(double value)
{
	return fp_pack(value, FP_SINGLE, FP_NEAREST_EVEN);
}

static inline uint32_t fp_half(double value)
{
	return fp_pack(value, FP_HALF, FP_NEAREST_EVEN);
}

/* The sum, with its lowest bit set if any were lost, so that fp_pack rounds it correctly. */
double fp_add(double a, double b, unsigned round);
/* Times 2 to a power, which is limited so that the double neither overflows nor underflows. */
double fp_scale(double value, int64_t power);
double fp_to_integer(double value, unsigned round);

/* These ignore a NaN, and put -0 below +0. */
double fp_min(double a, double b);
double fp_max(double a, double b);

double fp_smallest_normal(struct fp_format format);

#endif
