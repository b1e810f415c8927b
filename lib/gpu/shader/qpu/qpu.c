#include "gpu/shader/qpu/qpu.h"

#include "base/alloc.h"

enum {
	SELECTOR_BITS = 3,
	FRACTION_BITS = 23,
	IMMEDIATES_OF_A_KIND = QPU_IMMEDIATES / 3
};

struct qpu_unit_table qpu_unit_table(enum qpu_unit unit)
{
	static const struct qpu_form add_forms[] = { QPU_ADD_UNIT }, mul_forms[] = { QPU_MUL_UNIT };

	if (unit == QPU_ADD)
		return (struct qpu_unit_table){ add_forms,
						COUNT_OF(add_forms),
						{ QPU_ALU_ADD_CODE, QPU_ALU_ADD_B, QPU_ALU_ADD_A,
						  QPU_ALU_ADD_MAGIC, QPU_ALU_ADD_TARGET } };
	return (struct qpu_unit_table){ mul_forms,
					COUNT_OF(mul_forms),
					{ QPU_ALU_MUL_CODE, QPU_ALU_MUL_B, QPU_ALU_MUL_A,
					  QPU_ALU_MUL_MAGIC, QPU_ALU_MUL_TARGET } };
}

const char *qpu_op_name(enum qpu_op op)
{
	static const char *const names[] = { QPU_OP_NAMES };

	return names[op];
}

uint32_t qpu_immediate(unsigned index)
{
	if (index >= 2 * IMMEDIATES_OF_A_KIND)
		return QPU_LOWEST_POWER + (index % IMMEDIATES_OF_A_KIND << FRACTION_BITS);
	return index < IMMEDIATES_OF_A_KIND ? index : index - 2 * IMMEDIATES_OF_A_KIND;
}

/* The bits under a mask, side by side; `absent` if the mask is empty. */
static uint8_t extract(uint32_t bits, uint32_t mask, unsigned absent)
{
	unsigned value = mask ? 0 : absent;

	for (unsigned place = 0; mask; mask &= mask - 1, place++)
		value |= (bits >> __builtin_ctz(mask) & 1) << place;
	return (uint8_t)value;
}

static uint8_t get(const uint8_t *bytes, struct gpu_field field)
{
	return (uint8_t)gpu_field_get(bytes, field);
}

bool qpu_decode_signals(unsigned code, unsigned *signals)
{
	static const unsigned codes[] = { QPU_SIGNAL_CODES };

	*signals = code < COUNT_OF(codes) ? codes[code] : 0;
	return *signals || !code;
}

bool qpu_decode_conditions(unsigned code, struct qpu_operation *units)
{
	static const struct {
		uint8_t mask, value, add_if, mul_if, add_flags, mul_flags;
	} forms[] = { QPU_CONDITION_FORMS };

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		if ((code & forms[i].mask) == forms[i].value) {
			units[QPU_ADD].condition = extract(code, forms[i].add_if, QPU_IF_ALWAYS);
			units[QPU_MUL].condition = extract(code, forms[i].mul_if, QPU_IF_ALWAYS);
			units[QPU_ADD].flags = extract(code, forms[i].add_flags, QPU_FLAGS_NONE);
			units[QPU_MUL].flags = extract(code, forms[i].mul_flags, QPU_FLAGS_NONE);
			return code != QPU_NO_CONDITIONS;
		}
	}
	return false;
}

/* False if the modifiers have values that leave this encoding to another form. */
static bool decode_modifiers(uint32_t bits, struct qpu_operation *operation)
{
	const struct qpu_form *form = operation->form;
	uint8_t *unpacks = operation->unpacks;
	bool descends;

	operation->pack = extract(bits, form->pack,
				  form->options & QPU_FORM_PACK_L   ? QPU_PACK_L
				  : form->options & QPU_FORM_PACK_H ? QPU_PACK_H
								    : QPU_PACK_NONE);
	unpacks[0] =
		extract(bits, form->unpack_a,
			form->options & QPU_FORM_UNPACK_SWP ? QPU_UNPACK_SWP : QPU_UNPACK_NONE);
	unpacks[1] = extract(bits, form->unpack_b, QPU_UNPACK_NONE);
	if (form->options & QPU_FORM_HALVES)
		unpacks[0] =
			(uint8_t)(unpacks[0] ? QPU_UNPACK_FF - 1 + unpacks[0] : QPU_UNPACK_NONE);
	if ((form->options & QPU_FORM_NO_ABS) &&
	    (unpacks[0] == QPU_UNPACK_ABS || unpacks[1] == QPU_UNPACK_ABS))
		return false;
	descends = (unpacks[0] << SELECTOR_BITS | operation->sources[0]) >
		   (unpacks[1] << SELECTOR_BITS | operation->sources[1]);
	return operation->pack <= QPU_PACK_H && unpacks[0] <= QPU_UNPACK_SWP &&
	       !(form->options & (descends ? QPU_FORM_ASCENDING : QPU_FORM_DESCENDING));
}

