/* Holds ports to their domains, in integers, because a kernel may not use the FPU. */
#include "gr/half.h"
#include "gr/internal.h"

enum {
	HALF_INFINITY = 0x7c00,
	SINGLE_INFINITY = 0x7f800000,
	SINGLE_FRACTION_BITS = 23,
	SINGLE_BIAS = 127,
	DOUBLE_FRACTION_BITS = 52,
	DOUBLE_BIAS = 1023,
	DOUBLE_INFINITE_EXPONENT = 0x7ff,
};

static uint64_t top_bit(const struct gr_port *port)
{
	return 1ULL << (port->size * 8 - 1);
}

static bool is_nan(const struct gr_port *port, uint64_t bits)
{
	return gr_is_float(port->info.type) &&
	       (bits & ~top_bit(port)) >
		       (port->info.type == GR_TYPE_FLOAT16 ? HALF_INFINITY : SINGLE_INFINITY);
}

/* Ranks are in the order of the values, and a float's two zeros have the same. */
static uint64_t rank_of(const struct gr_port *port, uint64_t bits)
{
	uint64_t sign = top_bit(port);

	if (gr_is_float(port->info.type))
		return bits & sign ? sign - (bits ^ sign) : sign + bits;
	return gr_is_signed(port->info.type) ? bits ^ sign : bits;
}

/* Between the sizes of a port's two types, which differ only for float32 and float16. */
static uint64_t convert(uint64_t bits, unsigned from, unsigned to)
{
	if (from == to)
		return bits;
	return to < from ? gr_float_to_half((uint32_t)bits) : gr_half_to_float((uint16_t)bits);
}

static uint64_t stored_element(struct gr *gr, const struct gr_port *port, uint32_t index)
{
	uint8_t bytes[sizeof(uint64_t)];

	gr_transfer(gr, GR_FROM_GPU, gr_element_address(port, index), bytes, port->stored_size);
	return gr_load_le(bytes, port->stored_size);
}

bool gr_port_holds(struct gr *gr, const struct gr_port *port, const uint8_t *data)
{
	gr_sync_range(gr, GR_SYNC_FOR_CPU, port->address, port->span);
	for (uint32_t i = 0; i < port->elements; i++, data += port->size)
		if (convert(gr_load_le(data, port->size), port->size, port->stored_size) !=
		    stored_element(gr, port, i))
			return false;
	return true;
}

gr_result gr_check_domain(struct gr *gr, const struct gr_port *port, const uint8_t *data,
			  gr_result failure)
{
	if (!(port->info.domain & GR_DOMAIN_LIMITED))
		return GR_OK;
	uint64_t low = rank_of(port, port->low), high = rank_of(port, port->high);

	if (!data)
		gr_sync_range(gr, GR_SYNC_FOR_CPU, port->address, port->span);
	for (uint32_t i = 0; i < port->elements; i++) {
		uint64_t bits =
			data ? gr_load_le(data + (size_t)i * port->size, port->size)
			     : convert(stored_element(gr, port, i), port->stored_size, port->size);
		uint64_t rank = rank_of(port, bits);

		if (is_nan(port, bits) ? port->info.domain & GR_DOMAIN_NAN
				       : rank >= low && rank <= high)
			continue;
		return gr_fail_value(gr, failure, i, bits);
	}
	return GR_OK;
}

gr_result gr_check_inputs(struct gr *gr, uint32_t entry)
{
	struct gr_walk walk;
	struct gr_port port;

	if (!gr->limits_inputs)
		return GR_OK;
	GR_TRY(gr_walk_begin(gr, &walk, entry, false));
	for (uint32_t i = 0; i < walk.entry.action_count; i++) {
		GR_TRY(gr_read_action(&walk.reader, &walk.action));
		if (walk.action.opcode != GR_OP_COPY_IN)
			continue;
		GR_TRY(gr_read_port(gr, walk.action.port, &port));
		const struct gr_binding_slot *slot = &gr->bindings[walk.action.port];

		gr->fault.port = (uint32_t)walk.action.port;
		if (slot->is_mapped || (slot->input && slot->size == port.info.size))
			GR_TRY(gr_check_domain(gr, &port, slot->input, GR_E_INPUT_DOMAIN));
	}
	gr->fault.port = GR_NONE;
	return GR_OK;
}

/* The double's bits for `magnitude` times 2 to the `exponent`, rounded toward zero. */
static uint64_t double_bits(uint64_t magnitude, int exponent)
{
	if (!magnitude)
		return 0;
	for (exponent += DOUBLE_BIAS + 63; !(magnitude >> 63); magnitude <<= 1)
		exponent--;
	return (uint64_t)exponent << DOUBLE_FRACTION_BITS |
	       magnitude << 1 >> (64 - DOUBLE_FRACTION_BITS);
}

static uint64_t widen_magnitude(uint32_t single)
{
	uint32_t unit = 1U << SINGLE_FRACTION_BITS, exponent = single >> SINGLE_FRACTION_BITS;

	if (single >= SINGLE_INFINITY)
		return (uint64_t)DOUBLE_INFINITE_EXPONENT << DOUBLE_FRACTION_BITS;
	return double_bits(exponent ? unit | single % unit : single << 1,
			   (int)exponent - SINGLE_BIAS - SINGLE_FRACTION_BITS);
}

void gr_widen(const struct gr_port *port, uint64_t bits, double *value)
{
	enum gr_type type = port->info.type;
	uint64_t sign = gr_is_float(type) || gr_is_signed(type) ? bits & top_bit(port) : 0, wide;

	if (!gr_is_float(type))
		wide = double_bits(sign ? 2 * sign - bits : bits, 0);
	else
		wide = widen_magnitude(type == GR_TYPE_FLOAT16
					       ? gr_half_to_float((uint16_t)(bits ^ sign))
					       : (uint32_t)(bits ^ sign));
	wide |= (uint64_t)(sign != 0) << 63;
	gr_copy(value, &wide, sizeof(wide));
}
