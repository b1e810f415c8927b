#include "gpu/interface/mali-csf/stream.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"

/* One instruction under way. */
struct step {
	struct csf_queue *queue;
	struct csf_effect *effect;
	uint64_t word;
	bool has_bad_register;
};

void csf_begin(struct csf_queue *queue, uint64_t address, uint64_t size)
{
	queue->calls[0] = (struct csf_call){ address, address, address + size };
	queue->depth = 1;
	/* The kernel waits for every slot after each submission. */
	memset(queue->holds, CSF_NOT_HELD, sizeof(queue->holds));
}

bool csf_has_next(struct csf_queue *queue)
{
	while (queue->depth &&
	       queue->calls[queue->depth - 1].next == queue->calls[queue->depth - 1].end)
		queue->depth--;
	return queue->depth;
}

uint64_t csf_advance(struct csf_queue *queue)
{
	struct csf_call *call = &queue->calls[queue->depth - 1];

	call->next += CSF_INSTRUCTION_SIZE;
	return call->next - CSF_INSTRUCTION_SIZE;
}

/* Lists one register, or a pair, which must start at an even one. */
static bool list(struct step *step, struct csf_operands *operands, uint64_t first, unsigned count)
{
	bool exists = first + count <= CSF_REGISTERS && first % count == 0;

	step->has_bad_register |= !exists;
	for (unsigned i = 0; exists && i < count; i++)
		operands->items[operands->count++] = (uint8_t)(first + i);
	return exists;
}

static uint64_t use(struct step *step, uint64_t first, unsigned count)
{
	if (!list(step, &step->effect->used, first, count))
		return 0;
	return count == 1 ? step->queue->registers[first] : csf_pair(step->queue, first);
}

static uint64_t use_source(struct step *step, unsigned count)
{
	return use(step, CSF_GET(step->word, SOURCE), count);
}

static uint64_t use_data(struct step *step, unsigned count)
{
	return use(step, CSF_GET(step->word, DATA), count);
}

static void set_target(struct step *step, unsigned count, uint64_t value)
{
	uint64_t first = CSF_GET(step->word, TARGET);

	if (list(step, &step->effect->set, first, count))
		for (unsigned i = 0; i < count; i++)
			step->queue->registers[first + i] = (uint32_t)(value >> 32 * i);
}

static void add_immediate(struct step *step, unsigned count)
{
	set_target(step, count,
		   use_source(step, count) + (uint64_t)(int32_t)CSF_GET(step->word, IMMEDIATE32));
}

static void take_minimum(struct step *step)
{
	uint64_t first = use_data(step, 1), second = use_source(step, 1);

	set_target(step, 1, MIN(first, second));
}

static uint64_t offset_of(const struct step *step)
{
	return (uint64_t)(int16_t)CSF_GET(step->word, OFFSET);
}

static void access_registers(struct step *step, enum csf_effect_kind kind,
			     struct csf_operands *operands)
{
	step->effect->kind = kind;
	step->effect->address = use_source(step, 2) + offset_of(step);
	step->effect->size = CSF_REGISTER_SIZE;
	for (unsigned i = 0; i < CSF_MOST_OPERANDS; i++)
		if (CSF_GET(step->word, MASK) >> i & 1)
			list(step, operands, CSF_GET(step->word, TARGET) + i, 1);
}

static void store_state(struct step *step)
{
	step->effect->kind = CSF_EFFECT_STORE_STATE;
	step->effect->address = use_source(step, 2) + offset_of(step);
	step->effect->size = sizeof(uint64_t);
	step->effect->value = CSF_GET(step->word, STATE);
}

static void access_sync(struct step *step, enum csf_effect_kind kind, unsigned count)
{
	step->effect->kind = kind;
	step->effect->address = use_source(step, 2);
	step->effect->size = (uint64_t)count * CSF_REGISTER_SIZE;
	step->effect->value = use_data(step, count);
}

static bool wait_for_sync(struct step *step, unsigned count, struct diag *diag)
{
	access_sync(step, CSF_EFFECT_SYNC_WAIT, count);
	return CSF_GET(step->word, WAIT_CONDITION) <= CSF_CONDITION_GT ||
	       diag_fail(diag, "a wait has only the conditions LE and GT");
}

static void dispatch(struct step *step)
{
	struct csf_operands *passed = &step->effect->passed;

	step->effect->kind = CSF_EFFECT_DISPATCH;
	list(step, passed, CSF_DISPATCH_RESOURCES + 2 * CSF_GET(step->word, RESOURCES_SELECT), 2);
	list(step, passed, CSF_DISPATCH_UNIFORMS + 2 * CSF_GET(step->word, UNIFORMS_SELECT), 2);
	list(step, passed, CSF_DISPATCH_PROGRAM + 2 * CSF_GET(step->word, PROGRAM_SELECT), 2);
	list(step, passed, CSF_DISPATCH_STORAGE + 2 * CSF_GET(step->word, STORAGE_SELECT), 2);
	for (unsigned number = CSF_DISPATCH_ATTRIBUTE_OFFSET; number < CSF_DISPATCH_GROUPS + 3;)
		list(step, passed, number++, 1);
}

