/* Magic values: random, so that they can be found, and in a range that a network can digest. */
#include <math.h>

#include "cli/bytes.h"
#include "cli/random.h"
#include "recording/element.h"
#include "src/grrec-capture/live/live.h"

/* Wider floats are more likely some other type, or would overflow. */
static const double widest_float = 1024;

struct range {
	double low, high;
};

static struct range range_of(enum gr_type type, const byte_array *values)
{
	struct range range = { 0, 0 };

	for (size_t at = 0; at + type_size(type) <= values->count; at += type_size(type)) {
		double value = element_get(values->items + at, type);

		if (!type_is_float(type) || fabs(value) <= widest_float)
			range = (struct range){ MIN(range.low, value), MAX(range.high, value) };
	}
	return range;
}

/* Integers may be indices, and weights are small for a reason, so they keep to the user's range. */
static struct range choose_range(const struct tensor *tensor, const byte_array *user)
{
	struct range range = range_of(tensor->port.type, user);
	bool flat = range.low == range.high;

	if (tensor->port.type == GR_TYPE_BOOL)
		return (struct range){ 0, 1 };
	if (tensor->has_range)
		return (struct range){ tensor->low, tensor->high };
	if (!type_is_float(tensor->port.type))
		return flat ? (struct range){ 0, INT8_MAX } : range;
	if (flat || tensor->port.role == GR_ROLE_INPUT)
		return (struct range){ MIN(range.low, -1), MAX(range.high, 1) };
	return range;
}

static struct range whole_numbers(struct range range)
{
	return (struct range){ ceil(range.low), floor(range.high) };
}

/* Runs take the whole range, its lower half and its upper half in turn, to bring out branches. */
static struct range narrow(struct range range, unsigned seed)
{
	double middle = range.low / 2 + range.high / 2;
	const struct range turns[] = { range, { range.low, middle }, { middle, range.high } };

	return turns[seed % COUNT_OF(turns)];
}

void magic_fill(const struct capture *capture, struct trace *trace, unsigned seed)
{
	uint64_t random = seed;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct tensor *tensor = &capture->tensors.items[i];
		const byte_array *user = &capture->traces[0].values.items[i].in;
		enum gr_type type = tensor->port.type;

		if (!tensor_is_in(tensor) || trace->values.items[i].in.count)
			continue;
		struct range range = choose_range(tensor, user);

		if (tensor->port.role == GR_ROLE_INPUT)
			range = narrow(type_is_float(type) ? range : whole_numbers(range), seed);
		if (!type_is_float(type)) {
			range = whole_numbers(range);
			range.high++;
		}
		uint8_t *bytes = bytes_extend(&trace->values.items[i].in, user->count);

		for (size_t at = 0; at + type_size(type) <= user->count; at += type_size(type))
			element_set(bytes + at, type,
				    range.low + random_unit(&random) * (range.high - range.low));
	}
}
