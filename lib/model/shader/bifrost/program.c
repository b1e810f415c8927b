/* Checks a shader's clauses against the GPU, and cuts them into blocks. */

#include <inttypes.h>
#include <string.h>

#include "gpu/shader/bifrost/shader.h"
#include "model/shader/bifrost/bifrost.h"

enum {
	MAX_BLOCK_CLAUSES = 32
};

struct bifrost_program {
	struct program program;
	struct mali_shader shader;
};

static const struct mali_shader *shader_of(const struct program *program)
{
	return &((const struct bifrost_program *)program)->shader;
}

static const struct mali_clause *last_clause(const struct block *block)
{
	return (const struct mali_clause *)block->code + block->length - 1;
}

static const char *site_problem(const struct gpu_sku *sku, const struct site *site)
{
	const struct mali_operation *operation = site->operation;
	struct staging staging;

	if (operation->instruction.form->needs & ~sku->shader_features)
		return "is not an instruction of this GPU";
	if (!operation_is_known(site))
		return "has no meaning that the software GPU knows in a compute shader";
	for (unsigned i = 0; i < operation->instruction.source_count; i++)
		if (operation->sources[i].kind == MALI_OPERAND_SPECIAL &&
		    (operation_special_row(&operation->sources[i]) == ROW_DISCARD ||
		     mali_clause_is_wide(site->clause)))
			return "reads a special value that the software GPU lacks";
	staging = operation_staging(site);
	if (mali_clause_staging(site->clause) + staging.reads > MALI_REGISTERS ||
	    mali_clause_staging(site->clause) + staging.writes > MALI_REGISTERS)
		return "has staging registers past the last register";
	return NULL;
}

static struct site site_at(const struct mali_clause *clause, unsigned index)
{
	const struct mali_tuple *tuple = &clause->tuples[index / 2];

	return (struct site){ clause, tuple, index % 2 ? &tuple->add : &tuple->fma };
}

static char *clause_problem(const struct gpu_sku *sku, const struct mali_clause *clause)
{
	if (clause->problem)
		return xstrdup(clause->problem);
	for (unsigned i = 0; i < 2 * clause->tuple_count; i++) {
		struct site site = site_at(clause, i);
		const char *problem = site_problem(sku, &site);

		if (problem)
			return xasprintf(
				"tuple %u: %s (0x%" PRIx32 ") %s", i / 2,
				mali_instruction_mnemonic(&site.operation->instruction).text,
				site.operation->instruction.bits, problem);
	}
	return NULL;
}

static void note_resources(struct program *program, const struct mali_operation *operation)
{
	const struct mali_instruction *instruction = &operation->instruction;
	enum mali_op op = instruction->op;

	program->uses_tls |= instruction->with.segment == MALI_SEGMENT_TL;
	program->uses_wls |= instruction->with.segment == MALI_SEGMENT_WLS;
	program->uses_warps |= lanes_are_crossed(op);
	for (unsigned i = 0; i < instruction->source_count; i++)
		program->uses_warps |= operation->sources[i].kind == MALI_OPERAND_SPECIAL;
	if (operation_is_atomic(op))
		program->has_global_atomics |= instruction->with.segment != MALI_SEGMENT_WLS;
}

/* Returns the registers that it replaces whole. */
static uint64_t note_registers(struct block *block, const struct site *site)
{
	const struct mali_operation *operation = site->operation;
	unsigned width = mali_clause_is_wide(site->clause) ? 2 : 1;
	uint64_t written = operation->writes ? register_run(operation->destination, width) : 0;
	uint64_t read = operation->part ? written : 0;

	for (unsigned i = 0; i < operation->instruction.source_count; i++)
		if (operation->sources[i].kind == MALI_OPERAND_REGISTER)
			read |= register_run(operation->sources[i].value, width);
	block->reads |= read & ~block->replaces;
	block->writes |= written;
	return operation->part ? 0 : written;
}

static void add_clause(struct program *program, struct block *block,
		       const struct mali_clause *clause)
{
	uint64_t landing = 0, answered = 0;

	for (unsigned i = 0; i < clause->tuple_count; i++) {
		struct site fma = site_at(clause, 2 * i), add = site_at(clause, 2 * i + 1);
		struct staging staging = operation_staging(&add);
		uint64_t replaced = note_registers(block, &fma) | note_registers(block, &add);

		block->replaces |= landing;
		landing = replaced;
		block->reads |=
			register_run(mali_clause_staging(clause), staging.reads) & ~block->replaces;
		answered |= register_run(mali_clause_staging(clause), staging.writes);
		block->barrier |= add.operation->instruction.op == MALI_OP_BARRIER;
		note_resources(program, fma.operation);
		note_resources(program, add.operation);
	}
	block->replaces |= landing | answered;
	block->writes |= answered;
	block->branches = mali_clause_branch(clause) && !mali_clause_is_last(clause);
	program->registers |= block->reads | block->writes;
}

static bool has_fixed_target(const struct mali_operand *target)
{
	return target->kind == MALI_OPERAND_ZERO || target->kind == MALI_OPERAND_CONSTANT ||
	       target->kind == MALI_OPERAND_ADDRESS;
}

