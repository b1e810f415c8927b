/*
 * Packs steps into clauses, in their order. It keeps to what Mesa's scheduler would allow, and asks
 * the encoder whether each attempt fits. A message gets a clause to itself, and is waited for.
 */
#include "gpu/shader/bifrost/retarget/steps.h"

struct draft {
	unsigned count;
	struct mali_tuple tuples[MALI_MAX_TUPLES];
	bool has_message;
};

struct scheduler {
	const struct mali_clause *original;
	unsigned features;
	struct draft draft;
	clause_array *clauses;
};

static struct mali_tuple *add_tuple(struct draft *draft)
{
	draft->tuples[draft->count] =
		(struct mali_tuple){ plain_operation(MALI_UNIT_FMA, MALI_OP_NOP),
				     plain_operation(MALI_UNIT_ADD, MALI_OP_NOP) };
	return &draft->tuples[draft->count++];
}

static bool writes(const struct mali_operation *operation, uint64_t number)
{
	return operation->writes && operation->destination == number;
}

/* Few may read their own tuple's FMA result: no table, branch or lane (Mesa's bi_reads_t). */
static bool can_read_fma(const struct mali_instruction *instruction, ptrdiff_t source)
{
	enum mali_op op = instruction->op;

	return !instruction->with.lane[source] &&
	       (op == MALI_OP_MOV || op == MALI_OP_FADD || op == MALI_OP_FMAX ||
		op == MALI_OP_FMIN || op == MALI_OP_FCMP || op == MALI_OP_IADD ||
		op == MALI_OP_ISUB || op == MALI_OP_ICMP || op == MALI_OP_MUX);
}

/* Puts a step in the last tuple. A result too recent to be in its register is passed directly. */
static bool put(struct draft *draft, const struct step *step, enum mali_unit unit, bool joined)
{
	struct mali_tuple *tuple = &draft->tuples[draft->count - 1];
	struct mali_operation *operation = unit == MALI_UNIT_FMA ? &tuple->fma : &tuple->add;
	enum mali_op op = step->operation.instruction.op;

	if (operation->instruction.op != MALI_OP_NOP || writes(&tuple->fma, step->result))
		return false;
	*operation = step->operation;
	operation->instruction.unit = unit;
	operation->writes = step->result != NO_RESULT;
	operation->destination = (uint8_t)step->result;
	operation->part = MALI_PART_NONE;
	MALI_FOR_EACH_SOURCE(source, operation) {
		enum mali_operand_kind kind = MALI_OPERAND_REGISTER;

		if (source->kind != MALI_OPERAND_REGISTER)
			continue;
		if (unit == MALI_UNIT_ADD && writes(&tuple->fma, source->value))
			kind = MALI_OPERAND_FMA;
		else if (draft->count > 1 && writes(&tuple[-1].fma, source->value))
			kind = MALI_OPERAND_LAST_FMA;
		else if (draft->count > 1 && writes(&tuple[-1].add, source->value))
			kind = MALI_OPERAND_LAST_ADD;
		else
			continue;
		if (op == MALI_OP_CLPER || op == MALI_OP_CLPER_OLD ||
		    (kind == MALI_OPERAND_FMA && !joined &&
		     !can_read_fma(&operation->instruction, source - operation->sources)))
			return false;
		*source = (struct mali_operand){ kind, 0 };
	}
	return true;
}

static bool put_in_new_tuple(struct draft *draft, const struct step *step, enum mali_unit unit)
{
	if (draft->count == MALI_MAX_TUPLES)
		return false;
	add_tuple(draft);
	if (step->joined)
		return put(draft, step, MALI_UNIT_FMA, true) &&
		       put(draft, step + 1, MALI_UNIT_ADD, true);
	return put(draft, step, unit, false);
}

/* A last tuple can write only one register, so one that writes two gets an empty one after it. */
static bool encode(const struct scheduler *scheduler, struct draft *draft,
		   struct mali_clause *clause)
{
	const struct mali_tuple *last = &draft->tuples[draft->count - 1];

	if (last->fma.writes && last->add.writes && draft->count < MALI_MAX_TUPLES)
		add_tuple(draft);
	for (unsigned i = 0; i < draft->count; i++)
		if (!mali_tuple_select(&draft->tuples[i], scheduler->features))
			return false;
	*clause = (struct mali_clause){ .address = scheduler->original->address,
					.tuple_count = draft->count,
					.tuples = draft->tuples };
	return mali_clause_encode(clause);
}

static bool adopt(struct scheduler *scheduler, const struct draft *draft)
{
	struct draft trial = *draft;
	struct mali_clause clause;

	if (!encode(scheduler, &trial, &clause))
		return false;
	scheduler->draft = *draft;
	return true;
}

