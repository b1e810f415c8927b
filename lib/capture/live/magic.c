#include "capture/live/magic.h"

#include <math.h>

#include "base/bytes.h"
#include "base/random.h"
#include "grrec.h"
#include "recording/element.h"

/* Wider floats are more likely some other type, or would overflow. */
static const double widest_float = 1024;

struct interval {
	double low, high;
};

static struct interval range_of(enum gr_type type, const byte_array *values)
{
	struct interval range = { 0, 0 };

	for (size_t at = 0; at + type_size(type) <= values->count; at += type_size(type)) {
		double value = element_get(values->items + at, type);

		if (!type_is_float(type) || fabs(value) <= widest_float)
			range = (struct interval){ MIN(range.low, value), MAX(range.high, value) };
	}
	return range;
}

/* Integers may be indices, and weights are small for a reason, so they keep to the user's range. */
static struct interval choose_range(const struct tensor *tensor, const byte_array *user,
				    bool keeps_to_sample)
{
	struct interval range = range_of(tensor->port.type, user);
	bool flat = range.low == range.high;

	if (tensor->port.type == GR_TYPE_BOOL)
		return (struct interval){ 0, 1 };
	if (tensor->has_range)
		return (struct interval){ tensor->low, tensor->high };
	if (!type_is_float(tensor->port.type))
		return flat ? (struct interval){ 0, INT8_MAX } : range;
	if (flat || (tensor->port.role == GR_ROLE_INPUT && !keeps_to_sample))
		return (struct interval){ MIN(range.low, -1), MAX(range.high, 1) };
	return range;
}

static struct interval whole_numbers(struct interval range)
{
	return (struct interval){ ceil(range.low), floor(range.high) };
}

/* Runs take the whole range, its lower half and its upper half in turn, to bring out branches. */
static struct interval narrow(struct interval range, unsigned seed)
{
	double middle = range.low / 2 + range.high / 2;
	const struct interval turns[] = { range, { range.low, middle }, { middle, range.high } };

	return turns[seed % COUNT_OF(turns)];
}

struct domain magic_range(const struct session *session, size_t tensor)
{
	const struct tensor *input = &session->capture->tensors.items[tensor];
	const struct domain *given = &input->given_domain;
	struct interval range =
		choose_range(input, &session->capture->traces[0].values.items[tensor].in,
			     session->keeps_to_sample);

	if (given->is_limited)
		range = (struct interval){ fmin(fmax(range.low, given->low), given->high),
					   fmax(fmin(range.high, given->high), given->low) };
	if (!type_is_float(input->port.type))
		range = whole_numbers(range);
	return (struct domain){ true, false, range.low, range.high };
}

static void fill(const struct session *session, size_t index, unsigned seed, uint64_t *random,
		 byte_array *value)
{
	const struct tensor *tensor = &session->capture->tensors.items[index];
	enum gr_type type = tensor->port.type;
	struct domain whole = magic_range(session, index);
	struct interval range = { whole.low, whole.high };

	if (tensor->port.role == GR_ROLE_INPUT)
		range = narrow(range, seed);
	if (!type_is_float(type)) {
		range = whole_numbers(range);
		range.high++;
	}
	for (size_t at = 0; at + type_size(type) <= value->count; at += type_size(type))
		element_set(value->items + at, type,
			    range.low + random_unit(random) * (range.high - range.low));
}

/* Such a weight need not be searched for, so it keeps its values, which may be many. */
static bool is_declared_constant(const struct capture *capture, const struct tensor *tensor)
{
	const struct mark *mark = capture_find_mark(capture, tensor, GRREC_INPUT, 0, NULL);

	return tensor_is_constant(tensor) && mark && mark->is_declared;
}

void magic_fill(const struct session *session, struct trace *trace)
{
	const struct capture *capture = session->capture;
	uint64_t random = trace->seed;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		byte_array *value = &trace->values.items[i].in;

		if (!tensor_is_in(&capture->tensors.items[i]) || value->count)
			continue;
		if (is_declared_constant(capture, &capture->tensors.items[i])) {
			tensor_value_lend(&trace->values.items[i],
					  &capture->traces[0].values.items[i].in);
			continue;
		}
		bytes_extend(value, capture->traces[0].values.items[i].in.count);
		fill(session, i, trace->seed, &random, value);
	}
}

void magic_fill_call(const struct session *session, const struct trace *trace, size_t tensor,
		     uint64_t number, byte_array *value)
{
	uint64_t random = random_next(&number) ^ trace->seed;

	fill(session, tensor, trace->seed, &random, value);
}

bool magic_exceeds_sample(const struct capture *capture)
{
	for (size_t i = 0; i < capture->tensors.count; i++) {
		const byte_array *user = &capture->traces[0].values.items[i].in;
		struct interval wide = choose_range(&capture->tensors.items[i], user, false);
		struct interval kept = choose_range(&capture->tensors.items[i], user, true);

		if (wide.low != kept.low || wide.high != kept.high)
			return true;
	}
	return false;
}
