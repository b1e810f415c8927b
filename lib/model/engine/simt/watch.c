#include "model/engine/simt/watch.h"

#include "model/shader/bifrost/bifrost.h"
#include "model/shader/bifrost/message.h"
#include "model/shader/bifrost/texture.h"

enum {
	WORD = sizeof(uint32_t),
	MESSAGE_WORK = 64
};

static lane_mask any_input(const struct watch *watch, const struct step *step, unsigned first,
			   unsigned count)
{
	lane_mask lanes = 0;

	for (unsigned i = first; i < first + count; i++)
		lanes |= watch->dependent[step->rows.in[i]];
	return lanes;
}

static void set_outputs(struct watch *watch, const struct step *step, lane_mask lanes)
{
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		watch->dependent[step->rows.out[i]] = lanes;
}

static bool is_certain(const struct watch *watch, uint64_t lane)
{
	return !(watch->uncertain >> lane & 1);
}

/* The observer has been told of its accesses already. */
static bool run_unseen(struct watch *watch, const struct step *step)
{
	watch->batch->pages.observer = NULL;
	bool ok = step->run(watch->batch, step);

	watch->batch->pages.observer = watch->observer;
	return ok;
}

/* Returns the active lanes, less any whose addresses lead nowhere. */
static lane_mask find_addresses(const struct batch *batch, const struct step *step,
				uint64_t *restrict addresses)
{
	lane_mask lanes = batch->active;
	uint64_t any = 0;

	for (unsigned lane = 0; lane < BATCH_LANES; lane++) {
		addresses[lane] = batch_wide_value(batch, step->rows.in[0], step->rows.in[1], lane);
		any |= addresses[lane];
	}
	FOR_EACH_BIT(lane, any & PAGES_NOWHERE ? lanes : 0)
		lanes &= ~((lane_mask)(addresses[lane] >= PAGES_NOWHERE) << lane);
	return lanes;
}

static bool load_words(struct watch *watch, const struct step *step)
{
	lane_mask active = watch->batch->active, words[MAX_STAGING] = { 0 }, needed = 0;
	uint64_t addresses[BATCH_LANES];

	if (any_input(watch, step, 0, 2) & active) {
		watch->observer->reads_anywhere = true;
		set_outputs(watch, step, UINT64_MAX);
		return true;
	}
	lane_mask lanes = find_addresses(watch->batch, step, addresses);

	observer_read_lanes(watch->observer, addresses, lanes, watch->uncertain,
			    step->immediate * WORD, words);
	for (unsigned word = 0; word < step->immediate; word++) {
		watch->dependent[step->rows.out[word]] = words[word];
		needed |= active & ~words[word];
	}
	return !needed || run_unseen(watch, step);
}

static bool store_words(struct watch *watch, const struct step *step)
{
	lane_mask words[MAX_STAGING];
	uint64_t addresses[BATCH_LANES];

	if (any_input(watch, step, 0, 2) & watch->batch->active) {
		observer_write_anywhere(watch->observer);
		return true;
	}
	lane_mask lanes = find_addresses(watch->batch, step, addresses);

	for (unsigned word = 0; word < step->immediate; word++)
		words[word] = any_input(watch, step, INPUT_STAGING + word, 1);
	observer_write_lanes(watch->observer, addresses, lanes, watch->uncertain,
			     step->immediate * WORD, words);
	return run_unseen(watch, step);
}

static bool is_texture(enum mali_op op)
{
	return op == MALI_OP_TEXC || op == MALI_OP_TEXS_2D;
}

/* The lanes in which the place that a message names is dependent. */
static lane_mask steered_lanes(const struct watch *watch, const struct step *step)
{
	enum mali_op op = step->site.operation->instruction.op;
	enum address_form form = message_address_form(&step->site);
	lane_mask lanes = any_input(watch, step, 0, MALI_MAX_SOURCES);

	if (op == MALI_OP_TEXC)
		FOR_EACH_BIT(lane, watch->batch->active) {
			uint32_t control = watch->batch->rows[step->rows.in[2]].lanes[lane];

			lanes |= any_input(watch, step, INPUT_STAGING,
					   MIN(texture_argument_count(control), MAX_STAGING));
		}
	if (op != MALI_OP_LOAD && op != MALI_OP_STORE && !operation_is_atomic(op))
		return lanes;
	return any_input(watch, step, 0, 2) |
	       any_input(watch, step, INPUT_CARRY, form != ADDRESS_PLAIN) |
	       any_input(watch, step, INPUT_FMA, form == ADDRESS_WIDE_SUM);
}

