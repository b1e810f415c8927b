/* Kernels that go a lane at a time: halves, special functions, and moves between lanes. */
#include <math.h>

#include "model/engine/fp.h"
#include "model/shader/qpu/kernels.h"

enum {
	HALF_BITS = 16
};

static double real(uint32_t word)
{
	return fp_unpack(word, FP_SINGLE);
}

static uint32_t pair(uint32_t low, uint32_t high)
{
	return (uint16_t)low | high << HALF_BITS;
}

static uint32_t by_halves(double (*function)(double, double), uint32_t a, uint32_t b)
{
	return pair(
		fp_half(function(fp_unpack((uint16_t)a, FP_HALF), fp_unpack((uint16_t)b, FP_HALF))),
		fp_half(function(fp_unpack(a >> HALF_BITS, FP_HALF),
				 fp_unpack(b >> HALF_BITS, FP_HALF))));
}

static double product(double a, double b)
{
	return a * b;
}

#define LANE_FUNCTION(name, expression)                                                            \
	static uint32_t name(uint32_t a, uint32_t b)                                               \
	{                                                                                          \
		(void)b;                                                                           \
		return expression;                                                                 \
	}

LANE_FUNCTION(pack_pair, pair(fp_half(real(a)), fp_half(real(b))))
LANE_FUNCTION(pair_min, by_halves(fp_min, a, b))
LANE_FUNCTION(pair_max, by_halves(fp_max, a, b))
LANE_FUNCTION(pair_product, by_halves(product, a, b))
LANE_FUNCTION(leading_zeros, a ? (uint32_t)__builtin_clz(a) : 32)
LANE_FUNCTION(inverse_root, fp_single(1 / sqrt(real(a))))
LANE_FUNCTION(power_of_two, fp_single(exp2(real(a))))
LANE_FUNCTION(logarithm, fp_single(log2(real(a))))
/* In half turns, and flat beyond a quarter turn. */
LANE_FUNCTION(sine, fp_single(fabs(real(a)) > 0.5 ? copysign(1, real(a)) : sin(M_PI * real(a))))

qpu_lane_function *const qpu_lane_functions[QPU_OP_COUNT] = {
	[QPU_OP_VFPACK] = pack_pair,    [QPU_OP_VFMIN] = pair_min,
	[QPU_OP_VFMAX] = pair_max,      [QPU_OP_VFMUL] = pair_product,
	[QPU_OP_CLZ] = leading_zeros,   [QPU_OP_RSQRT] = inverse_root,
	[QPU_OP_RSQRT2] = inverse_root, [QPU_OP_EXP] = power_of_two,
	[QPU_OP_LOG] = logarithm,       [QPU_OP_SIN] = sine,
};

/* The rows are copied first, since `out` may be one of them. */
#define LANE_KERNEL(name, expression)                                                              \
	static __attribute__((noinline)) void name##_lanes(struct qpu_thread *thread,              \
							   const struct qpu_step *step)            \
	{                                                                                          \
		const uint32_t value = step->value;                                                \
		const struct qpu_row rows[] = { *qpu_row_at(thread, step->a),                      \
						*qpu_row_at(thread, step->b) };                    \
		const uint32_t *a = rows[0].lanes, *b = rows[1].lanes;                             \
                                                                                                   \
		(void)b;                                                                           \
                                                                                                   \
		for (unsigned lane = 0; lane < QPU_LANES; lane++)                                  \
			qpu_row_at(thread, step->out)->lanes[lane] = (expression);                 \
	}                                                                                          \
	const struct qpu_step *qpu_##name(struct qpu_thread *thread, const struct qpu_step *step)  \
	{                                                                                          \
		name##_lanes(thread, step);                                                        \
		return qpu_next(thread, step);                                                     \
	}

static uint32_t unpack_halves(uint32_t word, unsigned unpack)
{
	switch (unpack) {
	case QPU_UNPACK_FF:
		return pack_pair(word, word);
	case QPU_UNPACK_LL:
		return pair(word, word);
	case QPU_UNPACK_HH:
		return pair(word >> HALF_BITS, word >> HALF_BITS);
	default:
		return pair(word >> HALF_BITS, word);
	}
}

static bool is_first(const uint32_t *truths, uint32_t inverse, unsigned lane)
{
	unsigned first = 0;

	while (first < QPU_LANES && truths[first] == inverse)
		first++;
	return first == lane;
}

LANE_KERNEL(lanewise, qpu_lane_functions[value](a[lane], b[lane]))
LANE_KERNEL(unpack_halves, unpack_halves(a[lane], value))
LANE_KERNEL(pack_half, value == QPU_PACK_L ? pair(fp_half(real(a[lane])), b[lane] >> HALF_BITS)
					   : pair(b[lane], fp_half(real(a[lane]))))
LANE_KERNEL(derivative,
	    fp_single(fp_add(real(a[lane | value]), -real(a[lane & ~value]), FP_NEAREST_EVEN)))
LANE_KERNEL(first_lane, is_first(a, value, lane))
