#include "gpu/shader/bifrost/retarget/rewrite.h"

#include <inttypes.h>
#include <string.h>

#include "gpu/shader/bifrost/retarget/steps.h"

/* Branches are relative, so any address will do that keeps a target from being 0. */
enum {
	LAYOUT_ADDRESS = GPU_PAGE_SIZE
};

/* What became of one of the shader's clauses. */
struct fate {
	size_t first, end; /* in the new list */
	bool rewritten;
};

struct rewriting {
	const struct mali_shader *shader;
	struct mali_rewrite *result;
	struct fate *fates;
	clause_array clauses;
};

/* The lanes that GPUs after the G71 cannot take from their own tuple (Mesa's bi_reads_t). */
static bool is_late_lane(const struct mali_instruction *instruction, unsigned source)
{
	enum mali_lane lane = instruction->with.lane[source];

	switch (instruction->op) {
	case MALI_OP_F16_TO_F32:
	case MALI_OP_F16_TO_S32:
	case MALI_OP_F16_TO_U32:
	case MALI_OP_MKVEC:
	case MALI_OP_S16_TO_F32:
	case MALI_OP_S16_TO_S32:
	case MALI_OP_U16_TO_F32:
	case MALI_OP_U16_TO_U32:
	case MALI_OP_S8_TO_F32:
	case MALI_OP_S8_TO_S32:
	case MALI_OP_U8_TO_F32:
	case MALI_OP_U8_TO_U32:
		return lane;
	case MALI_OP_BRANCH:
	case MALI_OP_LOGB:
	case MALI_OP_ILOGB:
	case MALI_OP_FADD:
	case MALI_OP_FCMP:
	case MALI_OP_FREXPE:
	case MALI_OP_FREXPM:
	case MALI_OP_FROUND:
		return lane && instruction->with.type == MALI_TYPE_F32;
	case MALI_OP_IADD:
	case MALI_OP_ISUB:
		return source == 1 && lane && lane != MALI_LANE_H00 && lane != MALI_LANE_H10;
	case MALI_OP_V2S8_TO_V2F16:
	case MALI_OP_V2S8_TO_V2S16:
	case MALI_OP_V2U8_TO_V2F16:
	case MALI_OP_V2U8_TO_V2U16:
		return lane != MALI_LANE_B02;
	default:
		return false;
	}
}

static bool has_lane_hazard(const struct mali_operation *operation)
{
	for (unsigned i = 0; i < operation->instruction.source_count; i++)
		if (operation->sources[i].kind == MALI_OPERAND_FMA &&
		    is_late_lane(&operation->instruction, i))
			return true;
	return false;
}

static bool note_foreign(struct mali_rewrite *result, const struct mali_clause *clause)
{
	bool found = result->every_clause;

	for (unsigned i = 0; i < 2 * clause->tuple_count; i++) {
		const struct mali_operation *operation = mali_operation_at(clause->tuples, i);
		bool foreign = operation->instruction.form->needs & ~result->features;

		if (foreign && operation->instruction.op != MALI_OP_NOP)
			text_add_once(
				&result->replaced,
				xstrdup(mali_instruction_mnemonic(&operation->instruction).text));
		found |= foreign || (result->lane_hazards && has_lane_hazard(operation));
	}
	return found;
}

static void refuse(struct rewriting *work, const struct mali_clause *clause, const char *cause)
{
	text_add_once(&work->result->refusals,
		      xasprintf("clause at 0x%" PRIx64 ": %s", clause->address, cause));
}

/* Nothing can be moved around an instruction whose use of registers is not known. */
static void refuse_opaque(struct rewriting *work, const struct mali_clause *clause)
{
	struct diag diag;

	for (unsigned i = 0; i < 2 * clause->tuple_count; i++) {
		const struct mali_instruction *instruction =
			&mali_operation_at(clause->tuples, i)->instruction;

		if (registers_are_known(instruction))
			continue;
		diag_set(&diag, "tuple %u: %s is not understood well enough to rewrite its shader",
			 i / 2, mali_instruction_mnemonic(instruction).text);
		refuse(work, clause, diag.text);
	}
}

static bool name_full_clause(const struct rewriting *work, const struct mali_clause *clause,
			     struct diag *diag)
{
	unsigned i = 0;

	while (i + 1 < 2 * clause->tuple_count &&
	       !(mali_operation_at(clause->tuples, i)->instruction.form->needs &
		 ~work->result->features))
		i++;
	return diag_fail(
		diag, "tuple %u: too few of the thread's %d registers are free to replace %s",
		i / 2, __builtin_popcountll(work->result->usable),
		mali_instruction_mnemonic(&mali_operation_at(clause->tuples, i)->instruction).text);
}

static void rewrite_clause(struct rewriting *work, const struct mali_clause *clause,
			   uint64_t live_after)
{
	/* Of the encodings that only v6 has, none is written: Mesa vouches for none of them. */
	struct steps steps = { .features = work->result->features & ~(1U << MALI_FEATURE_V6) };
	struct diag diag;

	if (!steps_flatten(clause, &steps, &diag) ||
	    !(steps_allocate(&steps, live_after, work->result->usable) ||
	      name_full_clause(work, clause, &diag)) ||
	    !steps_schedule(&steps, clause, &work->clauses, &diag))
		refuse(work, clause, diag.text);
	work->result->approximate |= steps.approximate;
	ARRAY_FREE(steps.list);
}

static struct mali_operand *target_of(struct mali_clause *clause)
{
	struct mali_operand *target = NULL;

