#include "recording/element.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "gr/half.h"

bool type_is_float(enum gr_type type)
{
	return gr_is_float(type);
}

bool type_is_signed(enum gr_type type)
{
	return gr_is_signed(type);
}

double element_get(const uint8_t *element, enum gr_type type)
{
	return element_from_bits(load_le(element, type_size(type)), type);
}

double element_from_bits(uint64_t bits, enum gr_type type)
{
	uint64_t sign = UINT64_C(1) << (CHAR_BIT * type_size(type) - 1);
	uint32_t single =
		type == GR_TYPE_FLOAT16 ? gr_half_to_float((uint16_t)bits) : (uint32_t)bits;
	float value;

	if (!type_is_float(type))
		return type_is_signed(type) ? (double)(int64_t)((bits ^ sign) - sign)
					    : (double)bits;
	memcpy(&value, &single, sizeof(value));
	return value;
}

static uint64_t integer_bits(enum gr_type type, double value)
{
	double count = type == GR_TYPE_BOOL ? 2 : ldexp(1, (int)(CHAR_BIT * type_size(type)));
	double lowest = type_is_signed(type) ? -count / 2 : 0;

	value = floor(fmin(fmax(value, lowest), nextafter(lowest + count, 0)));
	return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void element_set(uint8_t *element, enum gr_type type, double value)
{
	float rounded = (float)value;
	uint32_t single;

	memcpy(&single, &rounded, sizeof(single));
	if (type_is_float(type))
		store_le(element, type_size(type),
			 type == GR_TYPE_FLOAT16 ? gr_float_to_half(single) : single);
	else
		store_le(element, type_size(type), integer_bits(type, value));
}

bool elements_check(const struct port *port, const byte_array *elements, struct diag *diag)
{
	for (size_t i = 0; port->type == GR_TYPE_BOOL && i < elements->count; i++)
		if (elements->items[i] > 1)
			return diag_fail(diag,
					 "element %zu is %u, but port '%s' is bool, so 0 or 1", i,
					 elements->items[i], port->name);
	return true;
}

static double largest_finite(enum gr_type type, const uint8_t *elements, size_t size)
{
	double largest = 0;

	for (size_t at = 0; at < size; at += type_size(type)) {
		double magnitude = fabs(element_get(elements + at, type));

		largest = isfinite(magnitude) ? fmax(largest, magnitude) : largest;
	}
	return largest;
}

static bool floats_match(double expected, double actual, double allowed)
{
	if (!isfinite(expected) || !isfinite(actual))
		return isnan(expected) && isnan(actual);
	return fabs(expected - actual) <= allowed;
}

size_t elements_find_difference(enum gr_type type, const uint8_t *expected, const uint8_t *actual,
				size_t size, double tolerance)
{
	if (!memcmp(expected, actual, size))
		return size;
	/* With no tolerance, even the sign of a zero counts. */
	double allowed = tolerance > 0 ? tolerance * largest_finite(type, expected, size) : -1;

	for (size_t at = 0; at < size; at += type_size(type))
		if (memcmp(expected + at, actual + at, type_size(type)) != 0 &&
		    !(type_is_float(type) && floats_match(element_get(expected + at, type),
							  element_get(actual + at, type), allowed)))
			return at;
	return size;
}
