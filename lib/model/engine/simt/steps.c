/*
 * Steps write every lane of a row, running or not. So while some threads wait elsewhere, a register
 * is copied before it is first written, and their lanes are put back when the active ones change.
 */
#include "model/engine/simt/steps.h"

#include "base/round.h"
#include "model/engine/simt/draft.h"

enum {
	LANE_GRANULE = 16
};

void steps_compile(struct program *program, kernel_function *const *kernels)
{
	struct draft draft = { .program = program, .kernels = kernels };

	program->row_count = ROW_FIRST_FREE;
	program_find_live_registers(program);
	ARRAY_FOR_EACH(block, program->blocks) {
		if (block->problem)
			continue;
		draft_begin_block(&draft);
		program->isa->compile_block(&draft, block);
		draft_end_block(&draft, block);
	}
	draft_free(&draft);
}

void steps_begin_job(struct batch *batch, const struct program *program)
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

void steps_settle(struct batch *batch)
{
	FOR_EACH_BIT(number, batch->saved_registers)
		restore(&batch->rows[number], &batch->saved[number], &batch->rows[ROW_ACTIVE]);
	batch->saved_registers = 0;
}

void steps_mark_active(struct batch *batch)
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

bool steps_run(struct batch *batch, const struct block *block)
{
	if (batch->active != batch->marked) {
		steps_settle(batch);
		steps_mark_active(batch);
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
