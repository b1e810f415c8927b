/* The kernels that compute, and the table of all kernels. See kernels_vector.h. */
#ifndef MODEL_ENGINE_SIMT_KERNELS_ARITHMETIC_H
#define MODEL_ENGINE_SIMT_KERNELS_ARITHMETIC_H

#include "model/engine/simt/kernels_memory.h"

HELPER words fused(floats a, floats b, floats c)
{
	floats result;

#pragma GCC unroll 8
	for (unsigned i = 0; i < VECTOR_LANES; i++)
		result[i] = __builtin_fmaf(a[i], b[i], c[i]);
	return canonical(result);
}

HELPER words high_product(words a, words b)
{
	const uint64_t low = UINT32_MAX;
	pairs even = ((pairs)a & low) * ((pairs)b & low), odd = ((pairs)a >> 32) * ((pairs)b >> 32);

	return (words)(even >> 32 | (odd & ~low));
}

/* Each turn of the loop does two vectors, so `lanes_in_use` is rounded up to allow that. */
#define ELEMENTWISE(name, expression)                                                              \
	HELPER words name##_of(words a, words b, words c, words immediate)                         \
	{                                                                                          \
		(void)a, (void)b, (void)c, (void)immediate;                                        \
		return (words)(expression);                                                        \
	}                                                                                          \
	KERNEL(name)                                                                               \
	{                                                                                          \
		const words *a = row_of(batch, step->rows.in[0]);                                  \
		const words *b = row_of(batch, step->rows.in[1]);                                  \
		const words *c = row_of(batch, step->rows.in[2]);                                  \
		words *out = row_of(batch, step->rows.out[0]), immediate = splat(step->immediate); \
                                                                                                   \
		for (size_t i = 0, count = vector_count(batch); i < count; i += 2) {               \
			out[i] = name##_of(a[i], b[i], c[i], immediate);                           \
			out[i + 1] = name##_of(a[i + 1], b[i + 1], c[i + 1], immediate);           \
		}                                                                                  \
		return true;                                                                       \
	}

ELEMENTWISE(copy, a)
ELEMENTWISE(fill, immediate)
ELEMENTWISE(bit_and, (a & b))
ELEMENTWISE(bit_or, a | b)
ELEMENTWISE(bit_xor, a ^ b)
ELEMENTWISE(add, a + b)
ELEMENTWISE(subtract, a - b)
ELEMENTWISE(multiply, (a * b))
ELEMENTWISE(multiply_high, high_product(a, b))
ELEMENTWISE(shift_left, a << (b & 31))
ELEMENTWISE(shift_right, a >> (b & 31))
ELEMENTWISE(shift_signed, (integers)a >> (integers)(b & 31))
ELEMENTWISE(select_bits, choose(a, b, c))
ELEMENTWISE(equal, (words)(a == b) & immediate)
ELEMENTWISE(unequal, (words)(a != b) & immediate)
ELEMENTWISE(signed_above, (words)((integers)a > (integers)b) & immediate)
ELEMENTWISE(signed_at_least, (words)((integers)a >= (integers)b) & immediate)
ELEMENTWISE(above, (words)(a > b) & immediate)
ELEMENTWISE(at_least, (words)(a >= b) & immediate)
ELEMENTWISE(float_equal, (words)((floats)a == (floats)b) & immediate)
ELEMENTWISE(float_unequal, (words)((floats)a != (floats)b) & immediate)
ELEMENTWISE(float_above, (words)((floats)a > (floats)b) & immediate)
ELEMENTWISE(float_at_least, (words)((floats)a >= (floats)b) & immediate)
ELEMENTWISE(float_multiply_add, fused((floats)a, (floats)b, (floats)c))
ELEMENTWISE(float_add, canonical((floats)a + (floats)b))
ELEMENTWISE(float_min, minimum(a, b))
ELEMENTWISE(float_max, maximum(a, b))
ELEMENTWISE(reciprocal, canonical(1 / (floats)a))
ELEMENTWISE(half_to_float, from_half(a))
ELEMENTWISE(signed_to_float, __builtin_convertvector((integers)a, floats))
ELEMENTWISE(unsigned_to_float, from_unsigned(a))
ELEMENTWISE(float_to_signed, to_signed((floats)a))
ELEMENTWISE(float_to_unsigned, to_unsigned((floats)a))

