#include <string.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "gpu/shader/bifrost/pack_words.h"

enum {
	READ_PORTS = 3,
	UNUSED = MALI_REGISTERS,
	CONTROL_COUNT = 2 * CONTROL_SAME_REGISTER,
	WORD_BITS = 32
};

/* What a tuple's selectors ask of its register block. */
struct demand {
	uint64_t reads[READ_PORTS];
	uint64_t fau;
	struct mali_constant constant;
	struct mali_constant *shared; /* the clause's constant that holds it, or NULL */
};

static void demand_constant(struct mali_constant *constant, const struct mali_clause *clause,
			    const struct mali_operand *source, bool high)
{
	uint64_t word = (uint32_t)source->value, used = UINT32_MAX;

	if (source->kind == MALI_OPERAND_ADDRESS) {
		word = (uint64_t)(int32_t)(source->value - clause->address);
		constant->relative = high ? MALI_RELATIVE_HIGH : MALI_RELATIVE_WHOLE;
		used = UINT64_MAX;
	}
	constant->value |= word << high * WORD_BITS;
	constant->used |= used << high * WORD_BITS;
}

/* Sources that contradict each other are caught when the result is decoded. */
static struct demand demand_of(const struct mali_clause *clause, struct mali_tuple *tuple)
{
	struct demand demand = { .reads = { UNUSED, UNUSED, UNUSED } };

	for (unsigned i = 0; i < 2; i++) {
		const struct mali_operation *operation = mali_operation_at(tuple, i);

		MALI_FOR_EACH_SOURCE(source, operation) {
			unsigned selector =
				operation->instruction.selectors[source - operation->sources];

			if (selector < READ_PORTS)
				demand.reads[selector] = source->value;
			else if (source->kind == MALI_OPERAND_UNIFORM)
				demand.fau = mali_bits_put(1, MALI_BITS_FAU_IS_UNIFORM) |
					     source->value / 2;
			else if (source->kind == MALI_OPERAND_SPECIAL)
				demand.fau = source->value / 2;
			else if (source->kind == MALI_OPERAND_CONSTANT ||
				 source->kind == MALI_OPERAND_ADDRESS)
				demand_constant(&demand.constant, clause, source,
						selector == MALI_SELECTOR_FAU_HIGH);
		}
	}
	return demand;
}

static bool can_share(const struct mali_constant *a, const struct mali_constant *b)
{
	uint64_t both = a->used & b->used & ~mali_bits_put(UINT64_MAX, MALI_BITS_FAU_LOW_BITS);

	return !((a->value ^ b->value) & both) && a->relative != MALI_RELATIVE_WHOLE &&
	       b->relative != MALI_RELATIVE_WHOLE &&
	       (!(a->relative || b->relative) || !(both >> WORD_BITS));
}

static bool share_constant(struct mali_words *words, struct demand *demand)
{
	struct mali_constant *shared = words->constants, *end = shared + words->constant_count;

	while (shared < end && !can_share(shared, &demand->constant))
		shared++;
	if (shared == end && words->constant_count++ == MALI_MAX_CONSTANTS)
		return false;
	shared->value |= demand->constant.value;
	shared->used |= demand->constant.used;
	shared->relative = MAX(shared->relative, demand->constant.relative);
	demand->shared = shared;
	return true;
}

/* Those that use both words go first, so that the others can join them. */
static bool share_constants(struct mali_words *words, struct demand *demands)
{
	unsigned relatives = 0;

	for (unsigned i = 0; i < 2 * words->tuple_count; i++) {
		struct demand *demand = &demands[i % words->tuple_count];
		bool now = i >= words->tuple_count || demand->constant.used == UINT64_MAX;

		if (!now || !demand->constant.used || demand->shared)
			continue;
		relatives += demand->constant.relative != MALI_RELATIVE_NONE;
		if (relatives > 1 || !share_constant(words, demand))
			return false;
	}
	return true;
}

static uint64_t fau_field(const struct demand *demand)
{
	uint64_t field = 0;

	if (!demand->shared)
		return demand->fau;
	while (field + 1 < COUNT_OF(mali_constant_number) &&
	       mali_constant_number[field] != demand->shared->index + 1)
		field++;
	return mali_bits_put(field, MALI_BITS_FAU_CONSTANT) |
	       mali_bits_put(demand->constant.value, MALI_BITS_FAU_LOW_BITS);
}

/* What ports 2 and 3 must do. A port that is idle names the other's register. */
struct upper_ports {
	struct mali_port uses[2];
	uint64_t registers[2];
};

static struct upper_ports upper_ports_of(const struct demand *demand, struct mali_tuple *writer)
{
	struct upper_ports ports = { .uses = { { MALI_PORT_IDLE, 0 }, { MALI_PORT_IDLE, 0 } } };
	unsigned port = 2;

