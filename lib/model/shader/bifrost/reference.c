/* Interprets clauses as simply as it can, so that compiled steps can be tested against it. */
#include "model/shader/bifrost/bifrost.h"

static void copy_active(struct batch *batch, uint64_t to, uint64_t from, uint32_t bits)
{
	FOR_EACH_BIT(lane, batch->active) {
		uint32_t *word = &batch->rows[to].lanes[lane];

		*word = (*word & ~bits) | (batch->rows[from].lanes[lane] & bits);
	}
}

/* The row of one word of an operand. What may change before it is used is copied to `spare`. */
static uint16_t fetch(struct batch *batch, const struct mali_operand *operand, unsigned word,
		      unsigned spare)
{
	switch (operand->kind) {
	case MALI_OPERAND_REGISTER:
		batch->rows[spare] = batch->rows[operand->value + word];
		return (uint16_t)spare;
	case MALI_OPERAND_UNIFORM:
		row_fill(&batch->rows[spare], batch->bindings->uniforms[operand->value + word]);
		return (uint16_t)spare;
	case MALI_OPERAND_CONSTANT:
	case MALI_OPERAND_ADDRESS:
		row_fill(&batch->rows[spare], (uint32_t)(operand->value >> 32 * word));
		return (uint16_t)spare;
	case MALI_OPERAND_SPECIAL:
		return operation_special_row(operand);
	case MALI_OPERAND_FMA:
		return ROW_FMA;
	case MALI_OPERAND_LAST_FMA:
		return (uint16_t)(ROW_LAST_FMA + word);
	case MALI_OPERAND_LAST_ADD:
		return (uint16_t)(ROW_LAST_ADD + word);
	default:
		return ROW_ZERO;
	}
}

static struct operation_rows read_sources(struct batch *batch, const struct site *site,
					  unsigned spare, uint16_t result)
{
	const struct mali_operation *operation = site->operation;
	struct operation_rows rows = { .out = { result, (uint16_t)(result + 1) } };

	for (unsigned i = 0; i < INPUT_COUNT; i++)
		rows.in[i] = ROW_ZERO;
	for (unsigned i = 0; i < operation->instruction.source_count; i++) {
		rows.in[i] = fetch(batch, &operation->sources[i], 0, spare + i);
		if (mali_clause_is_wide(site->clause))
			rows.in[WIDE_SOURCES + i] =
				fetch(batch, &operation->sources[i], 1, spare + WIDE_SOURCES + i);
	}
	if (operation->instruction.unit == MALI_UNIT_ADD) {
		rows.in[INPUT_FMA] = ROW_FMA;
		rows.in[INPUT_CARRY] = ROW_FMA + 1;
	}
	return rows;
}

static void write_result(struct batch *batch, const struct mali_clause *clause,
			 const struct mali_operation *operation, unsigned result)
{
	uint32_t half = operation->part == MALI_PART_H0 ? 0xffff : 0xffff0000;

	if (!operation->writes)
		return;
	copy_active(batch, operation->destination, result, operation->part ? half : UINT32_MAX);
	if (mali_clause_is_wide(clause))
		copy_active(batch, operation->destination + 1U, result + 1, UINT32_MAX);
}

static void write_results(struct batch *batch, const struct mali_clause *clause,
			  const struct mali_tuple *tuple)
{
	write_result(batch, clause, &tuple->fma, ROW_LAST_FMA);
	write_result(batch, clause, &tuple->add, ROW_LAST_ADD);
}

static void attach_staging(struct batch *batch, const struct site *site,
			   struct operation_rows *rows)
{
	for (unsigned i = 0; i < operation_staging(site).reads; i++)
		rows->in[INPUT_STAGING + i] = (uint16_t)(mali_clause_staging(site->clause) + i);
	for (unsigned i = 0; i < MAX_STAGING; i++)
		rows->out[i] = (uint16_t)(ROW_ANSWER + i);
	row_fill(&batch->rows[ROW_ADD], 0);
}

static void note_branch(struct batch *batch, const struct mali_instruction *branch,
			const struct operation_rows *rows)
{
	batch->taken = 0;
	FOR_EACH_BIT(lane, batch->active)
		batch->taken |= (lane_mask)(batch->rows[ROW_ADD].lanes[lane] & 1) << lane;
	batch->rows[ROW_TARGET] = batch->rows[rows->in[branch->source_count - 1]];
}

/* A tuple reads its registers before the previous one's writes land; a message, after. */
static bool run_tuple(struct batch *batch, const struct mali_clause *clause,
		      const struct mali_tuple *tuple)
{
	struct site fma = { clause, tuple, &tuple->fma }, add = { clause, tuple, &tuple->add };
	struct operation_rows fma_rows = read_sources(batch, &fma, ROW_SOURCES, ROW_FMA);
	struct operation_rows add_rows = read_sources(batch, &add, ROW_ADD_SOURCES, ROW_ADD);

	if (tuple != clause->tuples)
		write_results(batch, clause, tuple - 1);
	if (tuple->add.instruction.with.staging)
		attach_staging(batch, &add, &add_rows);
	if (!operation_run(batch, &fma, &fma_rows) || !operation_run(batch, &add, &add_rows))
		return false;
	if (mali_op_is_branch(tuple->add.instruction.op))
		note_branch(batch, &tuple->add.instruction, &add_rows);
	for (unsigned i = 0; i < ROW_LAST_FMA - ROW_FMA; i++)
		batch->rows[ROW_LAST_FMA + i] = batch->rows[ROW_FMA + i];
	return true;
}

static bool run_clause(struct batch *batch, const struct mali_clause *clause)
{
	const struct mali_tuple *end = clause->tuples + clause->tuple_count;
	unsigned answers = 0;

	for (const struct mali_tuple *tuple = clause->tuples; tuple < end; tuple++) {
		if (!run_tuple(batch, clause, tuple))
			return false;
		answers += operation_staging(&(struct site){ clause, tuple, &tuple->add }).writes;
	}
	write_results(batch, clause, end - 1);
	for (unsigned i = 0; i < answers; i++)
		copy_active(batch, mali_clause_staging(clause) + i, ROW_ANSWER + i, UINT32_MAX);
	return true;
}

bool bifrost_interpret(struct batch *batch, const struct block *block)
{
	const struct mali_clause *clauses = block->code;

	for (unsigned i = 0; i < block->length; i++)
		if (!run_clause(batch, &clauses[i]))
			return false;
	return true;
}