static bool place(struct scheduler *scheduler, const struct step *step)
{
	struct draft draft = scheduler->draft;

	if (draft.count && !step->joined && put(&draft, step, MALI_UNIT_ADD, false) &&
	    adopt(scheduler, &draft))
		return true;
	for (enum mali_unit unit = MALI_UNIT_FMA; unit <= MALI_UNIT_ADD; unit++) {
		draft = scheduler->draft;
		if (put_in_new_tuple(&draft, step, unit) && adopt(scheduler, &draft))
			return true;
	}
	return false;
}

/* With more registers than ports, a tuple of moves goes first and passes the last two along. */
static bool place_with_moves(struct scheduler *scheduler, const struct step *step)
{
	struct step steps[2] = { step[0], step[step->joined] };
	struct mali_tuple *moves = add_tuple(&scheduler->draft);
	uint64_t passed = 0;
	unsigned count = 0;

	for (unsigned i = (step->joined + 1U) * MALI_MAX_SOURCES; i-- && count < 2;) {
		struct mali_operation *operation = &steps[i / MALI_MAX_SOURCES].operation;
		struct mali_operand *source = &operation->sources[i % MALI_MAX_SOURCES];
		struct mali_operation *move = mali_operation_at(moves, count);

		if (i % MALI_MAX_SOURCES >= operation->instruction.source_count ||
		    source->kind != MALI_OPERAND_REGISTER || passed & register_bit(source->value) ||
		    (i >= MALI_MAX_SOURCES && source->value == step->result))
			continue;
		passed |= register_bit(source->value);
		*move = plain_operation(count++ ? MALI_UNIT_ADD : MALI_UNIT_FMA, MALI_OP_MOV);
		move->sources[0] = *source;
		move->writes = true;
		move->destination = (uint8_t)source->value;
	}
	for (enum mali_unit unit = MALI_UNIT_FMA; unit <= MALI_UNIT_ADD; unit++) {
		struct draft draft = scheduler->draft;
		bool placed = put_in_new_tuple(&draft, steps, unit);

		/* They named their registers only for put() to find. */
		draft.tuples[0].fma.writes = draft.tuples[0].add.writes = false;
		if (placed && adopt(scheduler, &draft))
			return true;
	}
	return false;
}

static uint64_t header_for(const struct scheduler *scheduler, bool last)
{
	uint64_t header = scheduler->original->header;

	if (!scheduler->draft.has_message) {
		header = mali_bits_set(header, MALI_BITS_HEADER_MESSAGE, MALI_MESSAGE_NONE);
		header = mali_bits_set(header, MALI_BITS_HEADER_STAGING, 0);
		header = mali_bits_set(header, MALI_BITS_HEADER_SLOT, 0);
	}
	if (last)
		return header;
	header = mali_bits_set(header, MALI_BITS_HEADER_FLOW, MALI_FLOW_NBB);
	header = mali_bits_set(header, MALI_BITS_HEADER_PREFETCH, 1);
	header = mali_bits_set(header, MALI_BITS_HEADER_NEXT_MESSAGE, MALI_MESSAGE_NONE);
	header = mali_bits_set(header, MALI_BITS_HEADER_STAGING_BARRIER,
			       scheduler->draft.has_message);
	return mali_bits_set(header, MALI_BITS_HEADER_WAIT,
			     (uint64_t)scheduler->draft.has_message
				     << mali_bits_get(header, MALI_BITS_HEADER_SLOT));
}

static void finish_clause(struct scheduler *scheduler, bool last)
{
	struct mali_clause clause;

	if (!scheduler->draft.count && !last)
		return;
	if (!scheduler->draft.count)
		add_tuple(&scheduler->draft);
	if (!encode(scheduler, &scheduler->draft, &clause))
		abort(); /* adopt() has tried it */
	clause.header = header_for(scheduler, last);
	clause.tuples = xmemdup(clause.tuples, clause.tuple_count * sizeof(*clause.tuples));
	ARRAY_PUSH(*scheduler->clauses, clause);
	scheduler->draft = (struct draft){ 0 };
}

bool steps_schedule(const struct steps *steps, const struct mali_clause *original,
		    clause_array *clauses, struct diag *diag)
{
	struct scheduler scheduler = { original, steps->features, { 0 }, clauses };

	for (size_t i = 0; i < steps->list.count; i += 1U + steps->list.items[i].joined) {
		const struct step *step = &steps->list.items[i];
		bool message = instruction_is_message(&step[step->joined].operation.instruction);

		if (message || scheduler.draft.has_message || !place(&scheduler, step)) {
			finish_clause(&scheduler, false);
			if (!place(&scheduler, step) && !place_with_moves(&scheduler, step))
				return diag_fail(
					diag, "%s does not fit in a tuple of its own",
					mali_instruction_mnemonic(&step->operation.instruction)
						.text);
		}
		scheduler.draft.has_message = message;
	}
	finish_clause(&scheduler, true);
	return true;
}
