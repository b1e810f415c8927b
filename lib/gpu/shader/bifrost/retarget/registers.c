/* Which registers hold values that are still needed, and which are free for temporaries. */
#include <string.h>

#include "gpu/shader/bifrost/retarget/steps.h"

enum {
	WORD_SIZE = 4,
	ADDRESS_AND_FORMAT_WORDS = 3
};

static uint64_t register_run(unsigned first, unsigned count)
{
	return ((UINT64_C(1) << count) - 1) << first;
}

bool registers_are_known(const struct mali_instruction *instruction)
{
	static const uint8_t messages[] = {
		MALI_OP_LOAD,         MALI_OP_STORE,   MALI_OP_AXCHG,   MALI_OP_ACMPXCHG,
		MALI_OP_ACMPSTORE,    MALI_OP_ATOM_CX, MALI_OP_LD_GCLK, MALI_OP_LD_ATTR_TEX,
		MALI_OP_LEA_ATTR_TEX, MALI_OP_LD_CVT,  MALI_OP_ST_CVT
	};

	return !instruction->with.opaque &&
	       (!instruction->with.staging ||
		memchr(messages, (int)instruction->op, sizeof(messages)));
}

void find_staging(const struct mali_clause *clause, const struct mali_tuple *tuple, uint64_t *reads,
		  uint64_t *lands)
{
	static const uint8_t sizes[MALI_TYPE_COUNT] = {
		[MALI_TYPE_I8] = 1,  [MALI_TYPE_I16] = 2,  [MALI_TYPE_I24] = 3,
		[MALI_TYPE_I32] = 4, [MALI_TYPE_I48] = 6,  [MALI_TYPE_I64] = 8,
		[MALI_TYPE_U64] = 8, [MALI_TYPE_I96] = 12, [MALI_TYPE_I128] = 16,
		[MALI_TYPE_F16] = 2, [MALI_TYPE_S16] = 2,  [MALI_TYPE_U16] = 2,
	};
	const union mali_modifiers *with = &tuple->add.instruction.with;
	enum mali_op op = tuple->add.instruction.op, partner = tuple->fma.instruction.op;
	unsigned size = (sizes[with->type] ? sizes[with->type] : WORD_SIZE) * (with->vector + 1U);
	unsigned words = (size + WORD_SIZE - 1) / WORD_SIZE, in = 0, out = words;
	bool keeps_bytes = op == MALI_OP_LOAD && size % WORD_SIZE && with->part != MALI_PART_W0;

	if (op == MALI_OP_LOAD && with->part == MALI_PART_D0)
		out = 2;
	else if (keeps_bytes || op == MALI_OP_STORE || op == MALI_OP_ST_CVT || op == MALI_OP_AXCHG)
		in = words;
	else if (op == MALI_OP_ACMPXCHG || op == MALI_OP_ACMPSTORE)
		in = 2 * words;
	else if (op == MALI_OP_LEA_ATTR_TEX)
		out = ADDRESS_AND_FORMAT_WORDS;
	else if (op == MALI_OP_ATOM_CX)
		out = partner == MALI_OP_ATOM_C_RETURN || partner == MALI_OP_ATOM_C1_RETURN ? 2 : 0;
	if (op == MALI_OP_STORE || op == MALI_OP_ST_CVT || op == MALI_OP_ACMPSTORE)
		out = 0;
	*reads = with->staging ? register_run(mali_clause_staging(clause), in) : 0;
	*lands = with->staging ? register_run(mali_clause_staging(clause), out) : 0;
}

static uint64_t registers_read(const struct mali_operation *operation, unsigned width)
{
	uint64_t read = 0;

	MALI_FOR_EACH_SOURCE(source, operation)
		if (source->kind == MALI_OPERAND_REGISTER && source->value < MALI_REGISTERS)
			read |= register_run((unsigned)source->value, width);
	return read;
}

