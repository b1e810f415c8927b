/* Runs an instruction that has no kernel, for an observer. */
#include "model/engine/simt/watch.h"

#include "model/shader/bifrost/message.h"
#include "model/shader/bifrost/texture.h"

static bool is_certain(const struct watch *watch, uint64_t lane)
{
	return !(watch->uncertain >> lane & 1);
}

static bool is_texture(enum mali_op op)
{
	return op == MALI_OP_TEXC || op == MALI_OP_TEXS_2D;
}

/* Returns the lanes in which the place that a message names is dependent. */
static lane_mask steered_lanes(const struct watch *watch, const struct step *step)
{
	enum mali_op op = site_of(step)->operation->instruction.op;
	enum address_form form = message_address_form(site_of(step));
	lane_mask lanes = watch_inputs(watch, step, 0, MALI_MAX_SOURCES);

	if (op == MALI_OP_TEXC)
		FOR_EACH_BIT(lane, watch->batch->active) {
			uint32_t control = watch->batch->rows[step->rows.in[2]].lanes[lane];

			lanes |= watch_inputs(watch, step, INPUT_STAGING,
					      MIN(texture_argument_count(control), MAX_STAGING));
		}
	if (op != MALI_OP_LOAD && op != MALI_OP_STORE && !operation_is_atomic(op))
		return lanes;
	return watch_inputs(watch, step, 0, 2) |
	       watch_inputs(watch, step, INPUT_CARRY, form != ADDRESS_PLAIN) |
	       watch_inputs(watch, step, INPUT_FMA, form == ADDRESS_WIDE_SUM);
}

/* Sends for one thread at a time, while batch_load() and batch_store() tell the observer. */
static bool send_each(struct watch *watch, const struct step *step)
{
	enum mali_op op = site_of(step)->operation->instruction.op;
	lane_mask staged =
		is_texture(op) ? 0 : watch_inputs(watch, step, INPUT_STAGING, MAX_STAGING);
	lane_mask active = watch->batch->active, answers = staged;
	struct observed_access *access = &watch->observer->access;
	bool ok = true;

	FOR_EACH_BIT(lane, active) {
		*access = (struct observed_access){ .is_certain = is_certain(watch, lane),
						    .stores_dependent = staged >> lane & 1,
						    .is_atomic = operation_is_atomic(op) };
		watch->batch->active = UINT64_C(1) << lane;
		ok = ok && operation_run(watch->batch, site_of(step), &step->rows);
		answers |= (lane_mask)access->loaded_dependent << lane;
		watch->observer->work += MESSAGE_WORK / 8;
	}
	watch->batch->active = active;
	watch_set_outputs(watch, step,
			  op == MALI_OP_LD_GCLK && !watch->observer->is_concrete ? UINT64_MAX
										 : answers);
	return ok;
}

static bool send(struct watch *watch, const struct step *step)
{
	enum mali_op op = site_of(step)->operation->instruction.op;
	bool stores = op == MALI_OP_STORE || op == MALI_OP_ST_CVT;

	if (!(steered_lanes(watch, step) & watch->batch->active))
		return send_each(watch, step);
	if (stores || operation_is_atomic(op))
		observer_write_anywhere(watch->observer);
	watch->observer->reads_anywhere |= !stores && op != MALI_OP_LEA_ATTR_TEX;
	watch_set_outputs(watch, step, UINT64_MAX);
	return true;
}

bool operation_watch(struct watch *watch, const struct step *step)
{
	const struct mali_instruction *instruction = &site_of(step)->operation->instruction;
	lane_mask lanes = watch_inputs(watch, step, 0, INPUT_COUNT), active = watch->batch->active;

	if (instruction->with.staging)
		return send(watch, step);
	if (operation_crosses_lanes(instruction->op) && (lanes & active || watch->has_forked))
		lanes = UINT64_MAX;
	watch_set_outputs(watch, step, lanes);
	watch->observer->work += MESSAGE_WORK;
	return !(active & ~lanes) || step->run(watch->batch, step);
}
