#include "recording/domain.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "base/bytes.h"
#include "recording/element.h"
#include "recording/operands.h"

static uint64_t top_bit(enum gr_type type)
{
	return UINT64_C(1) << (CHAR_BIT * type_size(type) - 1);
}

static uint64_t nearest_bits(enum gr_type type, double value)
{
	uint8_t element[sizeof(uint64_t)];

	element_set(element, type, value);
	return load_le(element, type_size(type));
}

/* `inward` is 1 to round up, and -1 to round down. */
static uint64_t end_bits(enum gr_type type, double end, int inward)
{
	uint64_t sign = type_is_signed(type) ? top_bit(type) : 0;

	if (!type_is_float(type)) {
		uint64_t greatest = type == GR_TYPE_BOOL ? 1 : (2 * top_bit(type) - 1) ^ sign;

		/* No double has the greatest value of a 64-bit type. */
		return end >= (double)greatest ? greatest
					       : nearest_bits(type, inward > 0 ? ceil(end) : end);
	}
	uint64_t bits = nearest_bits(type, end);
	bool is_outside = (element_from_bits(bits, type) - end) * inward < 0;
	bool is_negative = bits & top_bit(type);

	if (!is_outside)
		return bits;
	return is_negative == (inward < 0) ? bits + 1 : bits - 1;
}

uint64_t domain_low_bits(const struct port *port)
{
	return end_bits(port->type, port->domain.low, 1);
}

uint64_t domain_high_bits(const struct port *port)
{
	return end_bits(port->type, port->domain.high, -1);
}

void domain_round_fractions(struct port *port)
{
	double *ends[] = { &port->domain.low, &port->domain.high };

	for (size_t i = 0; type_is_float(port->type) && i < COUNT_OF(ends); i++) {
		double nearest = element_from_bits(nearest_bits(port->type, *ends[i]), port->type);

		if (*ends[i] != floor(*ends[i]) && isnormal(nearest))
			*ends[i] = nearest;
	}
}

bool domain_check(const struct port *port, struct diag *diag)
{
	const struct domain *domain = &port->domain;

	if (!domain->is_limited)
		return true;
	if (domain->low <= domain->high) {
		double least = element_from_bits(domain_low_bits(port), port->type);

		if (least >= domain->low && least <= domain->high && domain->low < INFINITY &&
		    domain->high > -INFINITY)
			return true;
	}
	return diag_fail(diag, "its domain, %.17g to %.17g, holds no %s", domain->low, domain->high,
			 type_names[port->type]);
}

void domain_intersect(struct domain *domain, const struct domain *other)
{
	if (!domain->is_limited) {
		*domain = *other;
	} else if (other->is_limited) {
		domain->allows_nan &= other->allows_nan;
		domain->low = fmax(domain->low, other->low);
		domain->high = fmin(domain->high, other->high);
	}
}

bool domain_holds(const struct port *port, const uint8_t *element)
{
	const struct domain *domain = &port->domain;
	double value = element_get(element, port->type);

	return !domain->is_limited ||
	       (isnan(value) ? domain->allows_nan : value >= domain->low && value <= domain->high);
}

struct domain_text element_describe(enum gr_type type, uint64_t bits)
{
	struct domain_text out;
	double value = element_from_bits(bits, type);

	if (isnan(value))
		snprintf(out.text, sizeof(out.text), "NaN");
	else if (type_is_float(type))
		snprintf(out.text, sizeof(out.text), "%.9g", value);
	else
		snprintf(out.text, sizeof(out.text), "%s%" PRIu64, value < 0 ? "-" : "",
			 value < 0 ? 2 * top_bit(type) - bits : bits);
	return out;
}

struct domain_text domain_describe(const struct port *port)
{
	struct domain_text out;

	snprintf(out.text, sizeof(out.text), "%.30s to %.30s%s",
		 element_describe(port->type, domain_low_bits(port)).text,
		 element_describe(port->type, domain_high_bits(port)).text,
		 port->domain.allows_nan && type_is_float(port->type) ? ", or NaN" : "");
	return out;
}
