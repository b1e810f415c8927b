/* Chooses which of the constant bytes to record, and whether `init` can write them once. */
#include "cli/bytes.h"
#include "src/grrec-capture/lower/visit.h"

static bool is_all_zero(const struct plan *plan, uint32_t buffer, moment when)
{
	for (size_t run = 0; run < plan->real_runs; run++)
		if (!trace_is_zero(plan->runs[run], buffer, when))
			return false;
	return true;
}

/*
 * What the GPU changed in these runs is only a sample of what it may change, so a buffer is
 * restored whole. One that stayed zero may be a result that happened to be zero.
 */
static bool is_volatile(const struct plan *plan, const struct visit *visit)
{
	for (size_t run = 0; run < plan->real_runs; run++)
		ARRAY_FOR_EACH(when, plan->runs[run]->buffers.items[visit->update.buffer].changes)
			if (*when > visit->since && !MOMENT_IS_CPUS(*when))
				return true;
	ARRAY_FOR_EACH(listing, visit->buffer->listings)
		if (listing->fresh && BEFORE_JOB(listing->job) > visit->since)
			return true;
	return !(visit->buffer->flags & DRM_BUFFER_EXECUTABLE) &&
	       is_all_zero(plan, visit->update.buffer, visit->since);
}

static bool cpu_changes_later(const struct plan *plan, const struct visit *visit, size_t page)
{
	for (size_t run = 0; run < visit->update.runs; run++) {
		const page_history *pages =
			plan->runs[run]->buffers.items[visit->update.buffer].pages;

		for (size_t i = pages ? pages[page].count : 0;
		     i-- && pages[page].items[i].when > visit->since;)
			if (MOMENT_IS_CPUS(pages[page].items[i].when))
				return true;
	}
	return false;
}

static void write_whole_page(uint8_t *facts)
{
	for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
		facts[i] |= facts[i] & (BYTE_VARIES | BYTE_COVERED) ? 0 : BYTE_WRITE;
}

/* The CPU may have written the same value as was there, so constant gaps are written too. */
static void write_constant_run(uint8_t *facts, size_t start, size_t end, enum byte_fact fact)
{
	while (start < end && !(facts[start] & BYTE_CHANGED))
		start++;
	while (start < end && !(facts[end - 1] & BYTE_CHANGED))
		end--;
	add_fact(facts + start, end - start, fact);
}

static void write_changes(uint8_t *facts, enum byte_fact fact)
{
	const uint8_t not_constant = BYTE_VARIES | BYTE_COVERED;
	struct page_facts page = page_facts(facts);
	size_t start = 0;

	if (page.all & not_constant || !(page.any & BYTE_CHANGED))
		return;
	for (size_t i = 0; page.any & not_constant && i < GPU_PAGE_SIZE; i++) {
		if (facts[i] & not_constant) {
			write_constant_run(facts, start, i, fact);
			start = i + 1;
		}
	}
	write_constant_run(facts, start, GPU_PAGE_SIZE, fact);
}

void choose_writes(const struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	/* Without a probe, clearing a buffer shows only where it was not zero before. */
	bool cleared = plan->run_count == plan->real_runs && !visit->first_in_entry &&
		       !visit->is_head &&
		       is_all_zero(plan, update->buffer, BEFORE_JOB(update->job));

	if (cleared && update->pages.count) {
		update->pages.count = 0;
		for (size_t page = 0; page < buffer_pages(visit->buffer); page++)
			ARRAY_PUSH(update->pages, page);
	}
	visit->gpu_changes = visit->first_in_entry && is_volatile(plan, visit);
	ARRAY_FOR_EACH(page, update->pages) {
		uint8_t *facts = update->facts + *page * GPU_PAGE_SIZE;
		bool restores =
			visit->first_in_entry
				? visit->gpu_changes || cpu_changes_later(plan, visit, *page)
				: cleared || (visit->fresh && !visit->is_head);

		if (restores && !visit->holds_results)
			write_whole_page(facts);
		else
			write_changes(facts, visit->first_after_init && !restores ? BYTE_HOIST
										  : BYTE_WRITE);
	}
}
