/* Turns a clause's tuples, with their late writes and passed results, into plain steps. */
#include <string.h>

#include "gpu/shader/bifrost/retarget/steps.h"

struct flattening {
	const struct mali_clause *clause;
	struct steps *steps;
	struct diag *diag;
	/* The sources of those still to come are changed to say where their values now are. */
	struct mali_tuple tuples[MALI_MAX_TUPLES];
	struct mali_operation branch; /* it acts last */
};

static bool refuse(struct flattening *work, unsigned index, const char *cause)
{
	return diag_fail(
		work->diag, "tuple %u: %s %s", index / 2,
		mali_instruction_mnemonic(&mali_operation_at(work->tuples, index)->instruction)
			.text,
		cause);
}

static bool replace(struct mali_operation *operation, struct mali_operand old,
		    struct mali_operand new)
{
	bool found = false;

	MALI_FOR_EACH_SOURCE(source, operation) {
		if (source->kind == old.kind && source->value == old.value) {
			*source = new;
			found = true;
		}
	}
	return found;
}

/* Copies a register that is about to change, if instructions up to `end` need what it holds. */
static void protect(struct flattening *work, unsigned index, unsigned end, uint64_t number)
{
	struct mali_operand old = register_operand(number);
	struct mali_operand copy = register_operand(MALI_REGISTERS + work->steps->temporaries);
	bool needed = replace(&work->branch, old, copy);

	while (++index < end && index < 2 * work->clause->tuple_count)
		needed |= replace(mali_operation_at(work->tuples, index), old, copy);
	if (needed)
		steps_move(work->steps, steps_temporary(work->steps), old);
}

static bool pass_on(struct flattening *work, unsigned index, struct mali_operand result)
{
	struct mali_operand last = { index % 2 ? MALI_OPERAND_LAST_ADD : MALI_OPERAND_LAST_FMA, 0 };
	struct mali_tuple *tuple = &work->tuples[index / 2];
	bool used = index % 2 == 0 &&
		    replace(&tuple->add, (struct mali_operand){ MALI_OPERAND_FMA, 0 }, result);

	for (unsigned i = 0; i < 2 && index / 2 + 1 < work->clause->tuple_count; i++)
		used |= replace(mali_operation_at(tuple + 1, i), last, result);
	return used;
}

/* Decides where an instruction's result goes, and tells those that use it. */
static uint64_t prepare(struct flattening *work, unsigned index)
{
	const struct mali_operation *operation = mali_operation_at(work->tuples, index);
	bool whole = operation->writes && !operation->part;

	/* The next tuple reads its registers before this one's writes land. */
	if (operation->writes)
		protect(work, index, index / 2 * 2 + 4, operation->destination);
	if (operation->instruction.op == MALI_OP_NOP && !operation->writes) {
		pass_on(work, index, (struct mali_operand){ MALI_OPERAND_ZERO, 0 });
		return NO_RESULT;
	}
	uint64_t result = whole ? operation->destination : steps_temporary(work->steps);

	return pass_on(work, index, register_operand(result)) || operation->writes ? result
										   : NO_RESULT;
}

static void merge_half(struct flattening *work, const struct mali_operation *operation,
		       uint64_t result)
{
	const struct mali_operand halves[] = { register_operand(result),
					       register_operand(operation->destination) };

	if (operation->writes && operation->part)
		steps_assemble(work->steps,
			       operation->part == MALI_PART_H0 ? "r = MKVEC.v2i16 A, B.h1"
							       : "r = MKVEC.v2i16 B, A.h1",
			       halves, &(union mali_modifiers){ 0 }, operation->destination);
}

static bool is_joined(const struct mali_tuple *tuple)
{
	enum mali_op fma = tuple->fma.instruction.op, add = tuple->add.instruction.op;

	return add == MALI_OP_SHADDXH || add == MALI_OP_SHIFT_DOUBLE || add == MALI_OP_ATOM_CX ||
	       add == MALI_OP_SEG_ADD || add == MALI_OP_SEG_SUB ||
	       (tuple->add.instruction.with.staging &&
		(fma == MALI_OP_SHADDXL || fma == MALI_OP_DTSEL_IMM));
}

static bool add_operation(struct flattening *work, unsigned index, uint64_t result)
{
	struct mali_operation *operation = mali_operation_at(work->tuples, index);
	enum mali_op op = operation->instruction.op;

	if (result != NO_RESULT &&
	    (mali_op_is_branch(op) || instruction_is_message(&operation->instruction)))
		return refuse(work, index, "has its result used, which has no known meaning");
	if (mali_op_is_branch(op))
		work->branch = *operation;
	else if (op == MALI_OP_NOP && result != NO_RESULT)
		steps_move(work->steps, result, (struct mali_operand){ MALI_OPERAND_ZERO, 0 });
	else if (op != MALI_OP_NOP && !steps_expand(work->steps, operation, result))
		return refuse(work, index, "has no equivalent");
	return true;
}

