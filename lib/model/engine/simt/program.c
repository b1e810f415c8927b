#include "model/engine/simt/program.h"

#include "model/engine/simt/instruction_set.h"

void program_free(struct program *program)
{
	ARRAY_FOR_EACH(block, program->blocks) {
		free(block->problem);
		free(block->steps);
	}
	ARRAY_FREE(program->blocks);
	ARRAY_FREE(program->fixed_rows);
	ARRAY_FOR_EACH(operation, program->general_operations)
		free(*operation);
	ARRAY_FREE(program->general_operations);
	program->isa->release(program);
	free(program);
}

static int compare_to_block(const void *address, const void *block)
{
	return COMPARE(*(const uint64_t *)address, ((const struct block *)block)->address);
}

bool program_find_block(const struct program *program, uint64_t address, uint32_t *index)
{
	const struct block *block = bsearch(&address, program->blocks.items, program->blocks.count,
					    sizeof(*block), compare_to_block);

	if (block)
		*index = (uint32_t)(block - program->blocks.items);
	return block;
}

bool program_find_target(const struct program *program, const struct block *from, uint32_t target,
			 uint32_t *index)
{
	*index = BLOCK_END;
	return !target ||
	       program_find_block(program, program->isa->jump_address(from, target), index);
}

static uint64_t live_at(const struct program *program, uint32_t index)
{
	if (index == BLOCK_COMPUTED)
		return program->registers;
	return index == BLOCK_END ? 0 : program->blocks.items[index].live_in;
}

void program_find_live_registers(struct program *program)
{
	enum {
		MAX_PASSES = 32
	};
	bool changed = true;

	ARRAY_FOR_EACH(block, program->blocks)
		block->live_in = 0;
	for (unsigned pass = 0; changed && pass < MAX_PASSES; pass++) {
		changed = false;
		for (size_t i = program->blocks.count; i--;) {
			struct block *block = &program->blocks.items[i];
			uint64_t before = block->live_in;

			block->live_out =
				live_at(program, block->next) | live_at(program, block->target);
			block->live_in = block->reads | (block->live_out & ~block->replaces);
			changed |= block->live_in != before;
		}
	}
	/* Only a contrived shader takes so many passes. */
	if (changed)
		ARRAY_FOR_EACH(block, program->blocks)
			block->live_in = block->live_out = program->registers;
}
