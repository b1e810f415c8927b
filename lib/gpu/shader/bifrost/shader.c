#include "gpu/shader/bifrost/shader.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/keymap.h"

typedef ARRAY(uint64_t) address_array;

struct walk {
	struct mali_shader *shader;
	struct keymap seen;
	address_array pending;
	address_array mentioned; /* addresses used as data, where a computed jump may go */
	bool computed_jump;
};

static int compare_clauses(const void *a, const void *b)
{
	return COMPARE(((const struct mali_clause *)a)->address,
		       ((const struct mali_clause *)b)->address);
}

static void visit(struct walk *walk, uint64_t address)
{
	if (keymap_find(&walk->seen, address))
		return;
	keymap_get(&walk->seen, address, 0);
	ARRAY_PUSH(walk->pending, address);
}

static void note_addresses(struct walk *walk, const struct mali_clause *clause,
			   const struct mali_operation *operation)
{
	unsigned data_sources =
		operation->instruction.source_count - mali_op_is_branch(operation->instruction.op);

	if (operation->instruction.op == MALI_OP_JUMP_EX)
		walk->computed_jump = true;
	for (unsigned i = 0; i < data_sources; i++)
		if (operation->sources[i].kind == MALI_OPERAND_ADDRESS)
			ARRAY_PUSH(
				walk->mentioned,
				mali_branch_address(clause, (uint32_t)operation->sources[i].value));
}

static void follow(struct walk *walk, const struct mali_clause *clause)
{
	const struct mali_operation *branch = mali_clause_branch(clause);
	const struct mali_operand *target = branch ? mali_branch_target(branch) : NULL;

	for (unsigned i = 0; i < clause->tuple_count; i++) {
		note_addresses(walk, clause, &clause->tuples[i].fma);
		note_addresses(walk, clause, &clause->tuples[i].add);
	}
	if (!clause->tuple_count || mali_clause_is_last(clause))
		return;
	if (!branch || branch->instruction.op != MALI_OP_JUMP)
		visit(walk, clause->address + clause->size);
	if (!target || target->kind == MALI_OPERAND_ZERO)
		return;
	if (target->kind != MALI_OPERAND_ADDRESS && target->kind != MALI_OPERAND_CONSTANT)
		walk->computed_jump = true;
	else if (target->value)
		visit(walk, mali_branch_address(clause, (uint32_t)target->value));
}

static void decode_reachable(const struct gpu_memory *memory, struct walk *walk)
{
	size_t mentions_followed = 0;

	while (walk->pending.count && walk->shader->clauses.count < MALI_MAX_CLAUSES) {
		struct mali_clause clause;

		mali_clause_decode(memory, walk->pending.items[--walk->pending.count], &clause);
		ARRAY_PUSH(walk->shader->clauses, clause);
		follow(walk, &clause);
		while (walk->computed_jump && mentions_followed < walk->mentioned.count)
			visit(walk, walk->mentioned.items[mentions_followed++]);
	}
}

static bool find_problem(const struct mali_shader *shader, struct diag *diag)
{
	ARRAY_FOR_EACH(clause, shader->clauses) {
		if (clause->problem) {
			diag_set(diag, "clause at 0x%" PRIx64 ": %s", clause->address,
				 clause->problem);
			return true;
		}
	}
	return false;
}

bool mali_shader_decode(const struct gpu_memory *memory, uint64_t entry, struct mali_shader *shader,
			struct diag *diag)
{
	struct walk walk = { .shader = shader };
	bool understood;

	*shader = (struct mali_shader){ .entry = entry, .start = entry, .end = entry };
	visit(&walk, entry);
	decode_reachable(memory, &walk);
	ARRAY_SORT(shader->clauses, compare_clauses);
	ARRAY_FOR_EACH(clause, shader->clauses) {
		shader->start = MIN(shader->start, clause->address);
		shader->end = MAX(shader->end, clause->address + clause->size);
	}
	understood = !find_problem(shader, diag);
	if (understood && walk.pending.count)
		understood = diag_fail(diag, "shader at 0x%" PRIx64 ": more than %d clauses", entry,
				       MALI_MAX_CLAUSES);
	shader->extent_known = understood && !walk.computed_jump && !walk.mentioned.count;
	keymap_free(&walk.seen);
	ARRAY_FREE(walk.pending);
	ARRAY_FREE(walk.mentioned);
	return understood;
}

void mali_shader_free(struct mali_shader *shader)
{
	ARRAY_FOR_EACH(clause, shader->clauses)
		mali_clause_free(clause);
	ARRAY_FREE(shader->clauses);
}

const struct mali_clause *mali_shader_find(const struct mali_shader *shader, uint64_t address)
{
	struct mali_clause key = { .address = address };

	return bsearch(&key, shader->clauses.items, shader->clauses.count, sizeof(key),
		       compare_clauses);
}