static bool add_joined(struct flattening *work, unsigned index, uint64_t result)
{
	const struct mali_operation *operation = mali_operation_at(work->tuples, index);

	ARRAY_PUSH(work->steps->list, (struct step){ .operation = *operation,
						     .result = result,
						     .joined = index % 2 == 0 });
	return instruction_exists_on(&operation->instruction, operation->instruction.unit,
				     work->steps->features) ||
	       refuse(work, index, "has no equivalent");
}

/* A message reads its staging registers before its own tuple writes, and answers after the last. */
static bool note_staging(struct flattening *work, unsigned number)
{
	struct step *message = &work->steps->list.items[work->steps->list.count - 1];
	unsigned index = 2 * number + 1, end = 2 * work->clause->tuple_count;
	const struct mali_operation *fma = &work->tuples[number].fma;

	find_staging(work->clause, &work->tuples[number], &message->reads, &message->lands);
	bool clash = fma->writes && register_bit(fma->destination) & message->reads;

	while (++index < end) {
		const struct mali_operation *later = mali_operation_at(work->tuples, index);

		clash |= later->writes && register_bit(later->destination) & message->lands;
		MALI_FOR_EACH_SOURCE(source, later)
			clash |= source->kind == MALI_OPERAND_REGISTER &&
				 register_bit(source->value) & message->lands;
	}
	MALI_FOR_EACH_SOURCE(source, &work->branch)
		clash |= source->kind == MALI_OPERAND_REGISTER &&
			 register_bit(source->value) & message->lands;
	return !clash || refuse(work, 2 * number + 1, "races with its clause for a register");
}

static bool flatten_tuple(struct flattening *work, unsigned number)
{
	struct mali_tuple *tuple = &work->tuples[number];
	uint64_t fma = prepare(work, 2 * number), add;

	if (is_joined(tuple)) {
		add = prepare(work, 2 * number + 1);
		if (!add_joined(work, 2 * number, fma) || !add_joined(work, 2 * number + 1, add))
			return false;
	} else {
		if (!add_operation(work, 2 * number, fma))
			return false;
		add = prepare(work, 2 * number + 1);
		if (!add_operation(work, 2 * number + 1, add))
			return false;
	}
	if (tuple->add.instruction.with.staging && !note_staging(work, number))
		return false;
	merge_half(work, &tuple->fma, fma);
	merge_half(work, &tuple->add, add);
	return true;
}

static bool split_wide_source(const struct mali_operand *source, const uint64_t last[2],
			      struct mali_operand words[2])
{
	for (unsigned i = 0; i < 2; i++) {
		words[i] = *source;
		if (source->kind == MALI_OPERAND_REGISTER || source->kind == MALI_OPERAND_UNIFORM)
			words[i].value += i;
		else if (source->kind == MALI_OPERAND_CONSTANT)
			words[i].value = (uint32_t)(source->value >> 32 * i);
		else if (source->kind == MALI_OPERAND_LAST_FMA && last[0] != NO_RESULT)
			words[i] = register_operand(last[i]);
		else if (source->kind != MALI_OPERAND_ZERO)
			return false;
	}
	return true;
}

/* Each result waits in two temporaries until the next tuple has read its sources. */
static bool flatten_wide(struct flattening *work)
{
	uint64_t last[2] = { NO_RESULT, NO_RESULT };

	for (unsigned number = 0; number <= work->clause->tuple_count; number++) {
		const struct mali_operation *fma = &work->tuples[number % MALI_MAX_TUPLES].fma;
		uint64_t result[2] = { NO_RESULT, NO_RESULT };
		struct mali_operand words[6];
		bool ok = true;

		if (number < work->clause->tuple_count &&
		    (fma->instruction.op != MALI_OP_NOP || fma->writes)) {
			for (unsigned i = 0; i < 2; i++)
				result[i] = steps_temporary(work->steps);
			for (unsigned i = 0; i < fma->instruction.source_count; i++)
				ok = ok && split_wide_source(&fma->sources[i], last, &words[2 * i]);
			if (!ok ||
			    !steps_expand_wide(work->steps, fma->instruction.op, words, result))
				return refuse(work, 2 * number, "has no equivalent");
		}
		for (unsigned i = 0; i < 2; i++) {
			if (number && work->tuples[number - 1].fma.writes)
				steps_move(work->steps,
					   work->tuples[number - 1].fma.destination + i,
					   register_operand(last[i]));
			last[i] = result[i];
		}
	}
	return true;
}

bool steps_flatten(const struct mali_clause *clause, struct steps *steps, struct diag *diag)
{
	struct flattening work = { .clause = clause, .steps = steps, .diag = diag };

	memcpy(work.tuples, clause->tuples, clause->tuple_count * sizeof(*clause->tuples));
	if (mali_clause_is_wide(clause))
		return flatten_wide(&work);
	for (unsigned number = 0; number < clause->tuple_count; number++)
		if (!flatten_tuple(&work, number))
			return false;
	if (work.branch.instruction.op)
		steps_add(steps, &work.branch, NO_RESULT);
	return true;
}