bool qpu_decode_operation(const uint8_t *bytes, enum qpu_unit unit, struct qpu_operation *operation)
{
	struct qpu_unit_table table = qpu_unit_table(unit);
	struct gpu_field target = table.fields[QPU_FIELD_TARGET];
	uint32_t bits = 0;

	for (size_t i = 0; i < QPU_UNIT_FIELDS; i++)
		bits = bits << table.fields[i].width | get(bytes, table.fields[i]);
	operation->sources[0] = get(bytes, table.fields[QPU_FIELD_A]);
	operation->sources[1] = get(bytes, table.fields[QPU_FIELD_B]);
	for (const struct qpu_form *form = table.forms; form < table.forms + table.form_count;
	     form++) {
		operation->form = form;
		if ((bits & form->mask) == form->value && decode_modifiers(bits, operation)) {
			/* A magic bit that chooses the operation is no part of its target. */
			operation->target =
				(uint8_t)(get(bytes, target) | (bits & ~form->mask & QPU_MAGIC));
			return true;
		}
	}
	return false;
}

static const char *decode_branch(const uint8_t *bytes, struct qpu_branch *branch)
{
	uint64_t instructions = gpu_field_get(bytes, QPU_BRANCH_TOP_BYTE)
					<< QPU_BRANCH_INSTRUCTIONS.width |
				gpu_field_get(bytes, QPU_BRANCH_INSTRUCTIONS);

	*branch = (struct qpu_branch){
		.offset = (uint32_t)(instructions * QPU_BRANCH_SIZE),
		.when = get(bytes, QPU_BRANCH_WHEN),
		.ignore = get(bytes, QPU_BRANCH_IGNORE),
		.code_from = get(bytes, QPU_BRANCH_CODE_FROM),
		.uniforms_from = get(bytes, QPU_BRANCH_UNIFORMS_FROM),
		.source = get(bytes, QPU_BRANCH_REGISTER),
		.moves_uniforms = get(bytes, QPU_BRANCH_MOVES_UNIFORMS),
		.links = get(bytes, QPU_BRANCH_LINKS),
	};
	if ((branch->when != QPU_WHEN_ALWAYS && branch->when < QPU_WHEN_A0) ||
	    branch->ignore > QPU_IGNORE_Q)
		return "a reserved branch condition";
	if (branch->moves_uniforms && branch->uniforms_from > QPU_FROM_REGISTER)
		return "a reserved source of the uniforms' address";
	return NULL;
}

const char *qpu_decode(uint64_t word, struct qpu_instruction *instruction)
{
	uint8_t bytes[QPU_ALU_SIZE];
	bool has_target;

	store_le(bytes, sizeof(bytes), word);
	*instruction = (struct qpu_instruction){ .is_branch = get(bytes, QPU_BRANCH_MARK) ==
							      QPU_BRANCH_SIGN };
	if (instruction->is_branch)
		return decode_branch(bytes, &instruction->branch);
	instruction->read_a = get(bytes, QPU_ALU_READ_A);
	instruction->read_b = get(bytes, QPU_ALU_READ_B);
	if (!qpu_decode_signals(get(bytes, QPU_ALU_SIGNALS), &instruction->signals))
		return "a reserved signal";
	has_target = instruction->signals & QPU_SIGNALS_WITH_TARGET;
	instruction->signal_target = has_target ? get(bytes, QPU_ALU_CONDITIONS) : 0;
	if (!qpu_decode_conditions(has_target ? 0 : get(bytes, QPU_ALU_CONDITIONS),
				   instruction->units))
		return "a reserved condition";
	if ((instruction->signals & QPU_SIGNAL_IMMEDIATE) && instruction->read_b >= QPU_IMMEDIATES)
		return "a reserved small immediate";
	if (!qpu_decode_operation(bytes, QPU_MUL, &instruction->units[QPU_MUL]))
		return "an unknown operation of the mul unit";
	if (!qpu_decode_operation(bytes, QPU_ADD, &instruction->units[QPU_ADD]))
		return "an unknown operation of the add unit";
	return NULL;
}
