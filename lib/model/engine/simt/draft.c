#include "model/engine/simt/draft.h"

#include "base/bytes.h"

enum {
	/* Further constants are filled in where they are used. */
	MAX_FIXED_ROWS = 512,
	/* The search for an equal computation goes back this many steps. */
	REUSE_WINDOW = 64
};

static value_id add_value(struct draft *draft, struct value value)
{
	ARRAY_PUSH(draft->values, value);
	return (value_id)(draft->values.count - 1);
}

void draft_begin_block(struct draft *draft)
{
	draft->values.count = draft->steps.count = 0;
	for (uint16_t row = 0; row != ROW_PRIVATE; row++)
		draft->rows[row] = add_value(draft, (struct value){ .is_constant = row == ROW_ZERO,
								    .has_row = true,
								    .row = row });
}

void draft_free(struct draft *draft)
{
	ARRAY_FREE(draft->free_rows);
	ARRAY_FREE(draft->values);
	ARRAY_FREE(draft->steps);
}

static uint16_t new_row(struct draft *draft)
{
	return (uint16_t)draft->program->row_count++;
}

static const struct fixed_row *find_fixed(const struct program *program, bool is_uniform,
					  uint32_t value)
{
	ARRAY_FOR_EACH(fixed, program->fixed_rows)
		if (fixed->is_uniform == is_uniform && fixed->value == value)
			return fixed;
	return NULL;
}

static value_id fixed_value(struct draft *draft, bool is_uniform, uint32_t number)
{
	struct program *program = draft->program;
	const struct fixed_row *fixed = find_fixed(program, is_uniform, number);
	uint16_t row;

	if (!fixed && !is_uniform && program->fixed_rows.count >= MAX_FIXED_ROWS)
		return draft_compute(draft, KERNEL_FILL, ROW_ZERO, ROW_ZERO, ROW_ZERO, number);
	row = fixed ? fixed->row : new_row(draft);
	if (!fixed)
		ARRAY_PUSH(program->fixed_rows, (struct fixed_row){ row, is_uniform, number });
	ARRAY_FOR_EACH(value, draft->values)
		if (value->has_row && value->row == row)
			return (value_id)(value - draft->values.items);
	return add_value(draft, (struct value){ .is_constant = !is_uniform,
						.has_row = true,
						.row = row,
						.constant = number });
}

value_id draft_constant(struct draft *draft, uint32_t constant)
{
	return constant ? fixed_value(draft, false, constant) : ROW_ZERO;
}

value_id draft_uniform(struct draft *draft, uint32_t index)
{
	return fixed_value(draft, true, index);
}

struct step draft_blank_step(void)
{
	struct step step = { 0 };

	for (unsigned i = 0; i < INPUT_COUNT; i++)
		step.rows.in[i] = ROW_ZERO;
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		step.rows.out[i] = ROW_DISCARD;
	return step;
}

void draft_add(struct draft *draft, enum kernel kernel, struct step *step, unsigned outputs)
{
	for (unsigned i = 0; i < outputs; i++)
		step->rows.out[i] =
			add_value(draft, (struct value){ .made_at = draft->steps.count + 1 });
	ARRAY_PUSH(draft->steps, (struct draft_step){ kernel, *step });
}

static bool fold(enum kernel kernel, uint32_t a, uint32_t b, uint32_t *result)
{
	if (kernel == KERNEL_AND)
		*result = a & b;
	else if (kernel == KERNEL_XOR)
		*result = a ^ b;
	else if (kernel == KERNEL_SHIFT_RIGHT)
		*result = a >> (b & 31);
	else if (kernel == KERNEL_SHIFT_LEFT)
		*result = a << (b & 31);
	else
		return false;
	return true;
}

static bool simplify(struct draft *draft, enum kernel kernel, value_id a, value_id b,
		     value_id *result)
{
	const struct value *left = &draft->values.items[a], *right = &draft->values.items[b];
	bool commutes = kernel == KERNEL_OR || kernel == KERNEL_XOR || kernel == KERNEL_ADD;
	bool keeps = commutes || kernel == KERNEL_SUBTRACT || kernel == KERNEL_SHIFT_LEFT ||
		     kernel == KERNEL_SHIFT_RIGHT || kernel == KERNEL_SHIFT_SIGNED;
	bool vanishes = kernel == KERNEL_MULTIPLY || kernel == KERNEL_AND;
	uint32_t constant;

	if (b == ROW_ZERO && keeps)
		*result = a;
	else if (a == ROW_ZERO && commutes)
		*result = b;
	else if (((a == ROW_ZERO || b == ROW_ZERO) && vanishes) ||
		 (a == b && kernel == KERNEL_ABOVE))
		*result = ROW_ZERO;
	else if (left->is_constant && right->is_constant &&
		 fold(kernel, left->constant, right->constant, &constant))
		*result = draft_constant(draft, constant);
	else
		return false;
	return true;
}

