#include "gpu/shader/bifrost/system_values.h"

#include "gpu/interface/mali-jm/mali.h"
#include "gpu/shader/bifrost/shader.h"

/*
 * Their index in the table of uniform buffers differs between releases, but they always lie just
 * before that table. At the start of a page, those bytes could be another allocation's.
 */
static bool holds_system_values(const struct gpu_pointer *buffer, const struct gpu_pointer *table)
{
	return buffer->kind == GPU_TARGET_UNIFORMS && buffer->place - table->target < table->size &&
	       buffer->target + buffer->size == table->target && table->target % GPU_PAGE_SIZE;
}

static bool is_immediate(const struct mali_operand *operand)
{
	return operand->kind == MALI_OPERAND_ZERO || operand->kind == MALI_OPERAND_CONSTANT;
}

/* A load of a system value names its buffer by an immediate; any other index is the program's. */
static void mark_load(const struct mali_operation *operation, uint64_t index, bool *loaded,
		      uint64_t size)
{
	const struct mali_instruction *instruction = &operation->instruction;
	const struct mali_operand *offset = &operation->sources[0],
				  *buffer = &operation->sources[1];

	if (instruction->op != MALI_OP_LOAD || instruction->with.segment != MALI_SEGMENT_UBO ||
	    !is_immediate(buffer) || buffer->value != index)
		return;
	uint64_t start = is_immediate(offset) ? offset->value : 0;
	uint64_t end = is_immediate(offset) ? start + mali_message_size(instruction) : size;

	for (uint64_t at = start; at < MIN(end, size); at++)
		loaded[at] = true;
}

static void list_unloaded(const struct mali_shader *shader, const struct gpu_pointer *buffer,
			  uint64_t index, gpu_spans *unread)
{
	bool *loaded = xcalloc(buffer->size, sizeof(*loaded));

	ARRAY_FOR_EACH(clause, shader->clauses)
		for (unsigned i = 0; i < clause->tuple_count; i++)
			mark_load(&clause->tuples[i].add, index, loaded, buffer->size);
	for (uint64_t at = 0; at < buffer->size; at++) {
		if (loaded[at])
			continue;
		if (!at || loaded[at - 1])
			ARRAY_PUSH(*unread, (struct gpu_span){ buffer->target + at, 0 });
		unread->items[unread->count - 1].size++;
	}
	free(loaded);
}

void mali_list_unread_system_values(const struct gpu_memory *memory, const struct gpu_chain *chain,
				    gpu_spans *unread)
{
	const struct gpu_pointer *table = NULL;

	ARRAY_FOR_EACH(pointer, chain->pointers) {
		struct mali_shader shader;
		struct diag unused;

		if (pointer->kind == GPU_TARGET_DESCRIPTOR)
			table = pointer;
		if (!table || !holds_system_values(pointer, table))
			continue;
		if (mali_shader_decode(memory, chain->jobs.items[pointer->job].shader, &shader,
				       &unused))
			list_unloaded(&shader, pointer,
				      (pointer->place - table->target) / MALI_UNIFORM_BUFFER_SIZE,
				      unread);
		mali_shader_free(&shader);
	}
}
