/*
 * State is known only once every entry has been seen. So a pass that finds new state, which it took
 * for constant, is made again with that state dependent from the start of each entry.
 */
#include "analysis/footprint.h"
#include "analysis/observed_replay.h"
#include "base/progress.h"
#include "recording/operands.h"

enum {
	MOST_PASSES = 8
};

/* Bytes are inherited if an entry reads them as it found them, and they are not dependent. */
struct pass {
	const struct footprint_options *options;
	struct observed_replay replay;
	footprint_array *bounds, found; /* `found` has no control or status */
	/* These are of the entries other than `init`. */
	struct ranges by_cpu;       /* what they write, so far */
	struct ranges unstable;     /* what jobs may write, or the CPU in more than one entry */
	struct ranges from_outside; /* inherited, and written by no earlier entry's CPU */
	struct ranges inherited;
	bool is_wary; /* A job has updated a large upload, so each is expected to use its bound. */
};

/* `anywhere` is the static bound, if the job may touch any of it; else NULL. */
static void list_touched(struct pass *pass, enum shadow_set sure, enum shadow_set maybe,
			 struct touched *anywhere, struct touched *touched)
{
	bool is_uncertain =
		shadow_unite(&pass->replay.observer.shadow, sure, maybe, SHADOW_NOTHING);
	struct ranges bytes = { 0 };

	if (anywhere)
		ranges_add_all(&bytes, touched_at_most(anywhere));
	observed_list(&pass->replay, sure, sure, &bytes);
	touched->is_exact = !is_uncertain && !anywhere && !pass->replay.observer.is_exhausted;
	*touched_at_most(touched) = bytes;
}

static struct footprint list_footprint(struct pass *pass, struct footprint *bound)
{
	struct observer *observer = &pass->replay.observer;
	struct footprint found = { .is_steered =
					   observer->reads_anywhere || observer->writes_anywhere };
	struct ranges fetched = { 0 };

	/* Another thread's certain store may come before an uncertain one. */
	shadow_unite(&observer->shadow, SHADOW_DEPENDENT, SHADOW_MAYBE_WRITTEN, SHADOW_NOTHING);
	list_touched(pass, SHADOW_WRITTEN, SHADOW_MAYBE_WRITTEN,
		     observer->writes_anywhere ? &bound->writes : NULL, &found.writes);
	if (found.writes.is_exact) {
		observed_list(&pass->replay, SHADOW_WRITTEN, SHADOW_DEPENDENT, &found.dependent);
	} else {
		ranges_add_all(&found.dependent, touched_at_most(&found.writes));
		ranges_merge(&found.dependent);
		observed_mark(&pass->replay, SHADOW_DEPENDENT, &found.dependent);
	}
	observed_list(&pass->replay, SHADOW_FETCHED, SHADOW_FETCHED, &fetched);
	list_touched(pass, SHADOW_READ, SHADOW_MAYBE_READ,
		     observer->reads_anywhere ? &bound->reads : NULL, &found.reads);
	/* The decoders do not find every descriptor that a shader names. */
	ranges_add_difference(touched_at_most(&found.reads), &fetched, &bound->control);
	ranges_merge(touched_at_most(&found.reads));
	ranges_free(&fetched);
	return found;
}

static void run_job(struct pass *pass, const struct entry *entry, const struct action *action,
		    struct footprint *bound, struct ranges *written)
{
	struct touched *writes = &bound->writes;

	pass->replay.expected = pass->is_wary ? bound : NULL;
	observed_run_job(&pass->replay, entry, action, touched_at_most(writes));
	if (!pass->replay.observer.is_exhausted) {
		ARRAY_PUSH(pass->found, list_footprint(pass, bound));
		writes = &pass->found.items[pass->found.count - 1].writes;
	}
	ranges_add_all(written, touched_at_most(writes));
	ranges_add_all(written, &bound->status);
}

/* After a job or a copy. What is accounted for is dependent, or has been written in this entry. */
static void note_inherited(struct pass *pass, const struct ranges *written)
{
	struct shadow *shadow = &pass->replay.observer.shadow;

	shadow_unite(shadow, SHADOW_INHERITED, SHADOW_READ, SHADOW_ACCOUNTED);
	shadow_unite(shadow, SHADOW_INHERITED, SHADOW_FETCHED, SHADOW_ACCOUNTED);
	observed_mark(&pass->replay, SHADOW_ACCOUNTED, written);
}

