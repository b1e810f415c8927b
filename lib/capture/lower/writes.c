/* Chooses which of the constant bytes to record, and whether each inference writes them. */
#include "base/bytes.h"
#include "capture/lower/visit.h"

enum {
	NOT_CONSTANT = BYTE_VARIES | BYTE_COVERED
};

static bool is_all_zero(const struct plan *plan, uint32_t buffer, moment when)
{
	for (size_t run = 0; run < plan->real_runs; run++)
		if (!trace_is_zero(plan->runs[run], buffer, when))
			return false;
	return true;
}

static bool gpu_changes(const struct plan *plan, size_t runs, uint32_t buffer, size_t first_job,
			size_t end_job)
{
	for (size_t run = 0; run < runs; run++)
		if (trace_gpu_changes(plan->runs[run], buffer, first_job, end_job))
			return true;
	return false;
}

/* Such as rearranged weights. The jobs of `init` make them again, so the file need not hold them.
 */
static bool is_made_by_init(const struct plan *plan, uint32_t buffer)
{
	return gpu_changes(plan, plan->real_runs, buffer, 0, plan->first_job) &&
	       !gpu_changes(plan, plan->real_runs, buffer, plan->first_job, plan->end_job);
}

static void write_whole_page(uint8_t *facts)
{
	for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
		facts[i] |= facts[i] & NOT_CONSTANT ? 0 : BYTE_WRITE;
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
	const uint8_t taken = NOT_CONSTANT | BYTE_WRITE;
	struct page_facts page = page_facts(facts);
	size_t start = 0;

	if (page.all & taken || !(page.any & BYTE_CHANGED))
		return;
	for (size_t i = 0; page.any & taken && i < GPU_PAGE_SIZE; i++) {
		if (facts[i] & taken) {
			write_constant_run(facts, start, i, fact);
			start = i + 1;
		}
	}
	write_constant_run(facts, start, GPU_PAGE_SIZE, fact);
}

typedef ARRAY(size_t) job_array;

static bool follows_its_like(const struct plan *plan, const struct visit *visit)
{
	const struct listing *listings = visit->buffer->listings.items;
	uint64_t shader = shader_of(plan, visit->update.job);

	for (size_t i = trace_find_listing(visit->buffer, visit->update.job);
	     i && !listings[i].fresh;)
		if (shader_of(plan, listings[--i].job) == shader)
			return true;
	return false;
}

/*
 * The jobs that come to the buffer as this one does, but after a whole inference has used it. What
 * the CPU does before them is what it does between any two inferences.
 */
static job_array find_returns(const struct plan *plan, const struct visit *visit)
{
	const struct inferences *inferences = &plan->inferences;
	const struct trace_buffer *buffer = visit->buffer;
	size_t listing = trace_find_listing(buffer, visit->update.job);
	job_array returns = { 0 };

	if (!inferences->later.count && plan->capture->warm_up && follows_its_like(plan, visit))
		ARRAY_PUSH(returns, visit->update.job);
	for (size_t i = 0; visit->update.job >= plan->loop_job && i < inferences->later.count;
	     i++) {
		size_t next = trace_find_listing(
			buffer, inferences->later.items[i] +
					(MAX(entry_start(plan, visit->update.job), plan->loop_job) -
					 plan->loop_job));

		if (next == buffer->listings.count ||
		    buffer->listings.items[next].job >= inferences_end(inferences, plan->user, i))
			continue;
		while (listing < next)
			if (buffer->listings.items[++listing].fresh)
				return returns;
		ARRAY_PUSH(returns, buffer->listings.items[next].job);
	}
	return returns;
}

/* Sets `rewrites` to how many of the returns find each byte changed; false if none does. */
static bool count_rewrites(const struct plan *plan, const struct update *update, size_t page,
			   const job_array *returns, uint32_t rewrites[GPU_PAGE_SIZE])
{
	bool any = false;

	ARRAY_FOR_EACH(job, *returns) {
		uint8_t facts[GPU_PAGE_SIZE];

		if (!find_cpu_changes(plan, update, *job, page, facts))
			continue;
		for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
			rewrites[i] = (any ? rewrites[i] : 0) + (facts[i] != 0);
		any = true;
	}
	return any;
}

/* A replay writes what the CPU writes between inferences, and leaves the rest as the jobs do. */
static void write_as_loop_does(struct plan *plan, struct visit *visit, const job_array *returns)
{
	struct update *update = &visit->update;
	bool is_result =
		gpu_changes(plan, update->runs, update->buffer, plan->first_job, plan->end_job);
	uint32_t rewrites[GPU_PAGE_SIZE];

	ranges_add(&plan->recurring, visit->buffer->address, visit->buffer->size);
	ARRAY_FOR_EACH(page, update->pages) {
		uint8_t *facts = update->facts + *page * GPU_PAGE_SIZE;
		bool rewritten = count_rewrites(plan, update, *page, returns, rewrites);

		for (size_t i = 0; rewritten && i < GPU_PAGE_SIZE; i++) {
			if (!rewrites[i] || facts[i] & NOT_CONSTANT)
				continue;
			facts[i] |= BYTE_WRITE;
			if (is_result && rewrites[i] < returns->count)
				add_unknown(plan, visit, *page * GPU_PAGE_SIZE + i, 1,
					    UNKNOWN_UNSTEADY);
		}
		write_changes(facts, visit->first_after_init ? BYTE_HOIST : BYTE_WRITE);
	}
}

/* With no loop to go by, each replay starts as the program did. Footprints trim that later. */
static void write_as_first_time(const struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	/* Without a probe, clearing a buffer shows only where it was not zero before. */
	bool cleared = !plan_has_probe(plan) && !visit->first_in_entry && !visit->is_head &&
		       is_all_zero(plan, update->buffer, BEFORE_JOB(update->job));
	bool restores = visit->first_in_entry
				? visit->fresh || !is_made_by_init(plan, update->buffer)
				: cleared || (visit->fresh && !visit->is_head);

	if (cleared && update->pages.count) {
		update->pages.count = 0;
		for (size_t page = 0; page < buffer_pages(visit->buffer); page++)
			ARRAY_PUSH(update->pages, page);
	}
	ARRAY_FOR_EACH(page, update->pages) {
		uint8_t *facts = update->facts + *page * GPU_PAGE_SIZE;

		if (restores && !visit->holds_results)
			write_whole_page(facts);
		else
			write_changes(facts, BYTE_WRITE);
	}
}

void choose_writes(struct plan *plan, struct visit *visit)
{
	job_array returns = { 0 };

	if (visit->first_in_entry && !visit->is_head)
		returns = find_returns(plan, visit);
	if (returns.count)
		write_as_loop_does(plan, visit, &returns);
	else
		write_as_first_time(plan, visit);
	ARRAY_FREE(returns);
}
