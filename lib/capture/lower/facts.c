/* Compares the runs, to learn what the CPU did to each byte of a buffer. */
#include <string.h>

#include "capture/lower/visit.h"

static void note_unequal(uint8_t *restrict facts, const uint8_t *one, const uint8_t *other,
			 uint8_t fact)
{
	for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
		facts[i] |= one[i] != other[i] ? fact : 0;
}

static void note_differences(const struct plan *plan, uint8_t *facts, page_id a, page_id b,
			     enum byte_fact fact)
{
	if (a != b)
		note_unequal(facts, pages_get(plan->user->pages, a),
			     pages_get(plan->user->pages, b), (uint8_t)fact);
}

static bool cpu_changed_page(const struct trace *trace, uint32_t buffer, size_t job, size_t page)
{
	return trace_page(trace, buffer, page, BEFORE_JOB(job)) !=
	       trace_page(trace, buffer, page, BEFORE_JOB(job) - 1);
}

static void note_changes(const struct plan *plan, const struct trace *trace, uint32_t buffer,
			 size_t job, size_t page, uint8_t *facts)
{
	note_differences(plan, facts, trace_page(trace, buffer, page, BEFORE_JOB(job)),
			 trace_page(trace, buffer, page, BEFORE_JOB(job) - 1), BYTE_CHANGED);
}

bool find_cpu_changes(const struct plan *plan, const struct update *update, size_t job, size_t page,
		      uint8_t facts[GPU_PAGE_SIZE])
{
	bool any = false;

	for (size_t run = 0; run < update->runs; run++) {
		if (!cpu_changed_page(plan->runs[run], update->buffer, job, page))
			continue;
		if (!any)
			memset(facts, 0, GPU_PAGE_SIZE);
		note_changes(plan, plan->runs[run], update->buffer, job, page, facts);
		any = true;
	}
	return any;
}

/* With one run nothing is seen to vary, so whatever the GPU wrote since the input came may. */
static bool may_vary_unseen(const struct plan *plan, const struct visit *visit)
{
	return plan->run_count == 1 && plan->placements.count && !visit->is_head && !visit->fresh &&
	       trace_gpu_changes(plan->user, visit->update.buffer, plan->first_job,
				 visit->update.job);
}

void gather_facts(const struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	moment now = BEFORE_JOB(update->job);
	bool whole = visit->first_in_entry || (visit->fresh && !visit->is_head);
	bool unseen = may_vary_unseen(plan, visit);

	for (size_t page = 0; page < buffer_pages(visit->buffer); page++) {
		uint8_t *facts = update->facts + page * GPU_PAGE_SIZE;
		page_id ours = trace_page(plan->user, update->buffer, page, now);
		bool counts = whole || (visit->fresh && ours != PAGE_OF_ZEROS);

		for (size_t run = 0; !counts && run < update->runs; run++)
			counts = cpu_changed_page(plan->runs[run], update->buffer, update->job,
						  page);
		if (!counts)
			continue;
		ARRAY_PUSH(update->pages, page);
		for (size_t run = 0; run < update->runs; run++) {
			note_changes(plan, plan->runs[run], update->buffer, update->job, page,
				     facts);
			note_differences(plan, facts, ours,
					 trace_page(plan->runs[run], update->buffer, page, now),
					 BYTE_VARIES);
		}
		if (plan->moved)
			note_changes(plan, plan->moved, update->buffer, update->job, page, facts);
		if (visit->fresh)
			note_differences(plan, facts, ours, PAGE_OF_ZEROS, BYTE_CHANGED);
		if (unseen)
			add_fact(facts, GPU_PAGE_SIZE, BYTE_VARIES);
	}
}
