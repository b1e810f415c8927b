#include "gpu/shader/bifrost/clause.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "gpu/shader/bifrost/unpack.h"

/* What one tuple's register block says. */
struct ports {
	struct mali_operand reads[3];
	struct mali_port writes[2];
	uint8_t destinations[2];
};

/* The narrower port 0 reaches the upper registers by naming both from the top, in falling order. */
static void read_two_ports(struct ports *ports, uint64_t port0, uint64_t port1, unsigned step)
{
	uint64_t top = MALI_REGISTERS / step - 1;

	ports->reads[0] = register_operand((port0 <= port1 ? port0 : top - port0) * step);
	ports->reads[1] = register_operand((port0 <= port1 ? port1 : top - port1) * step);
}

static bool decode_ports(uint64_t block, bool first, struct ports *ports)
{
	uint64_t port0 = mali_bits_get(block, MALI_BITS_PORTS_PORT0);
	uint64_t control = mali_bits_get(block, MALI_BITS_PORTS_CONTROL);

	ports->destinations[0] = (uint8_t)mali_bits_get(block, MALI_BITS_PORTS_PORT2);
	ports->destinations[1] = (uint8_t)mali_bits_get(block, MALI_BITS_PORTS_PORT3);
	if (control) {
		read_two_ports(ports, port0, mali_bits_get(block, MALI_BITS_PORTS_PORT1), 1);
	} else {
		control = mali_bits_get(block, MALI_BITS_ONE_PORT_CONTROL);
		if (mali_bits_get(block, MALI_BITS_ONE_PORT_PORT0_HIGH))
			port0 += MALI_REGISTERS / 2;
		if (!mali_bits_get(block, MALI_BITS_ONE_PORT_PORT0_OFF))
			ports->reads[0] = register_operand(port0);
	}
	if (first)
		control += control & CONTROL_FIRST_TUPLE
				   ? CONTROL_SAME_REGISTER - CONTROL_FIRST_TUPLE
				   : 0;
	else if (ports->destinations[0] == ports->destinations[1])
		control += CONTROL_SAME_REGISTER;
	memcpy(ports->writes, mali_port_controls[control], sizeof(ports->writes));
	if (ports->writes[0].use == MALI_PORT_READ)
		ports->reads[2] = register_operand(ports->destinations[0]);
	return ports->writes[0].use != MALI_PORT_RESERVED;
}

static bool reads_port2(const struct mali_instruction *instruction)
{
	return memchr(instruction->selectors, MALI_SELECTOR_PORT2, instruction->source_count);
}

static bool decode_pair_ports(uint64_t block, const struct mali_instruction *fma,
			      struct ports *ports)
{
	uint64_t a = mali_bits_get(block, MALI_BITS_PAIRS_A);
	uint64_t b = mali_bits_get(block, MALI_BITS_PAIRS_B);
	uint64_t port0 = mali_bits_get(block, MALI_BITS_PAIRS_PORT0);
	uint64_t control = mali_bits_get(block, MALI_BITS_PAIRS_CONTROL);

	if (mali_bits_get(~block, MALI_BITS_PAIRS_ONES))
		return false;
	if (control == MALI_PAIRS_HIGH_BY_B)
		ports->reads[0] = register_operand(MALI_REGISTERS / 2 + 2 * port0);
	else if (control == MALI_PAIRS_BY_B || control == MALI_PAIRS_READ_AND_WRITE)
		read_two_ports(ports, port0, mali_bits_get(block, MALI_BITS_PAIRS_PORT1), 2);
	else
		return false;

	if (control == MALI_PAIRS_READ_AND_WRITE || b == MALI_PAIRS_B_WRITE) {
		ports->writes[0].use = MALI_PORT_FMA;
		ports->destinations[0] =
			(uint8_t)(2 * (control == MALI_PAIRS_READ_AND_WRITE ? b : a));
	}
	if (control != MALI_PAIRS_READ_AND_WRITE &&
	    (b == MALI_PAIRS_B_WRITE || b == MALI_PAIRS_B_IDLE))
		return true;
	/* If B holds a code not seen before, A is the only field left for port 2 to read. */
	ports->reads[2] = register_operand(2 * a);
	return control == MALI_PAIRS_READ_AND_WRITE || reads_port2(fma);
}