/* A thread at a time, while pages.c tells the observer of each access. */
static bool send_each(struct watch *watch, const struct step *step)
{
	enum mali_op op = step->site.operation->instruction.op;
	lane_mask staged = is_texture(op) ? 0 : any_input(watch, step, INPUT_STAGING, MAX_STAGING);
	lane_mask active = watch->batch->active, answers = staged;
	struct observed_access *access = &watch->observer->access;
	bool ok = true;

	FOR_EACH_BIT(lane, active) {
		*access = (struct observed_access){ .is_certain = is_certain(watch, lane),
						    .stores_dependent = staged >> lane & 1,
						    .is_atomic = operation_is_atomic(op) };
		watch->batch->active = UINT64_C(1) << lane;
		ok = ok && operation_run(watch->batch, &step->site, &step->rows);
		answers |= (lane_mask)access->loaded_dependent << lane;
		watch->observer->work += MESSAGE_WORK / 8;
	}
	watch->batch->active = active;
	set_outputs(watch, step,
		    op == MALI_OP_LD_GCLK && !watch->observer->is_concrete ? UINT64_MAX : answers);
	return ok;
}

static bool send(struct watch *watch, const struct step *step)
{
	enum mali_op op = step->site.operation->instruction.op;
	bool stores = op == MALI_OP_STORE || op == MALI_OP_ST_CVT;

	if (!(steered_lanes(watch, step) & watch->batch->active))
		return send_each(watch, step);
	if (stores || operation_is_atomic(op))
		observer_write_anywhere(watch->observer);
	watch->observer->reads_anywhere |= !stores && op != MALI_OP_LEA_ATTR_TEX;
	set_outputs(watch, step, UINT64_MAX);
	return true;
}

static bool load_once(struct watch *watch, const struct step *step)
{
	struct observed_access *access = &watch->observer->access;

	*access =
		(struct observed_access){ .is_certain = watch->batch->active & ~watch->uncertain };
	bool ok = step->run(watch->batch, step);

	set_outputs(watch, step, access->loaded_dependent ? UINT64_MAX : 0);
	return ok;
}

static bool run_general(struct watch *watch, const struct step *step)
{
	const struct mali_instruction *instruction = &step->site.operation->instruction;
	lane_mask lanes = any_input(watch, step, 0, INPUT_COUNT), active = watch->batch->active;

	if (instruction->with.staging)
		return send(watch, step);
	if (operation_crosses_lanes(instruction->op) && (lanes & active || watch->has_forked))
		lanes = UINT64_MAX;
	set_outputs(watch, step, lanes);
	watch->observer->work += MESSAGE_WORK;
	return !(active & ~lanes) || step->run(watch->batch, step);
}

static bool run_step(struct watch *watch, const struct step *step)
{
	kernel_function *const *kernels = watch->kernels;

	if (step->site.operation)
		return step->run == kernels[KERNEL_LOAD_ONCE] ? load_once(watch, step)
							      : run_general(watch, step);
	if (step->run == kernels[KERNEL_LOAD] || step->run == kernels[KERNEL_STORE]) {
		watch->observer->work += MESSAGE_WORK;
		return step->run == kernels[KERNEL_LOAD] ? load_words(watch, step)
							 : store_words(watch, step);
	}
	lane_mask lanes = any_input(watch, step, 0, MALI_MAX_SOURCES);

	if (step->run == kernels[KERNEL_BRANCH])
		watch->both_ways = lanes & watch->batch->active;
	watch->dependent[step->rows.out[0]] = lanes;
	return !(watch->batch->active & ~lanes) || step->run(watch->batch, step);
}

bool watch_block(struct watch *watch, const struct block *block)
{
	const struct step *step = block->steps;

	if (watch->batch->active != watch->batch->marked)
		fast_engine_mark_active(watch->batch);
	watch->batch->taken = UINT64_MAX;
	watch->both_ways = 0;
	for (; step->run; step++) {
		watch->observer->instruction =
			(uint64_t)(step - block->steps) << 32 | (uint32_t)block->clauses->address;
		if (!run_step(watch, step))
			return false;
	}
	return observer_add_work(watch->observer, 2 * (uint64_t)(step - block->steps + 1));
}
