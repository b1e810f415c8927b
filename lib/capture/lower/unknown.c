/*
 * Bytes that differ between runs, and that no port or copy supplies, are never recorded. That is
 * harmless if no job reads them. A job of the warm-up that does is left out with its results.
 */
#include <inttypes.h>

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "base/bytes.h"
#include "capture/lower/visit.h"
#include "recording/edit.h"
#include "recording/operands.h"
#include "recording/sequence.h"

void add_unknown(struct plan *plan, const struct visit *visit, uint64_t offset, uint64_t size,
		 enum unknown_cause cause)
{
	uint64_t start = visit->buffer->address + offset;
	struct unknown *last =
		plan->unknowns.count ? &plan->unknowns.items[plan->unknowns.count - 1] : NULL;

	if (last && last->job == visit->update.job && last->cause == cause &&
	    last->range.end == start)
		last->range.end += size;
	else
		ARRAY_PUSH(plan->unknowns, (struct unknown){ visit->update.job,
							     { start, start + size },
							     cause,
							     visit->is_head });
}

static void describe_cause(struct plan *plan, const struct unknown *unknown)
{
	const char *where = unknown->is_head ? "its uniforms or descriptors" : "one of its buffers";

	switch (unknown->cause) {
	case UNKNOWN_TOO_SCATTERED:
		diag_set(plan->diag,
			 "rearranges data in more than %d pieces; do that on the GPU, or mark the "
			 "result with grrec_input()",
			 MAX_COPIES);
		break;
	case UNKNOWN_UNREPEATABLE:
		plan->failure = LOWER_UNREPEATABLE;
		diag_set(plan->diag,
			 "writes bytes to %s that differ even on the same input; remove what the "
			 "program takes from the clock, random numbers or uninitialised memory, or "
			 "name it as an input",
			 where);
		break;
	case UNKNOWN_SHADER:
		plan->failure = LOWER_BRANCHES;
		diag_set(plan->diag, "writes a shader that differs from run to run, so the "
				     "sequence of jobs depends on the input. Record each branch as "
				     "an entry; see grrec-capture(1)");
		break;
	case UNKNOWN_UNSTEADY:
		note_first_differs(plan, false);
		diag_set(
			plan->diag,
			"resets bytes of %s before some inferences only, so its work changes from "
			"one inference to the next; reset them on the GPU, as an input tells it to",
			where);
		break;
	default:
		diag_set(plan->diag,
			 "computes bytes of %s that differ from run to run, and a replay can't "
			 "redo CPU work. Move it to the GPU, or split the recording there with "
			 "grrec_output(), grrec_entry() and grrec_input(); see grrec-capture(1)%s",
			 where,
			 plan->capture->skip
				 ? ". If a skipped inference left them, leave out --skip"
				 : "");
	}
}

bool refuse_unknown(struct plan *plan, const struct unknown *unknown)
{
	if (unknown->cause == UNKNOWN_COMPUTED && !check_staged_inputs(plan, unknown->job))
		return diag_wrap(plan->diag, "%s: ", plan_job_name(plan, unknown->job).text);
	describe_cause(plan, unknown);
	return diag_wrap(plan->diag, "%s: before this job, at 0x%" PRIx64 ", the CPU ",
			 plan_job_name(plan, unknown->job).text, unknown->range.start);
}

struct judge {
	struct plan *plan;
	struct byteset unknown;
	size_t added;  /* of the plan's unknowns */
	bool *dropped; /* by job of `init` */
};

/* `address` is where it was read, which may be a copy of it. */
static bool refuse_reading(const struct judge *judge, size_t job, uint64_t address)
{
	struct plan *plan = judge->plan;
	const struct unknown *cause = NULL;

	for (size_t i = judge->added; i--;) {
		const struct unknown *unknown = &plan->unknowns.items[i];
		bool is_there = address >= unknown->range.start && address < unknown->range.end;

		if (unknown->cause != UNKNOWN_WARM_UP && (is_there || !cause))
			cause = unknown;
		if (is_there)
			break;
	}
	if (cause)
		return refuse_unknown(plan, cause);
	return diag_fail(plan->diag,
			 "%s: it reads, at 0x%" PRIx64 ", what the warm-up made of its input, and "
			 "a recording holds nothing of that. Leave out --warm-up, or warm up on "
			 "constants that are not marked as an input",
			 plan_job_name(plan, job).text, address);
}