static void begin_entry(struct pass *pass, const struct ranges *state)
{
	struct shadow *shadow = &pass->replay.observer.shadow;

	observed_mark(&pass->replay, SHADOW_DEPENDENT, state);
	shadow_clear(shadow, SHADOW_INHERITED);
	shadow_clear(shadow, SHADOW_ACCOUNTED);
	shadow_unite(shadow, SHADOW_ACCOUNTED, SHADOW_DEPENDENT, SHADOW_NOTHING);
	pass->replay.observer.work += shadow->holders[SHADOW_DEPENDENT].count * SHADOW_PAGE_WORDS;
}

static void end_entry(struct pass *pass, struct ranges *by_cpu)
{
	struct ranges inherited = { 0 };

	observed_list(&pass->replay, SHADOW_INHERITED, SHADOW_INHERITED, &inherited);
	ranges_add_all(&pass->inherited, &inherited);
	ranges_add_difference(&pass->from_outside, &inherited, &pass->by_cpu);
	ranges_add_common(&pass->unstable, by_cpu, &pass->by_cpu);
	ranges_add_all(&pass->by_cpu, by_cpu);
	ranges_free(&inherited);
}

static void run_entry(struct pass *pass, const struct entry *entry, const struct ranges *state,
		      size_t *job_number)
{
	bool repeats = !entry_is_init(entry);
	struct ranges by_cpu = { 0 };

	if (repeats)
		begin_entry(pass, state);
	ARRAY_FOR_EACH(action, entry->actions) {
		struct ranges written = { 0 };

		if (action_is_job(action)) {
			if (pass->options->progress)
				progress_show(pass->options->progress, *job_number,
					      pass->bounds->count);
			run_job(pass, entry, action, &pass->bounds->items[(*job_number)++],
				&written);
		} else {
			observed_apply(&pass->replay, action, action->opcode == GR_OP_COPY_IN);
			observed_add_written(pass->replay.recording, action, &written);
		}
		if (repeats) {
			note_inherited(pass, &written);
			ranges_add_all(action_is_job(action) ? &pass->unstable : &by_cpu, &written);
		}
		ranges_free(&written);
	}
	if (repeats)
		end_entry(pass, &by_cpu);
	ranges_free(&by_cpu);
}

/* Returns whether its findings stand, as they do if it found no new state. */
static bool run_pass(struct pass *pass, const struct recording *recording, struct ranges *state)
{
	size_t job_number = 0, known;

	observed_start(&pass->replay, recording);
	if (pass->options->most_work)
		pass->replay.observer.most_work = pass->options->most_work;
	ARRAY_FOR_EACH(entry, recording->entries)
		run_entry(pass, entry, state, &job_number);
	observed_free(&pass->replay);
	known = state->list.count;
	ranges_add_common(state, &pass->inherited, &pass->unstable);
	ranges_add_common(state, &pass->from_outside, &pass->by_cpu);
	ranges_free(&pass->by_cpu);
	ranges_free(&pass->unstable);
	ranges_free(&pass->from_outside);
	ranges_free(&pass->inherited);
	if (pass->replay.was_surprised && !pass->is_wary) {
		pass->is_wary = true;
		ranges_free(state);
		return false;
	}
	return state->list.count == known;
}

static void exchange_findings(struct footprint *bound, struct footprint *found)
{
	struct footprint narrowed = *found;

	narrowed.control = bound->control;
	narrowed.status = bound->status;
	*found = (struct footprint){ bound->reads, bound->writes, .dependent = bound->dependent };
	*bound = narrowed;
}

void footprints_observe(const struct recording *recording, const struct footprint_options *options,
			footprint_array *footprints)
{
	static const struct footprint_options defaults;
	struct pass *pass = xcalloc(1, sizeof(*pass));
	struct ranges state = { 0 };
	bool is_settled = !footprints->count;

	pass->options = options ? options : &defaults;
	pass->bounds = footprints;
	for (unsigned i = 0; !is_settled && i < MOST_PASSES + (unsigned)pass->is_wary; i++) {
		is_settled = run_pass(pass, recording, &state);
		for (size_t job = 0; is_settled && job < pass->found.count; job++)
			exchange_findings(&footprints->items[job], &pass->found.items[job]);
		footprints_free(&pass->found);
	}
	if (pass->options->progress)
		progress_clear();
	ranges_free(&state);
	free(pass);
}
