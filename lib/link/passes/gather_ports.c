/*
 * A port that is copied between two jobs makes libgr wait for the first. So inputs go before the
 * entry's first job, and outputs after its last, where nothing in between minds.
 */
#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "analysis/walk.h"
#include "link/passes/pass.h"
#include "recording/operands.h"

struct sweep {
	const struct recording *recording;
	struct action *actions;
	struct footprint **jobs; /* These two are by the index of the action. */
	bool *moves;
};

/*
 * The caller may have bound one buffer to an output and an input, so they never change places.
 * State is not such an output: it is carried on the GPU.
 */
static bool may_be_crossed(const struct sweep *sweep, size_t index, enum gr_opcode moving)
{
	const struct action *action = &sweep->actions[index];

	if (action_names_port(action))
		return action->opcode == moving || sweep->moves[index] ||
		       (action->opcode == GR_OP_COPY_OUT &&
			sweep->recording->ports.items[action->port].role == GR_ROLE_STATE);
	return action->opcode == GR_OP_RUN_JOB || action->opcode == GR_OP_UPLOAD ||
	       action->opcode == GR_OP_FILL || action->opcode == GR_OP_COPY;
}

/* Goes from the job at one end towards the other, and marks the copies that can come back past all.
 */
static void mark(const struct sweep *sweep, enum gr_opcode moving, size_t from, size_t to)
{
	struct byteset in_the_way = { 0 };

	for (size_t i = from; i != to && may_be_crossed(sweep, i, moving);
	     i = from < to ? i + 1 : i - 1) {
		const struct action *action = &sweep->actions[i];
		struct effects effects = effects_of(sweep->recording, action, sweep->jobs[i]);
		struct range met = byteset_first_among(
			&in_the_way, moving == GR_OP_COPY_IN ? &effects.writes : &effects.reads);

		if (action->opcode == moving && !action->delay_ns && met.start == met.end) {
			sweep->moves[i] = true;
		} else {
			byteset_add_all(&in_the_way, &effects.writes);
			if (moving == GR_OP_COPY_IN)
				byteset_add_all(&in_the_way, &effects.reads);
		}
		effects_free(&effects);
	}
	byteset_free(&in_the_way);
}

/* Inputs come first, then all that stays, then outputs. */
static void reorder(const struct sweep *sweep, size_t first, size_t last)
{
	action_array sorted = { 0 };

	for (int place = -1; place <= 1; place++)
		for (size_t i = first; i <= last; i++)
			if (place == (!sweep->moves[i]                            ? 0
				      : sweep->actions[i].opcode == GR_OP_COPY_IN ? -1
										  : 1))
				ARRAY_PUSH(sorted, sweep->actions[i]);
	ARRAY_FOR_EACH(action, sorted)
		sweep->actions[first++] = *action;
	ARRAY_FREE(sorted);
}

static void gather(const struct recording *recording, struct entry *entry, struct footprint **job)
{
	size_t count = entry->actions.count, first = count, last = 0;
	struct sweep sweep = { recording, entry->actions.items,
			       xcalloc(count, sizeof(struct footprint *)),
			       xcalloc(count, sizeof(bool)) };

	for (size_t i = 0; i < count; i++) {
		if (!action_is_job(&sweep.actions[i]))
			continue;
		sweep.jobs[i] = (*job)++;
		first = MIN(first, i);
		last = i;
	}
	if (first < last) {
		mark(&sweep, GR_OP_COPY_IN, first, last);
		mark(&sweep, GR_OP_COPY_OUT, last, first);
		reorder(&sweep, first, last);
	}
	free(sweep.jobs);
	free(sweep.moves);
}

void pass_gather_ports(const struct pass_context *context)
{
	footprint_array *footprints = footprints_of(context);
	struct footprint *job = footprints ? footprints->items : NULL;

	ARRAY_FOR_EACH(entry, context->recording->entries)
		if (footprints && !entry_is_init(entry))
			gather(context->recording, entry, &job);
		else if (job)
			job += entry_job_count(entry);
}
