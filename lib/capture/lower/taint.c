#include "capture/lower/taint.h"

#include <inttypes.h>

#include "analysis/byteset.h"

struct follower {
	const struct taint_inputs *inputs;
	bool *tainted;
	struct refusal *refusal;
	struct byteset unknown;
	size_t added; /* This many of the unknowns have been written so far. */
};

/* The job may read a copy of the unknown bytes, so no unknown need be at `address`. */
static bool refuse_reading(const struct follower *follower, size_t job, uint64_t address)
{
	const struct taint_inputs *inputs = follower->inputs;
	const struct unknown *cause = NULL;

	for (size_t i = follower->added; i--;) {
		const struct unknown *unknown = &inputs->unknowns->items[i];
		bool is_there = address >= unknown->range.start && address < unknown->range.end;

		if (unknown->cause != UNKNOWN_WARM_UP && (is_there || !cause))
			cause = unknown;
		if (is_there)
			break;
	}
	if (cause)
		return refuse_unknown(inputs->runs, inputs->partition, cause, follower->refusal);
	return diag_fail(follower->refusal->diag,
			 "%s: it reads, at 0x%" PRIx64 ", what the warm-up made of its input, and "
			 "a recording holds nothing of that. Leave out --warm-up, or warm up on "
			 "constants that are not marked as an input",
			 runs_job_name(inputs->runs, job).text, address);
}

static void add_unknowns(struct follower *follower, size_t entry, size_t actions_before)
{
	const struct taint_inputs *inputs = follower->inputs;

	for (; follower->added < inputs->unknowns->count; follower->added++) {
		const struct unknown *unknown = &inputs->unknowns->items[follower->added];

		if (entries_begun(inputs->partition, unknown->job) > entry ||
		    inputs->actions_before[unknown->job] > actions_before)
			break;
		/* State that skipped inferences left is cleared. */
		if (!inputs->runs->capture->skip || unknown->cause != UNKNOWN_COMPUTED ||
		    !ranges_touch(inputs->state, unknown->range.start,
				  unknown->range.end - unknown->range.start))
			byteset_add(&follower->unknown, unknown->range);
	}
}

static bool follow_action(struct follower *follower, const struct action *action,
			  struct footprint *job)
{
	const struct taint_inputs *inputs = follower->inputs;
	struct effects effects = effects_of(inputs->recording, action, job);
	struct range read = byteset_first_among(&follower->unknown, &effects.reads);
	bool in_warm_up =
		inputs->runs->capture->warm_up && action->origin < inputs->partition->first_job;
	bool ok = true;

	byteset_remove_all(&follower->unknown, &effects.replaces);
	if (read.start < read.end && action->opcode == GR_OP_COPY) {
		byteset_add_all(&follower->unknown, &effects.writes);
	} else if (read.start < read.end && in_warm_up && action_is_job(action)) {
		byteset_add_all(&follower->unknown, touched_at_most(&job->writes));
		follower->tainted[action->origin] = true;
	} else if (read.start < read.end) {
		ok = refuse_reading(follower, action->origin, read.start);
	}
	effects_free(&effects);
	return ok;
}

static bool follow_entries(struct follower *follower)
{
	const struct taint_inputs *inputs = follower->inputs;
	struct footprint *job = inputs->footprints->items;

	ARRAY_FOR_EACH(entry, inputs->recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			add_unknowns(follower, (size_t)(entry - inputs->recording->entries.items),
				     (size_t)(action - entry->actions.items));
			if (!follow_action(follower, action, job))
				return false;
			job += action_is_job(action);
		}
		/* With the warm-up left out, these bytes are as they were before it. */
		if (entry_is_init(entry))
			byteset_remove_all(&follower->unknown, inputs->carried);
	}
	return true;
}

bool taint_follow(const struct taint_inputs *inputs, bool *tainted, struct refusal *refusal)
{
	struct follower follower = { inputs, tainted, .refusal = refusal };
	bool ok = !inputs->unknowns->count || follow_entries(&follower);

	byteset_free(&follower.unknown);
	return ok;
}
