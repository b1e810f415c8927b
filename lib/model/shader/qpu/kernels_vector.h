/* These kernels are compiled once for each width of vector. */
#ifndef MODEL_SHADER_QPU_KERNELS_VECTOR_H
#define MODEL_SHADER_QPU_KERNELS_VECTOR_H

#include "model/shader/qpu/kernels_tmu.h"

/* These two extend the low 24 bits, with zeros and with the sign. */
HELPER words low24(words value)
{
	return value & 0xffffff;
}

HELPER words signed24(words value)
{
	return (words)((integers)(value << 8) >> 8);
}

/* Adding 2^23 leaves no room for a fraction. */
HELPER floats nearest(words value)
{
	floats size = (floats)(value & ~FP_SIGN32);
	words rounded = (words)(size + 0x1p23F - 0x1p23F) | (value & FP_SIGN32);

	return (floats)choose((words)(size < 0x1p23F), rounded, value);
}

HELPER words floor_of(words value)
{
	floats near = nearest(value);

	return canonical(near - (floats)((words)(near > (floats)value) & FP_ONE32));
}

HELPER words gather(const uint32_t *row, words lanes)
{
	words gathered;

#pragma GCC unroll 8
	for (unsigned i = 0; i < VECTOR_LANES; i++)
		gathered[i] = row[lanes[i]];
	return gathered;
}

#define ELEMENTWISE(name, expression)                                                              \
	HELPER words name##_lanes(words a, words b, words c, words value)                          \
	{                                                                                          \
		(void)a, (void)b, (void)c, (void)value;                                            \
		return (words)(expression);                                                        \
	}                                                                                          \
	KERNEL(name)                                                                               \
	{                                                                                          \
		const words *a = ROW(a), *b = ROW(b), *c = ROW(c);                                 \
		words *out = ROW(out), value = splat(step->value);                                 \
                                                                                                   \
		EACH_VECTOR(i)                                                                     \
			out[i] = name##_lanes(a[i], b[i], c[i], value);                            \
		return qpu_next(thread, step);                                                     \
	}

ELEMENTWISE(copy, a)
ELEMENTWISE(absolute, a & ~FP_SIGN32)
ELEMENTWISE(low_half, from_half(a))
ELEMENTWISE(high_half, from_half(a >> 16))
ELEMENTWISE(clamp_positive, maximum(a, splat(0)))
ELEMENTWISE(clamp_unit, minimum(maximum(a, splat(0)), splat(FP_ONE32)))
ELEMENTWISE(clamp_signed, minimum(maximum(a, splat(FP_ONE32 | FP_SIGN32)), splat(FP_ONE32)))
ELEMENTWISE(low_unsigned, a & 0xffff)
ELEMENTWISE(high_unsigned, a >> 16)
ELEMENTWISE(low_signed, (integers)(a << 16) >> 16)
ELEMENTWISE(high_signed, (integers)a >> 16)
ELEMENTWISE(add_halves, ((a + b) & 0xffff) | ((a >> 16) + (b >> 16)) << 16)
ELEMENTWISE(sub_halves, ((a - b) & 0xffff) | ((a >> 16) - (b >> 16)) << 16)
ELEMENTWISE(pack16, (a & 0xffff) | b << 16)
ELEMENTWISE(pack8, (a & 0xff) | (a >> 8 & 0xff00) | (b & 0xff) << 16 | b >> 16 << 24)
ELEMENTWISE(pack10, (a & 0x3ff) | (a >> 16 & 0x3ff) << 10 | (b & 0x3ff) << 20 | b >> 16 << 30)
ELEMENTWISE(blend, choose(c, a, b))
ELEMENTWISE(add, a + b)
ELEMENTWISE(sub, a - b)
ELEMENTWISE(min, choose((words)((integers)a > (integers)b), b, a))
ELEMENTWISE(max, choose((words)((integers)a > (integers)b), a, b))
ELEMENTWISE(umin, choose((words)(a > b), b, a))
ELEMENTWISE(umax, choose((words)(a > b), a, b))
ELEMENTWISE(shl, a << (b & 31))
ELEMENTWISE(shr, a >> (b & 31))
ELEMENTWISE(asr, (integers)a >> (integers)(b & 31))
ELEMENTWISE(ror, a >> (b & 31) | a << (-b & 31))
ELEMENTWISE(bit_and, (a & b))
ELEMENTWISE(bit_or, a | b)
ELEMENTWISE(bit_xor, a ^ b)
ELEMENTWISE(bit_not, ~a)
ELEMENTWISE(neg, -a)
ELEMENTWISE(smul24, (signed24(a) * signed24(b)))
ELEMENTWISE(multop, (a * b) - low24(a) * low24(b))
ELEMENTWISE(flag_push, a << 2 | (b & 3))
ELEMENTWISE(flag_pop, a >> 2)
ELEMENTWISE(flag_halves, (b ^ value) & 0x10001)
ELEMENTWISE(float_min, minimum(a, b))
ELEMENTWISE(float_max, maximum(a, b))
ELEMENTWISE(float_round, canonical(nearest(a)))
ELEMENTWISE(float_floor, floor_of(a))
ELEMENTWISE(float_ceil, canonical((floats)(floor_of(a ^ FP_SIGN32) ^ FP_SIGN32)))
ELEMENTWISE(float_trunc, canonical((floats)(floor_of(a & ~FP_SIGN32) | (a & FP_SIGN32))))
ELEMENTWISE(recip, canonical(1 / (floats)a))
ELEMENTWISE(ftoin, to_signed(nearest(a)))
ELEMENTWISE(ftoiz, to_signed((floats)a))
ELEMENTWISE(ftouz, to_unsigned((floats)a))
ELEMENTWISE(itof, __builtin_convertvector((integers)a, floats))
ELEMENTWISE(utof, from_unsigned(a))
ELEMENTWISE(equal, a == b)
ELEMENTWISE(negative, (integers)a < 0)
ELEMENTWISE(carry, a + b < a)
ELEMENTWISE(below, a < b)
ELEMENTWISE(signed_above, (integers)a > (integers)b)
ELEMENTWISE(float_equal, (floats)a == (floats)b)
ELEMENTWISE(float_below, (floats)a < (floats)b)
ELEMENTWISE(float_at_most, (floats)a <= (floats)b)

