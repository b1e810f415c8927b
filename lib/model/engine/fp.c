#include "model/engine/fp.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"

enum {
	DOUBLE_FRACTION_BITS = 52,
	DOUBLE_BIAS = 1023,
	SCALE_LIMIT = 600
};

static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static double double_of(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static double power_of_two(int64_t power)
{
	return double_of((uint64_t)(power + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS);
}

static int lowest_exponent(struct fp_format format)
{
	return 2 - (1 << (format.exponent_bits - 1));
}

static uint32_t infinity_bits(struct fp_format format)
{
	return ((1U << format.exponent_bits) - 1) << format.fraction_bits;
}

double fp_unpack(uint32_t bits, struct fp_format format)
{
	uint32_t unit = 1U << format.fraction_bits, fraction = bits & (unit - 1);
	int exponent = (int)((bits & infinity_bits(format)) >> format.fraction_bits);
	double size;

	if ((bits & infinity_bits(format)) == infinity_bits(format))
		size = fraction ? NAN : INFINITY;
	else
		size = (exponent ? fraction + unit : fraction) *
		       power_of_two(MAX(exponent, 1) - 1 + lowest_exponent(format) -
				    (int)format.fraction_bits);
	return bits >> (format.exponent_bits + format.fraction_bits) & 1 ? -size : size;
}

/* Whether a magnitude goes up, given the part that is cut off and half of a unit. */
static bool rounds_away(unsigned round, bool negative, bool odd, uint64_t rest, uint64_t half)
{
	switch (round) {
	case FP_UP:
		return rest && !negative;
	case FP_DOWN:
		return rest && negative;
	case FP_TO_ZERO:
		return false;
	case FP_NEAREST_AWAY:
		return rest >= half;
	case FP_TO_ODD:
		return rest && !odd;
	default:
		return rest > half || (rest == half && odd);
	}
}

uint32_t fp_pack(double value, struct fp_format format, unsigned round)
{
	const uint64_t unit = UINT64_C(1) << DOUBLE_FRACTION_BITS;
	uint64_t bits = bits_of(fabs(value)), significand = (bits & (unit - 1)) | unit;
	bool negative = signbit(value);
	uint32_t sign = (uint32_t)negative << (format.exponent_bits + format.fraction_bits);
	int above = (int)(bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS - lowest_exponent(format);
	int cut = MIN(DOUBLE_FRACTION_BITS - (int)format.fraction_bits - MIN(above, 0), 63);
	uint64_t half = UINT64_C(1) << (cut - 1), size = significand >> cut;

	if (isnan(value))
		return infinity_bits(format) | 1U << (format.fraction_bits - 1);
	if (isinf(value) || value == 0)
		return sign | (value == 0 ? 0 : infinity_bits(format));
	size += rounds_away(round, negative, size & 1, significand & (2 * half - 1), half);
	/* The leading one, where there is one, carries into the exponent. */
	size += (uint64_t)MAX(above, 0) << format.fraction_bits;
	if (size >= infinity_bits(format))
		size = infinity_bits(format) - !rounds_away(round, negative, true, 1, 1);
	return sign | (uint32_t)size;
}

double fp_add(double a, double b, unsigned round)
{
	double sum = a + b, b_part = sum - a;
	double lost = (a - (sum - b_part)) + (b - b_part); /* Knuth's two-sum */

	if (sum == 0 && round == FP_DOWN)
		return -(-a - b);
	if (!isfinite(sum) || lost == 0 || (bits_of(sum) & 1))
		return sum;
	return double_of((lost > 0) == (sum > 0) ? bits_of(sum) + 1 : bits_of(sum) - 1);
}

double fp_scale(double value, int64_t power)
{
	return value * power_of_two(MAX(-SCALE_LIMIT, MIN(power, SCALE_LIMIT)));
}

double fp_to_integer(double value, unsigned round)
{
	switch (round) {
	case FP_UP:
		return ceil(value);
	case FP_DOWN:
		return floor(value);
	case FP_TO_ZERO:
		return trunc(value);
	case FP_NEAREST_AWAY:
		return copysign(floor(fabs(value) + 0.5), value);
	default:
		return rint(value);
	}
}

double fp_min(double a, double b)
{
	return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

double fp_max(double a, double b)
{
	return isnan(b) || a > b || (a == b && signbit(b)) ? a : b;
}

double fp_smallest_normal(struct fp_format format)
{
	return power_of_two(lowest_exponent(format));
}
