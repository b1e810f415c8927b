/*
 * Steps write every lane of a row, running or not. So while some threads wait elsewhere, a register
 * is copied before it is first written, and their lanes are put back when the active ones change.
 */
#include "base/round.h"
#include "model/shader/bifrost/compile.h"
#include "model/shader/bifrost/bifrost.h"
#include "model/shader/bifrost/message.h"

enum {
	LANE_GRANULE = 16
};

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

/* What the ADD unit takes from the FMA unit, and from the staging registers. */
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

static void lower_clause(struct draft *draft, const struct block *block,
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
		lower_operation(draft, &fma, &now.fma);
		attach_inputs(draft, &add, &now);
		lower_operation(draft, &add, &now.add);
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

static void prepare_with(struct program *program, kernel_function *const *kernels)
{
	struct draft draft = { .program = program, .kernels = kernels };

	program->row_count = ROW_FIRST_FREE;
	program_find_live_registers(program);
	ARRAY_FOR_EACH(block, program->blocks) {
		if (block->problem)
			continue;
		draft_begin_block(&draft);
		for (unsigned i = 0; i < block->clause_count; i++)
			lower_clause(&draft, block, &block->clauses[i]);
		draft_end_block(&draft, block);
	}
	draft_free(&draft);
}

static void prepare(struct program *program)
{
	prepare_with(program, kernels_for_host());
}

static void prepare_portable(struct program *program)
{
	prepare_with(program, portable_kernels);
}

static void begin_job(struct batch *batch, const struct program *program)
{
	batch->marked = 0;
	ARRAY_FOR_EACH(fixed, program->fixed_rows)
		row_fill(&batch->rows[fixed->row], fixed->is_uniform
							   ? batch->bindings->uniforms[fixed->value]
							   : fixed->value);
}

static void restore(struct row *restrict row, const struct row *saved, const struct row *active)
{
	for (unsigned lane = 0; lane < BATCH_LANES; lane++)
		row->lanes[lane] = (row->lanes[lane] & active->lanes[lane]) |
				   (saved->lanes[lane] & ~active->lanes[lane]);
}

static void settle(struct batch *batch)
{
	FOR_EACH_BIT(number, batch->saved_registers)
		restore(&batch->rows[number], &batch->saved[number], &batch->rows[ROW_ACTIVE]);
	batch->saved_registers = 0;
}

void fast_engine_mark_active(struct batch *batch)
{
	static const uint32_t bits[] = { 1, 2, 4, 8, 16, 32, 64, 128 };
	unsigned end = BATCH_LANES - (unsigned)__builtin_clzll(batch->active);
	uint32_t *lanes = batch->rows[ROW_ACTIVE].lanes;

	for (unsigned first = 0; first < BATCH_LANES; first += COUNT_OF(bits)) {
		uint32_t byte = (uint32_t)(batch->active >> first);

		for (size_t i = 0; i < COUNT_OF(bits); i++)
			lanes[first + i] = byte & bits[i] ? UINT32_MAX : 0;
	}
	batch->marked = batch->active;
	batch->lanes_in_use = (size_t)round_up(end, LANE_GRANULE);
}

static bool run(struct batch *batch, const struct block *block)
{
	if (batch->active != batch->marked) {
		settle(batch);
		fast_engine_mark_active(batch);
	}
	if (batch->active != batch->live) {
		FOR_EACH_BIT(number, block->writes & block->live_out & ~batch->saved_registers)
			batch->saved[number] = batch->rows[number];
		batch->saved_registers |= block->writes & block->live_out;
	}
	batch->taken = UINT64_MAX;
	for (const struct step *step = block->steps; step->run; step++)
		if (!step->run(batch, step))
			return false;
	return true;
}

const struct engine fast_engine = { prepare, begin_job, run, settle };
const struct engine portable_engine = { prepare_portable, begin_job, run, settle };