static __attribute__((noinline, cold)) VECTOR_TARGET const struct qpu_step *
mend_nans(struct qpu_thread *thread, const struct qpu_step *step)
{
	EACH_VECTOR(i)
		ROW(out)[i] = canonical((floats)ROW(out)[i]);
	return qpu_next(thread, step);
}

/* These are the commonest steps, and NaNs are rare. A sum is a NaN if any of its terms is. */
#define ARITHMETIC(name, operator)                                                                 \
	KERNEL(name)                                                                               \
	{                                                                                          \
		const words *a = ROW(a), *b = ROW(b);                                              \
		words *out = ROW(out);                                                             \
		floats sum = { 0 };                                                                \
                                                                                                   \
		EACH_VECTOR(i) {                                                                   \
			floats result = (floats)a[i] operator(floats) b[i];                        \
                                                                                                   \
			out[i] = (words)result;                                                    \
			sum = i ? sum + result : result;                                           \
		}                                                                                  \
		return is_zero(is_nan(sum)) ? qpu_next(thread, step) : mend_nans(thread, step);    \
	}

ARITHMETIC(float_add, +)
ARITHMETIC(float_sub, -)
ARITHMETIC(float_mul, *)

KERNEL(umul24)
{
	const words *a = ROW(a), *b = ROW(b);
	words *out = ROW(out), *top = FIXED_ROW(ROW_PRODUCT_TOP);

	EACH_VECTOR(i) {
		out[i] = low24(a[i]) * low24(b[i]) + top[i];
		top[i] = splat(0);
	}
	return qpu_next(thread, step);
}

/* Each lane gets another of its group of `value`. */
#define BETWEEN_LANES(name, from)                                                                  \
	KERNEL(name)                                                                               \
	{                                                                                          \
		const words *lanes = FIXED_ROW(ROW_LANE_INDEX);                                    \
		const uint32_t *a = qpu_row_at(thread, step->a)->lanes, within = step->value - 1;  \
		words *moved = FIXED_ROW(ROW_SOURCE_B);                                            \
                                                                                                   \
		EACH_VECTOR(i)                                                                     \
			moved[i] = gather(a, (lanes[i] & ~within) | ((from)&within));              \
		copy_row(ROW(out), moved);                                                         \
		return qpu_next(thread, step);                                                     \
	}

BETWEEN_LANES(rotate, lanes[i] - ROW(b)[0][0])
BETWEEN_LANES(broadcast, 0)

#define FLAGS(name, pushes, expression)                                                            \
	KERNEL(name)                                                                               \
	{                                                                                          \
		words *flags = FIXED_ROW(ROW_FLAG_A), *older = FIXED_ROW(ROW_FLAG_B);              \
		const words *a = ROW(a);                                                           \
                                                                                                   \
		EACH_VECTOR(i) {                                                                   \
			if (pushes)                                                                \
				older[i] = flags[i];                                               \
			flags[i] = (words)(expression);                                            \
		}                                                                                  \
		return qpu_next(thread, step);                                                     \
	}

FLAGS(push, true, a[i])
FLAGS(push_zero, true, a[i] == 0)
FLAGS(update_and, false, flags[i] & (a[i] ^ step->value))
FLAGS(update_nor, false, ~(flags[i] | (a[i] ^ step->value)))