/* Well inside the normal range, scaling only changes the exponent. Other lanes go the long way. */
KERNEL(scaled_multiply_add)
{
	for (size_t i = 0, count = vector_count(batch); i < count; i++) {
		floats a = (floats)row_of(batch, step->rows.in[0])[i];
		floats b = (floats)row_of(batch, step->rows.in[1])[i];
		floats c = (floats)row_of(batch, step->rows.in[2])[i];
		words scale = row_of(batch, step->rows.in[3])[i], sum = fused(a, b, c);
		words exponent = sum >> 23 & 0xff, result = sum + (scale << 23);
		words unusual = (words)((exponent - 2 > 252) | (exponent + scale - 2 > 252)) &
				row_of(batch, ROW_ACTIVE)[i];

		for (unsigned j = or_across(unusual) ? 0 : VECTOR_LANES; j < VECTOR_LANES; j++) {
			if (unusual[j])
				result[j] = fp_single(
					fp_scale(fp_add((double)a[j] * b[j], c[j], FP_NEAREST_EVEN),
						 (int32_t)scale[j]));
		}
		row_of(batch, step->rows.out[0])[i] = result;
	}
	return true;
}

/* Packs a row of all ones and zeros into a mask, 32 lanes at a time. */
KERNEL(branch)
{
	const size_t half = 32 / VECTOR_LANES;
	const words *condition = row_of(batch, step->rows.in[0]);
	words weights, low = { 0 }, high = { 0 };

#pragma GCC unroll 8
	for (unsigned i = 0; i < VECTOR_LANES; i++)
		weights[i] = 1U << i;
#pragma GCC unroll 8
	for (size_t i = 0; i < half; i++) {
		low |= condition[i] & weights << (uint32_t)(i * VECTOR_LANES);
		high |= condition[half + i] & weights << (uint32_t)(i * VECTOR_LANES);
	}
	batch->taken = (lane_mask)or_across(high) << 32 | or_across(low);
	return true;
}

KERNEL(general)
{
	return step->general->run(batch, step);
}

kernel_function *const VECTOR_TABLE(simt_kernels)[KERNEL_COUNT] = {
	[KERNEL_COPY] = copy,
	[KERNEL_FILL] = fill,
	[KERNEL_AND] = bit_and,
	[KERNEL_OR] = bit_or,
	[KERNEL_XOR] = bit_xor,
	[KERNEL_ADD] = add,
	[KERNEL_SUBTRACT] = subtract,
	[KERNEL_MULTIPLY] = multiply,
	[KERNEL_MULTIPLY_HIGH] = multiply_high,
	[KERNEL_FMA_SCALE] = scaled_multiply_add,
	[KERNEL_SHIFT_LEFT] = shift_left,
	[KERNEL_SHIFT_RIGHT] = shift_right,
	[KERNEL_SHIFT_SIGNED] = shift_signed,
	[KERNEL_SELECT] = select_bits,
	[KERNEL_EQUAL] = equal,
	[KERNEL_UNEQUAL] = unequal,
	[KERNEL_SIGNED_ABOVE] = signed_above,
	[KERNEL_SIGNED_AT_LEAST] = signed_at_least,
	[KERNEL_ABOVE] = above,
	[KERNEL_AT_LEAST] = at_least,
	[KERNEL_FLOAT_EQUAL] = float_equal,
	[KERNEL_FLOAT_UNEQUAL] = float_unequal,
	[KERNEL_FLOAT_ABOVE] = float_above,
	[KERNEL_FLOAT_AT_LEAST] = float_at_least,
	[KERNEL_FMA] = float_multiply_add,
	[KERNEL_FADD] = float_add,
	[KERNEL_FMIN] = float_min,
	[KERNEL_FMAX] = float_max,
	[KERNEL_RECIPROCAL] = reciprocal,
	[KERNEL_FROM_HALF] = half_to_float,
	[KERNEL_FROM_SIGNED] = signed_to_float,
	[KERNEL_FROM_UNSIGNED] = unsigned_to_float,
	[KERNEL_TO_SIGNED] = float_to_signed,
	[KERNEL_TO_UNSIGNED] = float_to_unsigned,
	[KERNEL_BRANCH] = branch,
	[KERNEL_LOAD] = load,
	[KERNEL_STORE] = store,
	[KERNEL_LOAD_ONCE] = load_once,
	[KERNEL_GENERAL] = general,
};

#endif
