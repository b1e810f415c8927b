/* IEEE 754 binary32 to binary16 and back, in integers, because a kernel may not use the FPU. */
#include "gr/half.h"

#include "gr/base.h"

enum {
	SINGLE_FRACTION_BITS = 23,
	HALF_FRACTION_BITS = 10,
	DROPPED_BITS = SINGLE_FRACTION_BITS - HALF_FRACTION_BITS,
	BIAS_DIFFERENCE = 127 - 15,
	SIGN_DISTANCE = 16,
	HALF_SIGN = 0x8000,
	HALF_INFINITY = 0x7c00,
	HALF_QUIET = 0x200,
	HALF_UNIT = 1 << HALF_FRACTION_BITS,
	SINGLE_UNIT = 1 << SINGLE_FRACTION_BITS,
	SINGLE_INFINITY = 0x7f800000,
};

/* Rounds to the nearest, and to even on a tie. */
uint16_t gr_float_to_half(uint32_t single)
{
	uint32_t sign = single >> SIGN_DISTANCE & HALF_SIGN, magnitude = single & INT32_MAX;
	int exponent = (int)(magnitude >> SINGLE_FRACTION_BITS) - BIAS_DIFFERENCE;
	uint32_t fraction = magnitude % SINGLE_UNIT;

	if (magnitude > SINGLE_INFINITY)
		return (uint16_t)(sign | HALF_INFINITY | HALF_QUIET | fraction >> DROPPED_BITS);
	if (exponent < -HALF_FRACTION_BITS)
		return (uint16_t)sign;
	unsigned shift = (unsigned)(exponent > 0 ? DROPPED_BITS : DROPPED_BITS + 1 - exponent);
	uint32_t wide = exponent > 0 ? (uint32_t)exponent << SINGLE_FRACTION_BITS | fraction
				     : SINGLE_UNIT | fraction;
	uint32_t rounded = (wide + (1U << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;

	return (uint16_t)(sign | gr_min(rounded, HALF_INFINITY));
}

uint32_t gr_half_to_float(uint16_t half)
{
	uint32_t sign = (uint32_t)(half & HALF_SIGN) << SIGN_DISTANCE, magnitude = half % HALF_SIGN;
	uint32_t bias = BIAS_DIFFERENCE;

	if (!magnitude)
		return sign;
	if (magnitude >= HALF_INFINITY)
		return sign | SINGLE_INFINITY | magnitude << DROPPED_BITS;
	for (; magnitude < HALF_UNIT; magnitude <<= 1)
		bias--;
	return sign | ((magnitude << DROPPED_BITS) + (bias << SINGLE_FRACTION_BITS));
}