static uint64_t live_before(const struct mali_clause *clause, uint64_t live_after)
{
	unsigned width = mali_clause_is_wide(clause) ? 2 : 1;
	uint64_t needed = 0, replaced = 0, landing = 0, answered = 0;

	for (unsigned i = 0; i < clause->tuple_count; i++) {
		struct mali_tuple *tuple = &clause->tuples[i];
		uint64_t reads, lands;

		needed |=
			(registers_read(&tuple->fma, width) | registers_read(&tuple->add, width)) &
			~replaced;
		replaced |= landing;
		find_staging(clause, tuple, &reads, &lands);
		needed |= reads & ~replaced;
		answered |= lands;
		landing = 0;
		for (unsigned unit = 0; unit < 2; unit++) {
			const struct mali_operation *operation = mali_operation_at(tuple, unit);

			if (operation->writes && !operation->part)
				landing |= register_run(operation->destination, width);
		}
	}
	return needed | (live_after & ~(replaced | landing | answered));
}

static size_t index_at(const struct mali_shader *shader, uint64_t address)
{
	const struct mali_clause *clause = mali_shader_find(shader, address);

	return clause ? (size_t)(clause - shader->clauses.items) : SIZE_MAX;
}

void find_successors(const struct mali_shader *shader, const struct mali_clause *clause,
		     size_t successors[2])
{
	const struct mali_operation *branch = mali_clause_branch(clause);
	uint32_t target = branch ? (uint32_t)mali_branch_target(branch)->value : 0;

	successors[0] = successors[1] = SIZE_MAX;
	if (mali_clause_is_last(clause))
		return;
	if (!branch || branch->instruction.op != MALI_OP_JUMP)
		successors[0] = index_at(shader, clause->address + clause->size);
	if (target)
		successors[1] = index_at(shader, mali_branch_address(clause, target));
}

uint64_t *find_live_registers(const struct mali_shader *shader)
{
	uint64_t *before = xcalloc(shader->clauses.count, sizeof(*before));
	uint64_t *after = xcalloc(shader->clauses.count, sizeof(*after));

	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = shader->clauses.count; i--;) {
			size_t next[2];

			find_successors(shader, &shader->clauses.items[i], next);
			for (unsigned j = 0; j < 2; j++)
				after[i] |= next[j] == SIZE_MAX ? 0 : before[next[j]];
			uint64_t live = live_before(&shader->clauses.items[i], after[i]);

			changed |= live != before[i];
			before[i] = live;
		}
	}
	free(before);
	return after;
}

/* After each step: the registers that it writes, or that hold something needed later. */
static uint64_t *find_busy(const struct steps *steps, uint64_t live)
{
	uint64_t *busy = xcalloc(steps->list.count, sizeof(*busy));

	for (size_t i = steps->list.count; i--;) {
		const struct step *step = &steps->list.items[i];
		uint64_t written = register_bit(step->result) | step->lands;

		busy[i] = live | written;
		live = (live & ~written) | registers_read(&step->operation, 1) | step->reads;
	}
	return busy;
}

static bool rename_uses(struct step *step, uint64_t from, uint64_t to)
{
	bool used = false;

	MALI_FOR_EACH_SOURCE(source, &step->operation) {
		if (source->kind == MALI_OPERAND_REGISTER && source->value == from) {
			source->value = to;
			used = true;
		}
	}
	return used;
}

static bool allocate_result(struct steps *steps, size_t index, uint64_t *busy, uint64_t usable)
{
	struct step *list = steps->list.items;
	uint64_t temporary = list[index].result;
	size_t last_use = steps->list.count - 1;

	while (last_use > index && !rename_uses(&list[last_use], temporary, temporary))
		last_use--;
	if (last_use == index) {
		list[index].result = NO_RESULT;
		return true;
	}
	/* Joined steps write together. */
	if (list[index].joined)
		usable &= ~busy[index + 1];
	if (index && list[index - 1].joined)
		usable &= ~busy[index - 1];
	for (size_t i = index; i < last_use; i++)
		usable &= ~busy[i];
	if (!usable)
		return false;
	list[index].result = (uint64_t)__builtin_ctzll(usable);
	for (size_t i = index; i < last_use; i++) {
		busy[i] |= register_bit(list[index].result);
		rename_uses(&list[i + 1], temporary, list[index].result);
	}
	return true;
}

bool steps_allocate(struct steps *steps, uint64_t live_after, uint64_t usable)
{
	uint64_t *busy = find_busy(steps, live_after);
	bool ok = true;

	for (size_t i = 0; ok && i < steps->list.count; i++)
		if (steps->list.items[i].result != NO_RESULT &&
		    steps->list.items[i].result >= MALI_REGISTERS)
			ok = allocate_result(steps, i, busy, usable);
	free(busy);
	return ok;
}