/* Flags each clause that control may reach other than from the one before it. */
static bool *find_targets(const struct mali_shader *shader)
{
	bool *targets = xcalloc(shader->clauses.count, sizeof(*targets));

	targets[mali_shader_find(shader, shader->entry) - shader->clauses.items] = true;
	ARRAY_FOR_EACH(clause, shader->clauses) {
		const struct mali_operation *branch = mali_clause_branch(clause);
		const struct mali_clause *target = NULL;
		const struct mali_clause *next =
			mali_shader_find(shader, clause->address + clause->size);

		if (branch && !has_fixed_target(mali_branch_target(branch))) {
			memset(targets, true, shader->clauses.count);
			break;
		}
		if (branch)
			target = mali_shader_find(
				shader,
				mali_branch_address(clause,
						    (uint32_t)mali_branch_target(branch)->value));
		if (target)
			targets[target - shader->clauses.items] = true;
		if (next && next != clause + 1)
			targets[next - shader->clauses.items] = true;
	}
	return targets;
}

static bool can_extend(const struct block *block, const struct mali_clause *clause)
{
	const struct mali_clause *last = clause - 1;

	return !block->problem && !block->branches && !block->barrier &&
	       block->length < MAX_BLOCK_CLAUSES && !mali_clause_is_last(last) &&
	       last->address + last->size == clause->address;
}

static void cut_into_blocks(const struct gpu_sku *sku, struct program *program)
{
	bool *targets = find_targets(shader_of(program));
	struct block *block = NULL;

	ARRAY_FOR_EACH(clause, shader_of(program)->clauses) {
		char *problem = clause_problem(sku, clause);

		if (!block || problem || targets[clause - shader_of(program)->clauses.items] ||
		    !can_extend(block, clause)) {
			ARRAY_PUSH(program->blocks, (struct block){ .address = clause->address,
								    .code = clause,
								    .problem = problem,
								    .live_in = UINT64_MAX,
								    .live_out = UINT64_MAX });
			block = &program->blocks.items[program->blocks.count - 1];
		}
		block->length++;
		if (!problem)
			add_clause(program, block, clause);
	}
	free(targets);
}

static void link_block(const struct program *program, struct block *block)
{
	const struct mali_clause *last = last_clause(block);
	const struct mali_operation *branch = mali_clause_branch(last);
	bool complete = true;

	block->next = block->target = BLOCK_END;
	if (block->problem || mali_clause_is_last(last))
		return;
	if (!branch || branch->instruction.op != MALI_OP_JUMP)
		complete = program_find_block(program, last->address + last->size, &block->next);
	if (branch && !has_fixed_target(mali_branch_target(branch)))
		block->target = BLOCK_COMPUTED;
	else if (branch && mali_branch_target(branch)->value)
		complete &= program_find_block(
			program,
			mali_branch_address(last, (uint32_t)mali_branch_target(branch)->value),
			&block->target);
	if (!complete)
		block->problem = xasprintf("the shader has more than %d clauses", MALI_MAX_CLAUSES);
}

struct program *bifrost_decode(const struct gpu_sku *sku, const struct gpu_memory *code,
			       uint64_t entry, uint32_t mode)
{
	(void)mode;
	struct bifrost_program *whole = xcalloc(1, sizeof(*whole));
	struct program *program = &whole->program;
	struct diag unused; /* Each problem waits in its block until a thread gets there. */

	mali_shader_decode(code, entry, &whole->shader, &unused);
	cut_into_blocks(sku, program);
	ARRAY_FOR_EACH(block, program->blocks) {
		link_block(program, block);
		if (!block->problem)
			bifrost_count_work(block);
	}
	return program;
}

void bifrost_release(struct program *program)
{
	mali_shader_free(&((struct bifrost_program *)program)->shader);
}

bool bifrost_is_current(const struct program *program, const struct gpu_memory *code)
{
	uint8_t bytes[MALI_MAX_CLAUSE_SIZE];

	ARRAY_FOR_EACH(clause, shader_of(program)->clauses) {
		if (!code->read(code->context, clause->address, bytes, clause->size) ||
		    memcmp(bytes, clause->bytes, clause->size) != 0)
			return false;
		if (clause->cut_short && code->read(code->context, clause->address + clause->size,
						    bytes, MALI_WORD_SIZE))
			return false;
	}
	return true;
}

uint64_t bifrost_jump_address(const struct block *from, uint32_t target)
{
	return mali_branch_address(last_clause(from), target);
}

bool bifrost_refuse_block(struct guest_memory *memory, const struct block *block)
{
	const struct mali_clause *clause = block->code;

	if (clause->cut_short)
		return guest_refused(memory, clause->address + clause->size, GUEST_EXECUTE);
	(void)guest_fault(memory, clause->size ? FAULT_BAD_INSTRUCTION : FAULT_BAD_JUMP,
			  "clause at 0x%" PRIx64 ": %s", clause->address, block->problem);
	memory->fault.address = clause->address;
	return false;
}