	for (unsigned i = 0; i < clause->tuple_count; i++) {
		struct mali_operation *add = &clause->tuples[i].add;

		if (mali_op_is_branch(add->instruction.op))
			target = &add->sources[add->instruction.source_count - 1];
	}
	return target && target->value ? target : NULL;
}

/* A copy whose branch, if it has one, is relative. */
static struct mali_clause movable_copy(const struct mali_clause *clause)
{
	struct mali_clause copy = *clause;
	struct mali_operand *target;

	copy.tuples = xmemdup(clause->tuples, clause->tuple_count * sizeof(*clause->tuples));
	if ((target = target_of(&copy)))
		target->kind = MALI_OPERAND_ADDRESS;
	return copy;
}

static void convert_clauses(struct rewriting *work)
{
	uint64_t *live = find_live_registers(work->shader);

	for (size_t i = 0; i < work->shader->clauses.count; i++) {
		struct mali_clause copy = movable_copy(&work->shader->clauses.items[i]);
		struct fate *fate = &work->fates[i];

		fate->first = work->clauses.count;
		fate->rewritten = fate->rewritten || !mali_clause_encode(&copy);
		if (fate->rewritten) {
			rewrite_clause(work, &copy, live[i]);
			mali_clause_free(&copy);
		} else {
			ARRAY_PUSH(work->clauses, copy);
		}
		fate->end = work->clauses.count;
	}
	free(live);
}

static uint64_t slots_of_messages(const struct mali_shader *shader)
{
	uint64_t slots = 0;

	ARRAY_FOR_EACH(clause, shader->clauses)
		for (unsigned i = 0; i < clause->tuple_count; i++)
			if (clause->tuples[i].add.instruction.with.staging)
				slots |= UINT64_C(1)
					 << mali_bits_get(clause->header, MALI_BITS_HEADER_SLOT);
	return slots;
}

static void announce(struct mali_clause *clause, const struct mali_clause *next)
{
	clause->header = mali_bits_set(clause->header, MALI_BITS_HEADER_NEXT_MESSAGE,
				       mali_bits_get(next->header, MALI_BITS_HEADER_MESSAGE));
}

/*
 * A header speaks for the clause that runs next. Temporaries may take registers that a message
 * still has in use, so every message must be over before new code starts.
 */
static void link_clause(struct rewriting *work, size_t index, uint64_t slots)
{
	struct mali_clause *list = work->clauses.items, *last = &list[work->fates[index].end - 1];
	struct mali_operand *target = target_of(last);
	size_t next[2];

	for (struct mali_clause *piece = &list[work->fates[index].first]; piece < last; piece++)
		announce(piece, piece + 1);
	find_successors(work->shader, &work->shader->clauses.items[index], next);
	if (target && next[1] != SIZE_MAX)
		target->value = (uint32_t)list[work->fates[next[1]].first].address;
	for (unsigned i = 0; i < 2; i++) {
		if (next[i] == SIZE_MAX || !work->fates[next[i]].rewritten)
			continue;
		last->header |= mali_bits_put(slots, MALI_BITS_HEADER_WAIT) |
				mali_bits_put(slots != 0, MALI_BITS_HEADER_STAGING_BARRIER);
		announce(last, &list[work->fates[next[next[0] == SIZE_MAX]].first]);
	}
}

static void lay_out(struct rewriting *work)
{
	uint64_t address = LAYOUT_ADDRESS, slots = slots_of_messages(work->shader);

	ARRAY_FOR_EACH(clause, work->clauses) {
		clause->address = address;
		address += clause->size;
	}
	for (size_t i = 0; i < work->shader->clauses.count; i++)
		link_clause(work, i, slots);
	for (size_t i = 0; i < work->shader->clauses.count; i++) {
		for (size_t j = work->fates[i].first; j < work->fates[i].end; j++) {
			struct mali_clause *clause = &work->clauses.items[j];
			unsigned size = clause->size;

			if (!mali_clause_encode(clause) || clause->size != size)
				refuse(work, &work->shader->clauses.items[i],
				       "its branch cannot be moved");
			bytes_append(&work->result->code, clause->bytes, clause->size);
		}
	}
}

/* Clauses keep their order, so none may lie before the entry, or inside another. */
static void refuse_odd_layout(struct rewriting *work)
{
	uint64_t end = work->shader->entry;

	ARRAY_FOR_EACH(clause, work->shader->clauses) {
		if (clause->address < end)
			refuse(work, clause, "it lies before the entry, or inside another clause");
		end = clause->address + clause->size;
		refuse_opaque(work, clause);
	}
}

bool mali_shader_rewrite(const struct mali_shader *shader, struct mali_rewrite *rewrite)
{
	struct rewriting work = { .shader = shader, .result = rewrite };
	bool needed = false;

	work.fates = xcalloc(shader->clauses.count, sizeof(*work.fates));
	for (size_t i = 0; i < shader->clauses.count; i++) {
		work.fates[i].rewritten = note_foreign(rewrite, &shader->clauses.items[i]);
		needed |= work.fates[i].rewritten;
	}
	if (needed)
		refuse_odd_layout(&work);
	if (needed && !rewrite->refusals.count)
		convert_clauses(&work);
	if (work.clauses.items && !rewrite->refusals.count)
		lay_out(&work);
	ARRAY_FOR_EACH(clause, work.clauses)
		mali_clause_free(clause);
	ARRAY_FREE(work.clauses);
	free(work.fates);
	return !rewrite->refusals.count;
}

void mali_rewrite_free(struct mali_rewrite *rewrite)
{
	ARRAY_FREE(rewrite->code);
	texts_free(&rewrite->replaced);
	texts_free(&rewrite->refusals);
}