static uint64_t sign_extend(uint64_t value, unsigned width)
{
	uint64_t sign = UINT64_C(1) << (width - 1);

	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* The top four bits of an offset are taken up by the mode. */
static struct mali_operand constant_operand(const struct unpacked *unpacked, unsigned index,
					    uint64_t low_bits, bool high)
{
	const struct mali_clause *clause = unpacked->clause;
	uint64_t whole = unpacked->constants[index] | low_bits;
	enum mali_relative relative = unpacked->relative[index];
	struct mali_operand operand = { MALI_OPERAND_ADDRESS, 0 };

	if (relative == MALI_RELATIVE_WHOLE)
		whole = clause->address + sign_extend(whole, MODE_SHIFT);
	operand.value = high ? whole >> 32 : whole;
	if (relative == MALI_RELATIVE_EACH || (relative == MALI_RELATIVE_HIGH && high))
		operand.value = clause->address + sign_extend(operand.value, SECOND_MODE_SHIFT);
	else if (relative != MALI_RELATIVE_WHOLE)
		operand.kind = MALI_OPERAND_CONSTANT;
	if (!mali_clause_is_wide(clause))
		operand.value = (uint32_t)operand.value;
	return operand;
}

static struct mali_operand fau_operand(const struct unpacked *unpacked, uint64_t fau, bool high)
{
	unsigned number = mali_constant_number[mali_bits_get(fau, MALI_BITS_FAU_CONSTANT)];

	if (high && mali_clause_is_wide(unpacked->clause))
		return (struct mali_operand){ MALI_OPERAND_UNDEFINED, 0 };
	if (mali_bits_get(fau, MALI_BITS_FAU_IS_UNIFORM))
		return (struct mali_operand){
			MALI_OPERAND_UNIFORM, 2 * mali_bits_get(fau, MALI_BITS_FAU_UNIFORM) + high
		};
	if (fau == MALI_FAU_ZERO)
		return (struct mali_operand){ MALI_OPERAND_ZERO, 0 };
	if (!number)
		return (struct mali_operand){ MALI_OPERAND_SPECIAL, 2 * fau + high };
	if (number > unpacked->constant_count)
		return (struct mali_operand){ MALI_OPERAND_UNDEFINED, 0 };
	return constant_operand(unpacked, number - 1, mali_bits_get(fau, MALI_BITS_FAU_LOW_BITS),
				high);
}

static struct mali_operand select_operand(const struct unpacked *unpacked, uint64_t block,
					  const struct ports *ports, enum mali_unit unit,
					  enum mali_selector selector)
{
	switch (selector) {
	case MALI_SELECTOR_STAGE:
		return (struct mali_operand){ mali_unit_is_fma(unit) ? MALI_OPERAND_ZERO
								     : MALI_OPERAND_FMA,
					      0 };
	case MALI_SELECTOR_FAU_LOW:
	case MALI_SELECTOR_FAU_HIGH:
		return fau_operand(unpacked, mali_bits_get(block, MALI_BITS_PORTS_FAU),
				   selector == MALI_SELECTOR_FAU_HIGH);
	case MALI_SELECTOR_LAST_FMA:
		return (struct mali_operand){ MALI_OPERAND_LAST_FMA, 0 };
	case MALI_SELECTOR_LAST_ADD:
		return (struct mali_operand){ MALI_OPERAND_LAST_ADD, 0 };
	default:
		return ports->reads[selector];
	}
}

static void resolve_sources(const struct unpacked *unpacked, uint64_t block,
			    const struct ports *ports, unsigned index,
			    struct mali_operation *operation)
{
	const struct mali_instruction *instruction = &operation->instruction;

	for (unsigned i = 0; i < instruction->source_count; i++) {
		struct mali_operand *source = &operation->sources[i];

		*source = select_operand(unpacked, block, ports, instruction->unit,
					 instruction->selectors[i]);
		if (source->kind == MALI_OPERAND_UNDEFINED ||
		    (!index && instruction->selectors[i] >= MALI_SELECTOR_LAST_FMA))
			mali_clause_refuse(unpacked->clause,
					   "tuple %u: source %u of %s has no value", index, i,
					   mali_instruction_mnemonic(instruction).text);
	}
}

static void assign_writes(const struct ports *ports, struct mali_tuple *writer)
{
	for (unsigned i = 0; i < COUNT_OF(ports->writes); i++) {
		struct mali_operation *operation =
			ports->writes[i].use == MALI_PORT_FMA ? &writer->fma : &writer->add;

		if (ports->writes[i].use < MALI_PORT_FMA)
			continue;
		operation->writes = true;
		operation->destination = ports->destinations[i];
		operation->part = ports->writes[i].part;
	}
}

static void decode_instruction(struct mali_clause *clause, unsigned index, enum mali_unit unit,
			       uint64_t bits, struct mali_instruction *instruction)
{
	if (!mali_instruction_decode(unit, (uint32_t)bits, instruction))
		mali_clause_refuse(clause, "tuple %u: unknown %s%s encoding 0x%" PRIx64, index,
				   mali_clause_is_wide(clause) ? "64-bit " : "",
				   mali_unit_is_fma(unit) ? "FMA" : "ADD", bits);
}

static void decode_tuple(const struct unpacked *unpacked, unsigned index)
{
	struct mali_clause *clause = unpacked->clause;
	struct mali_tuple *tuple = &clause->tuples[index];
	const uint8_t *bits = unpacked->parts[index];
	uint64_t block = mali_read_bits(bits, MALI_BITS_TUPLE_REGISTERS);
	bool wide = mali_clause_is_wide(clause);
	struct ports ports = { 0 };

	for (unsigned i = 0; i < COUNT_OF(ports.reads); i++)
		ports.reads[i].kind = MALI_OPERAND_UNDEFINED;
	decode_instruction(clause, index, wide ? MALI_UNIT_FMA64 : MALI_UNIT_FMA,
			   mali_read_bits(bits, MALI_BITS_TUPLE_FMA), &tuple->fma.instruction);
	decode_instruction(clause, index, wide ? MALI_UNIT_ADD64 : MALI_UNIT_ADD,
			   mali_read_bits(bits, MALI_BITS_TUPLE_ADD), &tuple->add.instruction);
	if (wide ? !decode_pair_ports(block, &tuple->fma.instruction, &ports)
		 : !decode_ports(block, index == 0, &ports))
		mali_clause_refuse(clause, "tuple %u: unknown %sregister block 0x%09" PRIx64, index,
				   wide ? "64-bit " : "", block);
	resolve_sources(unpacked, block, &ports, index, &tuple->fma);
	resolve_sources(unpacked, block, &ports, index, &tuple->add);
	assign_writes(&ports, &clause->tuples[(index ? index : clause->tuple_count) - 1]);
}

static void check_counts(struct mali_clause *clause)
{
	unsigned branches = 0, messages = 0;

	for (unsigned i = 0; i < clause->tuple_count; i++) {
		branches += mali_op_is_branch(clause->tuples[i].add.instruction.op);
		messages += clause->tuples[i].add.instruction.with.staging;
	}
	if (branches > 1 || messages > 1)
		mali_clause_refuse(clause, "it has more than one %s",
				   branches > 1 ? "branch" : "message");
}

void mali_clause_decode(const struct gpu_memory *memory, uint64_t address,
			struct mali_clause *clause)
{
	struct unpacked unpacked = { .clause = clause };

	*clause = (struct mali_clause){ .address = address };
	if (!mali_clause_unpack(memory, &unpacked))
		return;
	clause->header = load_le(unpacked.parts[MALI_PIECE_HEADER], sizeof(clause->header));
	clause->tuple_count = unpacked.tuple_count;
	clause->tuples = xcalloc(clause->tuple_count, sizeof(*clause->tuples));
	if (mali_bits_get(clause->header, MALI_BITS_HEADER_RESERVED))
		mali_clause_refuse(clause, "header 0x%012" PRIx64 " sets reserved bits",
				   clause->header);
	for (unsigned i = 0; i < clause->tuple_count; i++)
		decode_tuple(&unpacked, i);
	check_counts(clause);
}

void mali_clause_free(struct mali_clause *clause)
{
	free(clause->tuples);
	free(clause->problem);
}

const struct mali_operation *mali_clause_branch(const struct mali_clause *clause)
{
	for (unsigned i = 0; i < clause->tuple_count; i++)
		if (mali_op_is_branch(clause->tuples[i].add.instruction.op))
			return &clause->tuples[i].add;
	return NULL;
}
