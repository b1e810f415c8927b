#include "replay/rounded.h"

#include <inttypes.h>
#include <math.h>

#include "base/routines.h"
#include "recording/element.h"
#include "recording/elf/sections.h"
#include "replay/vectors.h"

enum {
	SMALLEST_ROUNDED = 64 << 10,
	/* Below the largest float's first bit. gr-format(5) fixes this. */
	KEPT_BITS = 20
};

static uint32_t checksum_of(const uint8_t *bytes, size_t size)
{
	return routine_checksum(NULL, 0, bytes, size);
}

/* It is not finite if an element is not. */
static double largest_magnitude(const struct vector_value *value)
{
	double largest = 0;

	for (size_t at = 0; at < value->size && isfinite(largest); at += sizeof(float)) {
		double magnitude = fabs(element_get(value->bytes + at, GR_TYPE_FLOAT32));

		largest = magnitude <= largest ? largest : magnitude;
	}
	return largest;
}

static bool packs_to_half(const uint8_t *bytes, size_t size)
{
	byte_array packed = { 0 };

	pack_append(&packed, bytes, size, GR_PACKING_ZLIB);
	bool is_smaller = packed.count < size / 2;

	ARRAY_FREE(packed);
	return is_smaller;
}

void round_if_smaller(const struct port *port, struct vector_value *value)
{
	if (port->type != GR_TYPE_FLOAT32 || value->size < SMALLEST_ROUNDED)
		return;
	double largest = largest_magnitude(value);

	/* Any NaN matches any other, which a checksum cannot allow for. */
	if (!isfinite(largest))
		return;
	double step = largest > 0 ? ldexp(1, ilogb(largest) - KEPT_BITS) : 1;
	uint8_t *rounded = xcalloc(value->size, 1);

	for (size_t at = 0; at < value->size; at += sizeof(float)) {
		double steps = trunc(element_get(value->bytes + at, GR_TYPE_FLOAT32) / step);

		if (steps != 0)
			element_set(rounded + at, GR_TYPE_FLOAT32, steps * step);
	}
	if (!packs_to_half(rounded, value->size)) {
		free(rounded);
		return;
	}
	value->is_rounded = true;
	value->checksum = checksum_of(value->bytes, value->size);
	free(value->bytes);
	value->bytes = rounded;
}

bool rounded_compare(const struct port *port, const struct vector_value *expected,
		     const uint8_t *actual, double tolerance, struct diag *diag)
{
	double rounding = ldexp(1, -KEPT_BITS);
	uint32_t checksum = checksum_of(actual, expected->size);
	bool is_exact = checksum == expected->checksum;

	if (!is_exact && tolerance > rounding)
		return port_compare(port, expected->bytes, actual, tolerance - rounding, diag);
	/* This names the element, if one is far enough off to tell. */
	return port_compare(port, expected->bytes, actual, rounding, diag) &&
	       (is_exact ||
		diag_fail(diag, "port '%s': expected the checksum 0x%" PRIx32 ", got 0x%" PRIx32,
			  port->name, expected->checksum, checksum));
}
