#include "capture/lower/writes.h"

#include "base/bytes.h"
#include "capture/lower/variation.h"

enum {
	NOT_CONSTANT = BYTE_VARIES | BYTE_COVERED
};

static bool is_all_zero(const struct runs *runs, uint32_t buffer, moment when)
{
	for (size_t run = 0; run < runs->real_count; run++)
		if (!trace_is_zero(runs->items[run], buffer, when))
			return false;
	return true;
}

static bool gpu_changes(const struct runs *runs, size_t run_count, uint32_t buffer,
			size_t first_job, size_t end_job)
{
	for (size_t run = 0; run < run_count; run++)
		if (trace_gpu_changes(runs->items[run], buffer, first_job, end_job))
			return true;
	return false;
}

/*
 * The jobs of `init` make such a buffer again, as with rearranged weights, so it is not recorded.
 */
static bool is_made_by_init(const struct runs *runs, const struct partition *partition,
			    uint32_t buffer)
{
	return gpu_changes(runs, runs->real_count, buffer, 0, partition->first_job) &&
	       !gpu_changes(runs, runs->real_count, buffer, partition->first_job,
			    partition->end_job);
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

/* Tells whether an earlier job with this job's shader has used the buffer since it was made. */
static bool shader_has_visited(const struct visit *visit)
{
	const struct listing *listings = visit->buffer->listings.items;
	uint64_t shader = runs_shader(visit->runs, visit->job);

	for (size_t i = trace_find_listing(visit->buffer, visit->job); i && !listings[i].fresh;)
		if (runs_shader(visit->runs, listings[--i].job) == shader)
			return true;
	return false;
}

/*
 * A return is a job that comes to the buffer as this one does, but after a whole inference has
 * used it. What the CPU does before a return is what it does between any two inferences.
 */
static job_array find_returns(const struct visit *visit)
{
	const struct inferences *inferences = &visit->partition->inferences;
	const struct trace_buffer *buffer = visit->buffer;
	size_t listing = trace_find_listing(buffer, visit->job);
	job_array returns = { 0 };

	if (!inferences->later.count && visit->runs->capture->warm_up && shader_has_visited(visit))
		ARRAY_PUSH(returns, visit->job);
	for (size_t i = 0; visit->job >= visit->partition->loop_job && i < inferences->later.count;
	     i++) {
		size_t next = trace_find_listing(
			buffer,
			inferences->later.items[i] + (MAX(entry_start(visit->partition, visit->job),
							  visit->partition->loop_job) -
						      visit->partition->loop_job));

		if (next == buffer->listings.count ||
		    buffer->listings.items[next].job >=
			    inferences_end(inferences, visit->runs->user, i))
			continue;
		while (listing < next)
			if (buffer->listings.items[++listing].fresh)
				return returns;
		ARRAY_PUSH(returns, buffer->listings.items[next].job);
	}
	return returns;
}

/* Counts the returns that find each byte changed. If none does, it returns false instead. */
static bool count_rewrites(const struct visit *visit, size_t page, const job_array *returns,
			   uint32_t rewrites[GPU_PAGE_SIZE])
{
	bool any = false;

	ARRAY_FOR_EACH(job, *returns) {
		uint8_t facts[GPU_PAGE_SIZE];

		if (!find_cpu_changes(visit, *job, page, facts))
			continue;
		for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
			rewrites[i] = (any ? rewrites[i] : 0) + (facts[i] != 0);
		any = true;
	}
	return any;
}

/* A replay writes what the CPU writes between inferences, and leaves the rest as the jobs do. */
static void write_as_loop_does(const struct visit *visit, struct byte_facts *known,
			       const job_array *returns, unknown_array *unknowns)
{
	bool is_result = gpu_changes(visit->runs, visit->run_count, visit->id,
				     visit->partition->first_job, visit->partition->end_job);
	uint32_t rewrites[GPU_PAGE_SIZE];

	ARRAY_FOR_EACH(page, known->pages) {
		uint8_t *facts = known->facts + *page * GPU_PAGE_SIZE;
		bool rewritten = count_rewrites(visit, *page, returns, rewrites);

		for (size_t i = 0; rewritten && i < GPU_PAGE_SIZE; i++) {
			if (!rewrites[i] || facts[i] & NOT_CONSTANT)
				continue;
			facts[i] |= BYTE_WRITE;
			if (is_result && rewrites[i] < returns->count)
				unknowns_add(unknowns, visit, *page * GPU_PAGE_SIZE + i, 1,
					     UNKNOWN_UNSTEADY);
		}
		write_changes(facts, visit->first_after_init ? BYTE_HOIST : BYTE_WRITE);
	}
}

/* With no loop to go by, each replay starts as the program did. Footprints trim that later. */
static void write_as_first_time(const struct visit *visit, struct byte_facts *known)
{
	/* Without a probe, clearing a buffer shows only where it was not zero before. */
	bool cleared = !runs_have_probe(visit->runs) && !visit->first_in_entry && !visit->is_head &&
		       is_all_zero(visit->runs, visit->id, BEFORE_JOB(visit->job));
	bool restores =
		visit->first_in_entry
			? visit->fresh || !is_made_by_init(visit->runs, visit->partition, visit->id)
			: cleared || (visit->fresh && !visit->is_head);
	bool writes_all = restores && !holds_results(known);

	if (cleared && known->pages.count) {
		known->pages.count = 0;
		for (size_t page = 0; page < buffer_pages(visit->buffer); page++)
			ARRAY_PUSH(known->pages, page);
	}
	ARRAY_FOR_EACH(page, known->pages) {
		uint8_t *facts = known->facts + *page * GPU_PAGE_SIZE;

		if (writes_all)
			write_whole_page(facts);
		else
			write_changes(facts, BYTE_WRITE);
	}
}

bool choose_writes(const struct visit *visit, struct byte_facts *known, unknown_array *unknowns)
{
	job_array returns =
		visit->first_in_entry && !visit->is_head ? find_returns(visit) : (job_array){ 0 };
	bool recurs = returns.count;

	if (recurs)
		write_as_loop_does(visit, known, &returns, unknowns);
	else
		write_as_first_time(visit, known);
	ARRAY_FREE(returns);
	return recurs;
}
