/* Compiles a block's clauses, and resolves what their tuples pass to each other. */
#include "model/shader/bifrost/bifrost.h"
#include "model/shader/bifrost/compile.h"
#include "model/shader/bifrost/message.h"

/* The values of a tuple's two instructions. */
struct results {
	struct operation_rows fma, add;
};

static value_id operand_value(struct draft *draft, const struct mali_operand *operand,
			      unsigned word, const struct results *last)
{
	switch (operand->kind) {
	case MALI_OPERAND_REGISTER:
		return draft->rows[operand->value + word];
	case MALI_OPERAND_UNIFORM:
		return draft_uniform(draft, (uint32_t)operand->value + word);
	case MALI_OPERAND_CONSTANT:
	case MALI_OPERAND_ADDRESS:
		return draft_constant(draft, (uint32_t)(operand->value >> 32 * word));
	case MALI_OPERAND_SPECIAL:
		return operation_special_row(operand);
	case MALI_OPERAND_LAST_FMA:
		return last->fma.out[word];
	case MALI_OPERAND_LAST_ADD:
		return last->add.out[word];
	default:
		return ROW_ZERO;
	}
}

static struct operation_rows source_values(struct draft *draft, const struct mali_clause *clause,
					   const struct mali_operation *operation,
					   const struct results *last)
{
	struct operation_rows values = draft_blank_step().rows;

	for (unsigned i = 0; i < operation->instruction.source_count; i++) {
		values.in[i] = operand_value(draft, &operation->sources[i], 0, last);
		if (mali_clause_is_wide(clause))
			values.in[WIDE_SOURCES + i] =
				operand_value(draft, &operation->sources[i], 1, last);
	}
	return values;
}

static void write_result(struct draft *draft, const struct mali_clause *clause,
			 const struct mali_operation *operation, const value_id *result)
{
	value_id *destination = &draft->rows[operation->destination];
	uint32_t half = operation->part == MALI_PART_H0 ? 0xffff : 0xffff0000;

	if (!operation->writes)
		return;
	destination[0] = operation->part
				 ? draft_compute(draft, KERNEL_SELECT, draft_constant(draft, half),
						 result[0], destination[0], 0)
				 : result[0];
	if (mali_clause_is_wide(clause))
		destination[1] = result[1];
}

static void write_results(struct draft *draft, const struct mali_clause *clause,
			  const struct mali_tuple *tuple, const struct results *results)
{
	write_result(draft, clause, &tuple->fma, results->fma.out);
	write_result(draft, clause, &tuple->add, results->add.out);
}

/* Gives the ADD unit what it takes from the FMA unit and from the staging registers. */
static void attach_inputs(const struct draft *draft, const struct site *site, struct results *now)
{
	const struct mali_operation *add = site->operation;
	enum mali_op op = add->instruction.op;

	for (unsigned i = 0; i < add->instruction.source_count; i++)
		if (add->sources[i].kind == MALI_OPERAND_FMA)
			now->add.in[i] = now->fma.out[OUTPUT_RESULT];
	if (add->instruction.with.staging || op == MALI_OP_SHADDXH || op == MALI_OP_SHIFT_DOUBLE ||
	    op == MALI_OP_SEG_ADD || op == MALI_OP_SEG_SUB) {
		now->add.in[INPUT_FMA] = now->fma.out[OUTPUT_RESULT];
		now->add.in[INPUT_CARRY] = now->fma.out[OUTPUT_CARRY];
	}
	for (unsigned i = 0; i < operation_staging(site).reads; i++)
		now->add.in[INPUT_STAGING + i] = draft->rows[mali_clause_staging(site->clause) + i];
}

static void add_branch(struct draft *draft, const struct block *block,
		       const struct mali_instruction *branch, const struct operation_rows *values)
{
	struct step step = draft_blank_step();

	step.rows.in[0] = values->out[OUTPUT_RESULT];
	if (branch->op != MALI_OP_JUMP)
		draft_add(draft, KERNEL_BRANCH, &step, 0);
	if (block->target == BLOCK_COMPUTED)
		draft->rows[ROW_TARGET] = values->in[branch->source_count - 1];
}

static void compile_clause(struct draft *draft, const struct block *block,
			   const struct mali_clause *clause)
{
	const struct mali_tuple *end = clause->tuples + clause->tuple_count;
	struct operation_rows answer = { 0 };
	struct results last = { 0 };
	unsigned answers = 0;

	for (const struct mali_tuple *tuple = clause->tuples; tuple < end; tuple++) {
		struct site fma = { clause, tuple, &tuple->fma },
			    add = { clause, tuple, &tuple->add };
		struct results now;

		now.fma = source_values(draft, clause, &tuple->fma, &last);
		now.add = source_values(draft, clause, &tuple->add, &last);
		if (tuple != clause->tuples)
			write_results(draft, clause, tuple - 1, &last);
		compile_operation(draft, &fma, &now.fma);
		attach_inputs(draft, &add, &now);
		compile_operation(draft, &add, &now.add);
		if (mali_op_is_branch(tuple->add.instruction.op))
			add_branch(draft, block, &tuple->add.instruction, &now.add);
		if (tuple->add.instruction.with.staging) {
			answer = now.add;
			answers = operation_staging(&add).writes;
			now.add.out[OUTPUT_RESULT] = ROW_ZERO;
		}
		last = now;
	}
	write_results(draft, clause, end - 1, &last);
	for (unsigned i = 0; i < answers; i++)
		draft->rows[mali_clause_staging(clause) + i] = answer.out[i];
}

void bifrost_compile_block(struct draft *draft, const struct block *block)
{
	const struct mali_clause *clauses = block->code;

	for (unsigned i = 0; i < block->length; i++)
		compile_clause(draft, block, &clauses[i]);
}