value_id draft_compute(struct draft *draft, enum kernel kernel, value_id a, value_id b, value_id c,
		       uint32_t immediate)
{
	struct step step = draft_blank_step();
	value_id result;

	if (simplify(draft, kernel, a, b, &result))
		return result;
	for (size_t back = 1; back <= MIN(draft->steps.count, REUSE_WINDOW); back++) {
		const struct draft_step *old = &draft->steps.items[draft->steps.count - back];
		const uint16_t *in = old->step.rows.in;

		if (old->kernel == kernel && in[0] == a && in[1] == b && in[2] == c &&
		    old->step.immediate == immediate)
			return old->step.rows.out[0];
	}
	step.rows.in[0] = a;
	step.rows.in[1] = b;
	step.rows.in[2] = c;
	step.immediate = immediate;
	draft_add(draft, kernel, &step, 1);
	return step.rows.out[0];
}

static value_id add_copy(struct draft *draft, value_id from)
{
	struct step step = draft_blank_step();

	step.rows.in[0] = from;
	draft_add(draft, KERNEL_COPY, &step, 1);
	return step.rows.out[0];
}

/* Returns whether a row must hold something new when the block ends. */
static bool is_result(const struct draft *draft, const struct block *block, uint16_t row)
{
	return draft->rows[row] != row && (row >= BATCH_REGISTERS || (block->live_out >> row & 1));
}

/* Gives each result a computed value of its own, which is in use to the end. */
static void separate_results(struct draft *draft, const struct block *block)
{
	for (uint16_t row = 0; row != ROW_PRIVATE; row++) {
		const struct value *value = &draft->values.items[draft->rows[row]];

		if (!is_result(draft, block, row))
			continue;
		if (value->has_row || value->last_used_at)
			draft->rows[row] = add_copy(draft, draft->rows[row]);
		draft->values.items[draft->rows[row]].last_used_at = SIZE_MAX;
	}
}

static bool is_needed(const struct draft *draft, const struct draft_step *step)
{
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		if (draft->values.items[step->step.rows.out[i]].last_used_at)
			return true;
	if (step->kernel == KERNEL_GENERAL)
		return step->step.general->has_effects;
	return step->kernel >= KERNEL_BRANCH;
}

/* Gives each needed step its function. The others keep NULL, and are dropped. */
static void find_uses(struct draft *draft)
{
	for (size_t number = draft->steps.count; number; number--) {
		struct draft_step *step = &draft->steps.items[number - 1];

		if (!is_needed(draft, step))
			continue;
		step->step.run = draft->kernels[step->kernel];
		for (unsigned i = 0; i < INPUT_COUNT; i++) {
			struct value *value = &draft->values.items[step->step.rows.in[i]];

			value->last_used_at = MAX(value->last_used_at, number);
		}
	}
}

/* A result goes straight to its row, or is copied there last if the old value is still wanted. */
static void place_results(struct draft *draft, const struct block *block)
{
	for (uint16_t row = 0; row != ROW_PRIVATE; row++) {
		value_id result = draft->rows[row];

		if (!is_result(draft, block, row))
			continue;
		if (draft->values.items[result].made_at < draft->values.items[row].last_used_at) {
			result = add_copy(draft, result);
			draft->steps.items[draft->steps.count - 1].step.run =
				draft->kernels[KERNEL_COPY];
		}
		draft->values.items[result].has_row = true;
		draft->values.items[result].row = row;
	}
}

static void release(struct draft *draft, struct value *value)
{
	if (value->is_temporary)
		ARRAY_PUSH(draft->free_rows, value->row);
	value->is_temporary = false;
}

static uint16_t output_row(struct draft *draft, struct value *value)
{
	if (value->has_row)
		return value->row;
	if (!value->last_used_at)
		return ROW_DISCARD;
	value->is_temporary = true;
	value->row = draft->free_rows.count ? draft->free_rows.items[--draft->free_rows.count]
					    : new_row(draft);
	return value->row;
}

static struct step assign_rows(struct draft *draft, size_t number)
{
	struct step step = draft->steps.items[number - 1].step;

	for (unsigned i = 0; i < INPUT_COUNT; i++) {
		struct value *value = &draft->values.items[step.rows.in[i]];

		step.rows.in[i] = value->row;
		if (value->last_used_at == number)
			release(draft, value);
	}
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		step.rows.out[i] = output_row(draft, &draft->values.items[step.rows.out[i]]);
	return step;
}

void draft_end_block(struct draft *draft, struct block *block)
{
	size_t count = 0;

	separate_results(draft, block);
	find_uses(draft);
	place_results(draft, block);
	block->steps = xcalloc(draft->steps.count + 1, sizeof(*block->steps));
	for (size_t number = 1; number <= draft->steps.count; number++)
		if (draft->steps.items[number - 1].step.run)
			block->steps[count++] = assign_rows(draft, number);
	ARRAY_FOR_EACH(value, draft->values)
		release(draft, value);
}
