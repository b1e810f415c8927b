#include "capture/lower/facts.h"

#include <string.h>

static void note_unequal(uint8_t *restrict facts, const uint8_t *one, const uint8_t *other,
			 uint8_t fact)
{
	for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
		facts[i] |= one[i] != other[i] ? fact : 0;
}

static void note_differences(const struct runs *runs, uint8_t *facts, page_id a, page_id b,
			     enum byte_fact fact)
{
	if (a != b)
		note_unequal(facts, pages_get(runs->user->pages, a),
			     pages_get(runs->user->pages, b), (uint8_t)fact);
}

static bool cpu_changed_page(const struct trace *trace, uint32_t buffer, size_t job, size_t page)
{
	return trace_page(trace, buffer, page, BEFORE_JOB(job)) !=
	       trace_page(trace, buffer, page, BEFORE_JOB(job) - 1);
}

static void note_changes(const struct runs *runs, const struct trace *trace, uint32_t buffer,
			 size_t job, size_t page, uint8_t *facts)
{
	note_differences(runs, facts, trace_page(trace, buffer, page, BEFORE_JOB(job)),
			 trace_page(trace, buffer, page, BEFORE_JOB(job) - 1), BYTE_CHANGED);
}

bool find_cpu_changes(const struct visit *visit, size_t job, size_t page,
		      uint8_t facts[GPU_PAGE_SIZE])
{
	bool any = false;

	for (size_t run = 0; run < visit->run_count; run++) {
		if (!cpu_changed_page(visit->runs->items[run], visit->id, job, page))
			continue;
		if (!any)
			memset(facts, 0, GPU_PAGE_SIZE);
		note_changes(visit->runs, visit->runs->items[run], visit->id, job, page, facts);
		any = true;
	}
	return any;
}

/* With one run nothing is seen to vary, so whatever the GPU wrote since the input came may. */
static bool may_vary_unseen(const struct visit *visit)
{
	return visit->runs->count == 1 && visit->placements->count && !visit->is_head &&
	       !visit->fresh &&
	       trace_gpu_changes(visit->runs->user, visit->id, visit->partition->first_job,
				 visit->job);
}

struct byte_facts facts_gather(const struct visit *visit)
{
	const struct runs *runs = visit->runs;
	moment now = BEFORE_JOB(visit->job);
	bool whole =
		visit->first_in_entry || visit->is_overlaid || (visit->fresh && !visit->is_head);
	bool unseen = may_vary_unseen(visit);
	struct byte_facts known = { .facts = whole ? xcalloc_dense(visit->buffer->size)
						   : xcalloc(visit->buffer->size, 1) };

	for (size_t page = 0; page < buffer_pages(visit->buffer); page++) {
		uint8_t *facts = known.facts + page * GPU_PAGE_SIZE;
		page_id ours = trace_page(runs->user, visit->id, page, now);
		bool counts = whole || (visit->fresh && ours != PAGE_OF_ZEROS);

		for (size_t run = 0; !counts && run < visit->run_count; run++)
			counts = cpu_changed_page(runs->items[run], visit->id, visit->job, page);
		if (!counts)
			continue;
		ARRAY_PUSH(known.pages, page);
		for (size_t run = 0; run < visit->run_count; run++) {
			note_changes(runs, runs->items[run], visit->id, visit->job, page, facts);
			note_differences(runs, facts, ours,
					 trace_page(runs->items[run], visit->id, page, now),
					 BYTE_VARIES);
		}
		if (runs->moved)
			note_changes(runs, runs->moved, visit->id, visit->job, page, facts);
		if (visit->fresh)
			note_differences(runs, facts, ours, PAGE_OF_ZEROS, BYTE_CHANGED);
		if (visit->is_overlaid)
			add_fact(facts, GPU_PAGE_SIZE, BYTE_CHANGED);
		if (unseen)
			add_fact(facts, GPU_PAGE_SIZE, BYTE_VARIES);
	}
	return known;
}

void facts_free(struct byte_facts *known)
{
	free(known->facts);
	ARRAY_FREE(known->pages);
}
