#include "gpu/shader/bifrost/retarget/steps.h"

#include <string.h>

uint64_t steps_temporary(struct steps *steps)
{
	return MALI_REGISTERS + steps->temporaries++;
}

struct mali_operation plain_operation(enum mali_unit unit, enum mali_op op)
{
	struct mali_operation operation = { .instruction = { .unit = unit, .op = op } };

	if (op == MALI_OP_MOV) {
		operation.instruction.source_count = 1;
		operation.instruction.with.type = MALI_TYPE_I32;
	}
	return operation;
}

bool instruction_is_message(const struct mali_instruction *instruction)
{
	return instruction->with.staging || instruction->op == MALI_OP_BARRIER;
}

void steps_move(struct steps *steps, uint64_t result, struct mali_operand source)
{
	struct step step = { .operation = plain_operation(MALI_UNIT_FMA, MALI_OP_MOV),
			     .result = result };

	step.operation.sources[0] = source;
	ARRAY_PUSH(steps->list, step);
}

bool instruction_exists_on(const struct mali_instruction *instruction, enum mali_unit unit,
			   unsigned features)
{
	/* Both orders of the first two, and the zero that some opcodes fix. */
	static const uint8_t trials[][MALI_MAX_SOURCES] = {
		{ MALI_SELECTOR_PORT0, MALI_SELECTOR_STAGE },
		{ MALI_SELECTOR_PORT1, MALI_SELECTOR_PORT0 },
	};
	struct mali_instruction trial = *instruction;
	uint32_t bits;

	trial.unit = unit;
	for (size_t i = 0; i < COUNT_OF(trials); i++) {
		memcpy(trial.selectors, trials[i], sizeof(trial.selectors));
		if (mali_instruction_encode(&trial, features, &bits))
			return true;
	}
	return false;
}

bool instruction_exists(const struct mali_instruction *instruction, unsigned features)
{
	return instruction_exists_on(instruction, MALI_UNIT_FMA, features) ||
	       instruction_exists_on(instruction, MALI_UNIT_ADD, features);
}

/* A tuple has one 64-bit uniform, or two words of constants. */
static bool share_a_tuple(const struct mali_operand *a, const struct mali_operand *b)
{
	if (a->kind == MALI_OPERAND_UNIFORM || a->kind == MALI_OPERAND_SPECIAL)
		return a->kind == b->kind && a->value / 2 == b->value / 2;
	return b->kind != MALI_OPERAND_UNIFORM && b->kind != MALI_OPERAND_SPECIAL;
}

void steps_add(struct steps *steps, const struct mali_operation *operation, uint64_t result)
{
	struct step step = { .operation = *operation, .result = result };
	bool zero_is_free =
		mali_takes_fma_zero(&operation->instruction) &&
		instruction_exists_on(&operation->instruction, MALI_UNIT_FMA, steps->features);
	const struct mali_operand *kept = NULL, *second = NULL;

	/* From the last, so that a branch keeps its target. */
	for (unsigned i = operation->instruction.source_count; i--;) {
		struct mali_operand *source = &step.operation.sources[i];

		if (source->kind == MALI_OPERAND_REGISTER ||
		    (source->kind == MALI_OPERAND_ZERO && zero_is_free))
			continue;
		kept = kept ? kept : source;
		if (share_a_tuple(kept, source) &&
		    (!second || source->value == kept->value || source->value == second->value)) {
			second = source->value == kept->value ? second : source;
			continue;
		}
		uint64_t copy = steps_temporary(steps);

		steps_move(steps, copy, *source);
		*source = register_operand(copy);
	}
	ARRAY_PUSH(steps->list, step);
}