static void add_unknowns(struct judge *judge, size_t entry, size_t actions_before)
{
	struct plan *plan = judge->plan;

	for (; judge->added < plan->unknowns.count; judge->added++) {
		const struct unknown *unknown = &plan->unknowns.items[judge->added];

		if (entries_begun(plan, unknown->job) > entry ||
		    plan->steps[unknown->job].actions_before > actions_before)
			break;
		/* State that skipped inferences left is cleared. */
		if (!plan->capture->skip || unknown->cause != UNKNOWN_COMPUTED ||
		    !ranges_touch(&plan->lowered->state, unknown->range.start,
				  unknown->range.end - unknown->range.start))
			byteset_add(&judge->unknown, unknown->range);
	}
}

static bool follow_action(struct judge *judge, const struct action *action, struct footprint *job)
{
	struct plan *plan = judge->plan;
	struct effects effects = effects_of(plan->recording, action, job);
	struct range read = byteset_first_among(&judge->unknown, &effects.reads);
	bool in_warm_up = plan->capture->warm_up && action->origin < plan->first_job;
	bool ok = true;

	byteset_remove_all(&judge->unknown, &effects.replaces);
	if (read.start < read.end && action->opcode == GR_OP_COPY) {
		byteset_add_all(&judge->unknown, &effects.writes);
	} else if (read.start < read.end && in_warm_up && action_is_job(action)) {
		byteset_add_all(&judge->unknown, touched_at_most(&job->writes));
		judge->dropped[action->origin] = plan->lowered->dropped_warm_up = true;
	} else if (read.start < read.end) {
		ok = refuse_reading(judge, action->origin, read.start);
	}
	effects_free(&effects);
	return ok;
}

static bool follow_unknowns(struct judge *judge, struct ranges *carried)
{
	struct footprint *job = judge->plan->lowered->footprints.items;

	ARRAY_FOR_EACH(entry, judge->plan->recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			add_unknowns(judge, (size_t)(entry - judge->plan->recording->entries.items),
				     (size_t)(action - entry->actions.items));
			if (!follow_action(judge, action, job))
				return false;
			job += action_is_job(action);
		}
		/* With the warm-up left out, these bytes are as they were before it. */
		if (entry_is_init(entry))
			byteset_remove_all(&judge->unknown, carried);
	}
	return true;
}

static bool advances_state(const struct plan *plan, size_t job)
{
	struct ranges *writes = touched_at_most(&plan->lowered->footprints.items[job].writes);
	bool writes_state = ranges_meet(writes, &plan->lowered->state);

	for (size_t like = plan->first_job; writes_state && like < plan->end_job; like++)
		if (shader_of(plan, like) == shader_of(plan, job))
			return true;
	return false;
}

static void drop_jobs(struct plan *plan, const bool *dropped)
{
	footprint_array *footprints = &plan->lowered->footprints, gone = { 0 };
	struct rewrite rewrite = rewrite_start(plan->recording->entries.items);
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
		if (job < plan->first_job && dropped[job])
			ARRAY_PUSH(gone, footprints->items[job]);
		else
			footprints->items[kept++] = footprints->items[job];
	}
	footprints->count = kept;
	footprints_free(&gone);
}

bool judge_unknowns(struct plan *plan, struct ranges *inherited, struct ranges *carried)
{
	struct judge judge = { plan, .dropped = xcalloc(plan->first_job, sizeof(bool)) };
	bool ok = !plan->unknowns.count || follow_unknowns(&judge, carried);

	/* All state must start from the same inference, so a job that only counts them goes too. */
	for (size_t job = 0; ok && plan->lowered->dropped_warm_up && job < plan->first_job; job++)
		judge.dropped[job] = judge.dropped[job] || advances_state(plan, job);
	if (ok && plan->first_job) {
		find_unused_jobs(plan, inherited, judge.dropped);
		drop_jobs(plan, judge.dropped);
	}
	byteset_free(&judge.unknown);
	free(judge.dropped);
	return ok;
}
