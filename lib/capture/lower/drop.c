#include "capture/lower/drop.h"

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "recording/edit.h"
#include "recording/operands.h"
#include "recording/sequence.h"

static bool advances_state(const struct runs *runs, struct lowered *lowered, size_t job)
{
	struct ranges *writes = touched_at_most(&lowered->footprints.items[job].writes);
	bool writes_state = ranges_meet(writes, &lowered->state);

	for (size_t like = lowered->first_job; writes_state && like < lowered->end_job; like++)
		if (runs_shader(runs, like) == runs_shader(runs, job))
			return true;
	return false;
}

static void find_unused_jobs(const struct lowered *lowered, const struct ranges *inherited,
			     bool *dropped)
{
	const struct entry *init = lowered->recording.entries.items;
	struct byteset live = { 0 };

	byteset_add_all(&live, inherited);
	for (size_t i = init->actions.count; i--;) {
		const struct action *action = &init->actions.items[i];
		bool is_job = action_is_job(action);
		struct footprint *job = is_job ? &lowered->footprints.items[action->origin] : NULL;
		struct effects effects = effects_of(&lowered->recording, action, job);

		if (job && !byteset_first_among(&live, touched_at_most(&job->writes)).end)
			dropped[action->origin] = true;
		if (!is_job || !dropped[action->origin]) {
			byteset_remove_all(&live, &effects.replaces);
			byteset_add_all(&live, &effects.reads);
		}
		effects_free(&effects);
	}
	byteset_free(&live);
}

static void drop_jobs(struct lowered *lowered, const bool *dropped)
{
	footprint_array *footprints = &lowered->footprints, gone = { 0 };
	struct rewrite rewrite = rewrite_start(lowered->recording.entries.items);
	bool dropping = false;
	size_t kept = 0;

	ARRAY_FOR_EACH(action, rewrite.old) {
		bool is_last = action->opcode == GR_OP_END_JOB || action->opcode == GR_OP_RUN_JOB;

		dropping = dropping || (action_is_job(action) && dropped[action->origin]);
		if (dropping)
			action_free(action);
		else
			rewrite_keep(&rewrite, *action);
		dropping = dropping && !is_last;
	}
	rewrite_finish(&rewrite);
	for (size_t job = 0; job < footprints->count; job++) {
		if (job < lowered->first_job && dropped[job])
			ARRAY_PUSH(gone, footprints->items[job]);
		else
			footprints->items[kept++] = footprints->items[job];
	}
	footprints->count = kept;
	footprints_free(&gone);
}

void drop_init_jobs(const struct runs *runs, const bool *tainted, const struct ranges *inherited,
		    struct lowered *lowered)
{
	bool *dropped = xcalloc(lowered->first_job, sizeof(bool));

	for (size_t job = 0; job < lowered->first_job; job++)
		lowered->dropped_warm_up |= tainted[job];
	/* All state must start from the same inference, so a job that only counts them goes too. */
	for (size_t job = 0; lowered->dropped_warm_up && job < lowered->first_job; job++)
		dropped[job] = tainted[job] || advances_state(runs, lowered, job);
	if (lowered->first_job) {
		find_unused_jobs(lowered, inherited, dropped);
		drop_jobs(lowered, dropped);
	}
	free(dropped);
}