static bool branch(struct step *step, struct diag *diag)
{
	uint64_t condition = CSF_GET(step->word, CONDITION);
	int32_t value = condition == CSF_CONDITION_ALWAYS ? 0 : (int32_t)use_source(step, 1);
	const bool holds[] = { [CSF_CONDITION_LE] = value <= 0, [CSF_CONDITION_GT] = value > 0,
			       [CSF_CONDITION_EQ] = value == 0, [CSF_CONDITION_NE] = value != 0,
			       [CSF_CONDITION_LT] = value < 0,  [CSF_CONDITION_GE] = value >= 0,
			       [CSF_CONDITION_ALWAYS] = true };

	if (condition >= COUNT_OF(holds))
		return diag_fail(diag, "it has no known condition");
	if (!step->queue->depth)
		return diag_fail(diag, "the software GPU has no branches in a ring");
	struct csf_call *call = &step->queue->calls[step->queue->depth - 1];
	uint64_t target = call->next + offset_of(step) * CSF_INSTRUCTION_SIZE;

	if (!holds[condition])
		return true;
	if (target - call->start > call->end - call->start)
		return diag_fail(diag, "it branches out of its stream, to 0x%" PRIx64, target);
	call->next = target;
	return true;
}

static bool call(struct step *step, bool returns, struct diag *diag)
{
	struct csf_queue *queue = step->queue;
	uint64_t address = use_source(step, 2), size = use_data(step, 1);

	if ((address | size) % CSF_INSTRUCTION_SIZE)
		return diag_fail(diag, "its stream at 0x%" PRIx64 " is not whole instructions",
				 address);
	if (!returns && !queue->depth)
		return diag_fail(diag, "the software GPU has no jumps in a ring");
	if (returns && queue->depth == CSF_CALL_DEPTH) {
		step->effect->exception = CSF_EXCEPTION_CS_CALL_STACK_OVERFLOW;
		return diag_fail(diag, "calls are nested more than %u deep", CSF_CALL_DEPTH);
	}
	queue->depth += returns;
	queue->calls[queue->depth - 1] = (struct csf_call){ address, address, address + size };
	step->effect->kind = CSF_EFFECT_CALL;
	step->effect->address = address;
	step->effect->size = size;
	return true;
}

static bool refuse(uint64_t opcode, struct diag *diag)
{
	if (!csf_opcode_name(opcode))
		return diag_fail(diag, "0x%02" PRIx64 " is not an opcode", opcode);
	if ((opcode >= CSF_OPCODE_RUN_TILING && opcode <= CSF_OPCODE_FINISH_FRAGMENT) ||
	    opcode == CSF_OPCODE_HEAP_OPERATION)
		return diag_fail(diag, "it is part of a graphics job, not a compute job");
	return diag_fail(diag, "no source says what it does, and Mesa 25.0 does not use it");
}