#define UNIFORM(name, stream)                                                                      \
	KERNEL(name)                                                                               \
	{                                                                                          \
		words *out = ROW(out);                                                             \
		uint32_t word;                                                                     \
                                                                                                   \
		if (!qpu_cached_uniform(thread->memory, &thread->stream, &word))                   \
			return qpu_miss_uniform(thread, step, thread->stream);                     \
		EACH_VECTOR(i)                                                                     \
			out[i] = splat(word);                                                      \
		return qpu_next(thread, step);                                                     \
	}

UNIFORM(uniform, uniforms)
UNIFORM(second_uniform, second_uniforms)

KERNEL(decide)
{
	const words *flags = FIXED_ROW(ROW_FLAG_A), *counted = ROW(b);
	bool seeks_clear = step->value == QPU_WHEN_ALLA || step->value == QPU_WHEN_ANYNA;
	words found = splat(0);

	EACH_VECTOR(i)
		found |= (flags[i] ^ -(uint32_t)seeks_clear) & counted[i];
	if (step->value == QPU_WHEN_A0 || step->value == QPU_WHEN_NA0)
		thread->branch_taken = !flags[0][0] == (step->value == QPU_WHEN_NA0);
	else
		thread->branch_taken = !or_across(found) == (step->value == QPU_WHEN_ALLA ||
							     step->value == QPU_WHEN_ALLNA);
	return qpu_next(thread, step);
}

const struct qpu_kernels VECTOR_TABLE(qpu_kernels) = {
	.has_whole_rows = VECTOR_BYTES == sizeof(struct qpu_row),
	.operations = {
		[QPU_OP_ADD] = add, [QPU_OP_SUB] = sub, [QPU_OP_NEG] = neg,
		[QPU_OP_MIN] = min, [QPU_OP_MAX] = max, [QPU_OP_UMIN] = umin, [QPU_OP_UMAX] = umax,
		[QPU_OP_SHL] = shl, [QPU_OP_SHR] = shr, [QPU_OP_ASR] = asr, [QPU_OP_ROR] = ror,
		[QPU_OP_AND] = bit_and, [QPU_OP_OR] = bit_or, [QPU_OP_XOR] = bit_xor,
		[QPU_OP_NOT] = bit_not,
		[QPU_OP_UMUL24] = umul24, [QPU_OP_SMUL24] = smul24, [QPU_OP_MULTOP] = multop,
		[QPU_OP_FLAPUSH] = flag_push, [QPU_OP_FLBPUSH] = flag_push, [QPU_OP_FLPOP] = flag_pop,
		[QPU_OP_VFLA] = flag_halves, [QPU_OP_VFLNA] = flag_halves,
		[QPU_OP_VFLB] = flag_halves, [QPU_OP_VFLNB] = flag_halves,
		[QPU_OP_FADD] = float_add, [QPU_OP_FADDNF] = float_add,
		[QPU_OP_FSUB] = float_sub, [QPU_OP_FCMP] = float_sub, [QPU_OP_FMUL] = float_mul,
		[QPU_OP_FMIN] = float_min, [QPU_OP_FMAX] = float_max,
		[QPU_OP_FROUND] = float_round, [QPU_OP_FTRUNC] = float_trunc,
		[QPU_OP_FFLOOR] = float_floor, [QPU_OP_FCEIL] = float_ceil, [QPU_OP_RECIP] = recip,
		[QPU_OP_FTOIN] = ftoin, [QPU_OP_FTOIZ] = ftoiz, [QPU_OP_FTOUZ] = ftouz,
		[QPU_OP_ITOF] = itof, [QPU_OP_UTOF] = utof,
		[QPU_OP_VADD] = add_halves, [QPU_OP_VSUB] = sub_halves,
		[QPU_OP_VPACK] = pack16, [QPU_OP_V8PACK] = pack8, [QPU_OP_V10PACK] = pack10,
	},
	.unpacks = {
		[QPU_UNPACK_ABS] = absolute, [QPU_UNPACK_L] = low_half, [QPU_UNPACK_H] = high_half,
		[QPU_UNPACK_SAT] = clamp_unit, [QPU_UNPACK_NSAT] = clamp_signed,
		[QPU_UNPACK_MAX0] = clamp_positive,
		[QPU_UNPACK_UL] = low_unsigned, [QPU_UNPACK_UH] = high_unsigned,
		[QPU_UNPACK_IL] = low_signed, [QPU_UNPACK_IH] = high_signed,
	},
	.carries = { [QPU_OP_ADD] = carry, [QPU_OP_SUB] = below, [QPU_OP_MIN] = signed_above,
		     [QPU_OP_FCMP] = float_at_most },
	.copy = copy,
	.select = blend,
	.rotate = rotate,
	.broadcast = broadcast,
	.equal = equal,
	.negative = negative,
	.float_equal = float_equal,
	.float_below = float_below,
	.push = push,
	.push_zero = push_zero,
	.update_and = update_and,
	.update_nor = update_nor,
	.uniform = uniform,
	.second_uniform = second_uniform,
	.take_result = take_result,
	.give_data = give_data,
	.lookup = lookup,
	.decide = decide,
};

#endif
