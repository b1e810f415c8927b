/*
 * Arithmetic on the compiler's vector types, with the same results on every host. A file that
 * defines VECTOR_AVX512 or VECTOR_AVX2 first gets vectors of 64 or 32 bytes, and any other gets
 * portable ones of 16.
 */
#ifndef MODEL_ENGINE_VECTOR_H
#define MODEL_ENGINE_VECTOR_H

#include "model/engine/fp.h"

#if defined(VECTOR_AVX512)
#define VECTOR_BYTES 64
#define VECTOR_TARGET __attribute__((target("avx512vl,avx512dq,avx512bw,fma")))
#define VECTOR_TABLE(name) name##_avx512
#elif defined(VECTOR_AVX2)
#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2,fma")))
#define VECTOR_TABLE(name) name##_avx2
#else
#define VECTOR_BYTES 16
#define VECTOR_TARGET
#define VECTOR_TABLE(name) name##_portable
#endif

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t pairs __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

enum {
	VECTOR_LANES = VECTOR_BYTES / sizeof(uint32_t)
};

#define HELPER static inline __attribute__((always_inline)) VECTOR_TARGET

HELPER words splat(uint32_t value)
{
	return (words){ 0 } + value;
}

HELPER words choose(words mask, words yes, words no)
{
	return (mask & yes) | (~mask & no);
}

HELPER uint32_t or_across(words value)
{
	uint32_t all = 0;

#pragma GCC unroll 8
	for (unsigned i = 0; i < VECTOR_LANES; i++)
		all |= value[i];
	return all;
}

HELPER words is_nan(floats value)
{
	floats same = value;

	return (words)(value != same);
}

HELPER words canonical(floats value)
{
	return choose(is_nan(value), splat(FP_NAN32), (words)value);
}

/* `tie` settles zeros of different signs. */
HELPER words extreme(floats a, floats b, integers a_wins, words tie)
{
	words winner = choose((words)a_wins | is_nan(b), (words)a, (words)b);

	return canonical((floats)choose((words)(a == b), tie, winner));
}

HELPER words minimum(words a, words b)
{
	return extreme((floats)a, (floats)b, (floats)a < (floats)b, a | b);
}

HELPER words maximum(words a, words b)
{
	return extreme((floats)a, (floats)b, (floats)a > (floats)b, a & b);
}

HELPER words from_half(words half)
{
	words size = half & 0x7fff, sign = (half & 0x8000) << 16;
	words normal = (size << 13) + ((127 - 15) << 23);
	words subnormal = (words)(__builtin_convertvector((integers)size, floats) * 0x1p-24F);
	words finite = choose((words)(size < 0x400), subnormal, normal);

	return canonical(
		(floats)(sign | choose((words)(size >= 0x7c00), normal | 0x7f800000, finite)));
}

/* Each half is exact, so only the sum rounds. */
HELPER words from_unsigned(words value)
{
	return (words)(__builtin_convertvector((integers)(value >> 16), floats) * 0x1p16F +
		       __builtin_convertvector((integers)(value & 0xffff), floats));
}

HELPER words to_signed(floats value)
{
	words high = (words)(value >= 0x1p31F), low = (words)(value <= -0x1p31F);
	floats inside = (floats)((words)value & ~(high | low | is_nan(value)));

	return (words) __builtin_convertvector(inside, integers) | high >> 1 | low << 31;
}

HELPER words to_unsigned(floats value)
{
	words upper = to_signed(value - 0x1p31F) | FP_SIGN32;

	return choose((words)(value >= 0x1p31F), upper, to_signed(value) & (words)(value > 0));
}

#endif