static bool execute(struct step *step, struct diag *diag)
{
	uint64_t opcode = CSF_GET(step->word, OPCODE);

	switch (opcode) {
	case CSF_OPCODE_NOP:
	case CSF_OPCODE_REQ_RESOURCE:
	case CSF_OPCODE_ERROR_BARRIER:
		break;
	case CSF_OPCODE_WAIT:
		if (CSF_GET(step->word, MASK) >> step->queue->access_slot & 1)
			memset(step->queue->holds, CSF_NOT_HELD, sizeof(step->queue->holds));
		break;
	case CSF_OPCODE_SET_SB_ENTRY:
		step->queue->access_slot = (uint32_t)CSF_GET(step->word, OTHER_SLOT);
		break;
	case CSF_OPCODE_HEAP_SET:
	case CSF_OPCODE_SET_EXCEPTION_HANDLER:
		step->effect->kind = CSF_EFFECT_TILER_SETUP;
		break;
	case CSF_OPCODE_MOVE:
		set_target(step, 2, CSF_GET(step->word, IMMEDIATE48));
		break;
	case CSF_OPCODE_MOVE32:
		set_target(step, 1, CSF_GET(step->word, IMMEDIATE32));
		break;
	case CSF_OPCODE_ADD_IMMEDIATE32:
	case CSF_OPCODE_ADD_IMMEDIATE64:
		add_immediate(step, opcode == CSF_OPCODE_ADD_IMMEDIATE64 ? 2 : 1);
		break;
	case CSF_OPCODE_UMIN32:
		take_minimum(step);
		break;
	case CSF_OPCODE_LOAD_MULTIPLE:
		access_registers(step, CSF_EFFECT_LOAD, &step->effect->set);
		break;
	case CSF_OPCODE_STORE_MULTIPLE:
		access_registers(step, CSF_EFFECT_STORE, &step->effect->passed);
		break;
	case CSF_OPCODE_STORE_STATE:
		store_state(step);
		break;
	case CSF_OPCODE_SYNC_ADD32:
	case CSF_OPCODE_SYNC_ADD64:
		access_sync(step, CSF_EFFECT_SYNC_ADD, opcode == CSF_OPCODE_SYNC_ADD64 ? 2 : 1);
		break;
	case CSF_OPCODE_SYNC_SET32:
	case CSF_OPCODE_SYNC_SET64:
		access_sync(step, CSF_EFFECT_SYNC_SET, opcode == CSF_OPCODE_SYNC_SET64 ? 2 : 1);
		break;
	case CSF_OPCODE_SYNC_WAIT32:
	case CSF_OPCODE_SYNC_WAIT64:
		return wait_for_sync(step, opcode == CSF_OPCODE_SYNC_WAIT64 ? 2 : 1, diag);
	case CSF_OPCODE_FLUSH_CACHE2:
		step->effect->kind = CSF_EFFECT_FLUSH;
		step->effect->value = use_source(step, 1);
		break;
	case CSF_OPCODE_RUN_COMPUTE:
		dispatch(step);
		break;
	case CSF_OPCODE_BRANCH:
		return branch(step, diag);
	case CSF_OPCODE_CALL:
	case CSF_OPCODE_JUMP:
		return call(step, opcode == CSF_OPCODE_CALL, diag);
	default:
		return refuse(opcode, diag);
	}
	return true;
}

static bool check_operands(const struct step *step, struct diag *diag)
{
	const struct csf_effect *effect = step->effect;

	if (step->has_bad_register)
		return diag_fail(diag, "it names a register that is not there, or an odd pair");
	if (effect->kind != CSF_EFFECT_CALL && effect->size && effect->address % effect->size)
		return diag_fail(diag, "0x%" PRIx64 " is not aligned to %" PRIu64 " bytes",
				 effect->address, effect->size);
	return true;
}

static bool are_free(const struct csf_queue *queue, const struct csf_operands *operands,
		     enum csf_hold hold, struct diag *diag)
{
	ARRAY_FOR_EACH(number, *operands)
		if (queue->holds[*number] == hold)
			return diag_fail(
				diag,
				"it %s r%u before a wait for slot %" PRIu32 ", which a %s signals",
				hold == CSF_HELD_BY_LOAD ? "reads" : "writes", *number,
				queue->access_slot,
				hold == CSF_HELD_BY_LOAD ? "load into it" : "store from it");
	return true;
}

/*
 * Here each instruction ends before the next begins, which on a chip a load or a store does not.
 * These are the rules that Mesa's cs_builder.h checks its own streams by.
 */
static bool check_holds(const struct step *step, struct diag *diag)
{
	const struct csf_effect *effect = step->effect;
	struct csf_queue *queue = step->queue;

	if (!are_free(queue, &effect->used, CSF_HELD_BY_LOAD, diag) ||
	    !are_free(queue, &effect->passed, CSF_HELD_BY_LOAD, diag) ||
	    !are_free(queue, &effect->set, CSF_HELD_BY_STORE, diag))
		return false;
	if (effect->kind == CSF_EFFECT_LOAD)
		ARRAY_FOR_EACH(number, effect->set)
			queue->holds[*number] = CSF_HELD_BY_LOAD;
	if (effect->kind == CSF_EFFECT_STORE)
		ARRAY_FOR_EACH(number, effect->passed)
			queue->holds[*number] = CSF_HELD_BY_STORE;
	return true;
}

bool csf_execute(struct csf_queue *queue, uint64_t instruction, struct csf_effect *effect,
		 struct diag *diag)
{
	struct step step = { queue, effect, instruction, false };
	const char *name;

	*effect = (struct csf_effect){ .instruction = instruction };
	if (execute(&step, diag) && check_operands(&step, diag) && check_holds(&step, diag))
		return true;
	if (!effect->exception)
		effect->exception = CSF_EXCEPTION_CS_INSTR_INVALID;
	name = csf_opcode_name(CSF_GET(instruction, OPCODE));
	return name && diag_wrap(diag, "%s: ", name);
}

bool csf_wait_is_over(const struct csf_effect *wait, uint64_t count)
{
	return (count > wait->value) == (CSF_GET(wait->instruction, CONDITION) == CSF_CONDITION_GT);
}

uint64_t csf_new_count(const struct csf_effect *sync, uint64_t count)
{
	return sync->value + (sync->kind == CSF_EFFECT_SYNC_ADD ? count : 0);
}