	for (unsigned i = 2; i--;) {
		const struct mali_operation *operation = mali_operation_at(writer, i);

		if (!operation->writes)
			continue;
		ports.uses[--port] =
			(struct mali_port){ i ? MALI_PORT_ADD : MALI_PORT_FMA, operation->part };
		ports.registers[0] = ports.registers[port] = operation->destination;
	}
	if (demand->reads[MALI_SELECTOR_PORT2] != UNUSED) {
		ports.uses[0] = (struct mali_port){ MALI_PORT_READ, 0 };
		ports.registers[0] = demand->reads[MALI_SELECTOR_PORT2];
	}
	if (ports.uses[1].use == MALI_PORT_IDLE)
		ports.registers[1] = ports.registers[0];
	return ports;
}

/* 0 if there is none. */
static unsigned find_control(const struct upper_ports *ports, bool first)
{
	bool same = ports->registers[0] == ports->registers[1];

	for (unsigned i = 1; i < CONTROL_COUNT; i++) {
		unsigned low = i % CONTROL_SAME_REGISTER;

		if (memcmp(mali_port_controls[i], ports->uses, sizeof(ports->uses)) != 0)
			continue;
		if (first && !(i & CONTROL_FIRST_TUPLE))
			return low | (i == low ? 0U : CONTROL_FIRST_TUPLE);
		if (!first && low && same == (i != low))
			return low;
	}
	return 0;
}

static uint64_t lower_ports(const struct demand *demand, unsigned control)
{
	uint64_t port0 = demand->reads[0] % UNUSED, port1 = demand->reads[1];
	bool high = port0 >= MALI_REGISTERS / 2;

	if (port1 == UNUSED)
		return mali_bits_put(port0, MALI_BITS_PORTS_PORT0) |
		       mali_bits_put(high, MALI_BITS_ONE_PORT_PORT0_HIGH) |
		       mali_bits_put(demand->reads[0] == UNUSED, MALI_BITS_ONE_PORT_PORT0_OFF) |
		       mali_bits_put(control, MALI_BITS_ONE_PORT_CONTROL);
	return mali_bits_put(high ? MALI_REGISTERS - 1 - port0 : port0, MALI_BITS_PORTS_PORT0) |
	       mali_bits_put(high ? MALI_REGISTERS - 1 - port1 : port1, MALI_BITS_PORTS_PORT1) |
	       mali_bits_put(control, MALI_BITS_PORTS_CONTROL);
}

static bool write_tuple(const struct mali_clause *clause, unsigned index,
			const struct demand *demand, uint8_t *part)
{
	struct mali_tuple *writer = &clause->tuples[(index ? index : clause->tuple_count) - 1];
	struct upper_ports ports = upper_ports_of(demand, writer);
	unsigned control = find_control(&ports, index == 0);

	mali_write_bits(part, MALI_BITS_TUPLE_REGISTERS,
			mali_bits_put(fau_field(demand), MALI_BITS_PORTS_FAU) |
				mali_bits_put(ports.registers[0], MALI_BITS_PORTS_PORT2) |
				mali_bits_put(ports.registers[1], MALI_BITS_PORTS_PORT3) |
				lower_ports(demand, control));
	mali_write_bits(part, MALI_BITS_TUPLE_FMA, clause->tuples[index].fma.instruction.bits);
	mali_write_bits(part, MALI_BITS_TUPLE_ADD, clause->tuples[index].add.instruction.bits);
	return control;
}

static bool same_operation(const struct mali_operation *a, const struct mali_operation *b)
{
	for (unsigned i = 0; i < a->instruction.source_count; i++)
		if (a->sources[i].kind != b->sources[i].kind ||
		    a->sources[i].value != b->sources[i].value)
			return false;
	return a->instruction.op == b->instruction.op &&
	       !memcmp(a->instruction.with.slots, b->instruction.with.slots, MALI_MODIFIER_SLOTS) &&
	       a->writes == b->writes &&
	       (!a->writes || (a->destination == b->destination && a->part == b->part));
}

static bool decodes_to_itself(struct mali_clause *clause)
{
	struct gpu_block own = { clause->address, clause->bytes, clause->size };
	struct mali_clause decoded;

	mali_clause_decode(&(struct gpu_memory){ gpu_block_read, &own }, clause->address, &decoded);
	bool same = !decoded.problem && decoded.header == clause->header &&
		    decoded.size == clause->size && decoded.tuple_count == clause->tuple_count;

	for (unsigned i = 0; same && i < 2 * clause->tuple_count; i++)
		same = same_operation(mali_operation_at(clause->tuples, i),
				      mali_operation_at(decoded.tuples, i));
	mali_clause_free(&decoded);
	return same;
}

bool mali_clause_encode(struct mali_clause *clause)
{
	struct mali_words words = { .tuple_count = clause->tuple_count };
	struct demand demands[MALI_MAX_TUPLES];

	if (mali_clause_is_wide(clause))
		return false;
	for (unsigned i = 0; i < clause->tuple_count; i++)
		demands[i] = demand_of(clause, &clause->tuples[i]);
	if (!share_constants(&words, demands) || !mali_words_plan(&words))
		return false;
	for (unsigned i = 0; i < clause->tuple_count; i++)
		if (!write_tuple(clause, i, &demands[i], words.parts[i]))
			return false;
	store_le(words.parts[MALI_PIECE_HEADER], sizeof(clause->header), clause->header);
	return mali_words_write(&words, clause) && decodes_to_itself(clause);
}
