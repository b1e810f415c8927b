/* Decides which jobs are `init`, and which belong to each other entry. */
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "capture/lower/plan.h"
#include "grrec.h"

const struct mark *find_mark(const struct plan *plan, const struct tensor *tensor, uint32_t kind,
			     size_t *calls)
{
	return capture_find_mark(plan->capture, tensor, kind, plan->capture->warm_up, calls);
}

static bool is_live(const struct placement *placement)
{
	return placement->tensor->port.role == GR_ROLE_INPUT ||
	       placement->tensor->port.role == GR_ROLE_STATE;
}

/* For an input that comes in pieces. */
static size_t first_job_that_varies(const struct plan *plan)
{
	for (size_t job = 0; job < plan->user->jobs.count; job++)
		for (size_t run = 1; run < plan->real_runs; run++)
			ARRAY_FOR_EACH(change, plan->runs[run]->jobs.items[job].by_cpu)
				if (change->page != trace_page(plan->user, change->buffer,
							       change->index, BEFORE_JOB(job)))
					return job;
	return 0;
}

/* Jobs after a declaration belong to its inference, even if they don't read the input. */
static size_t first_job_of(const struct plan *plan, const struct placement *input)
{
	if (input->declared_in)
		return input->declared_in->jobs_before;
	return input->arrivals.count ? input->arrivals.items[0].job : first_job_that_varies(plan);
}

static size_t first_live_job(const struct plan *plan)
{
	size_t first = SIZE_MAX;

	ARRAY_FOR_EACH(placement, plan->placements) {
		if (!is_live(placement))
			continue;
		size_t job = first_job_of(plan, placement);

		first = MIN(first, job);
	}
	ARRAY_FOR_EACH(mark, plan->user->marks)
		if (mark->kind == GRREC_ENTRY)
			first = MIN(first, mark->jobs_before);
	return first < plan->user->jobs.count ? first : 0;
}

static page_id descriptors_of(const struct plan *plan, size_t job)
{
	uint32_t head = trace_head_buffer(plan->user, plan->capture->gpu, job);
	uint64_t offset =
		trace_head(plan->user, plan->capture->gpu, job) - plan_buffer(plan, head)->address;

	return trace_page(plan->user, head, offset / GPU_PAGE_SIZE, BEFORE_JOB(job));
}

/*
 * An inference starts where the input arrives. Writing the same input again changes nothing, and a
 * warm-up may use another, so a job that repeats the one that first read it starts one too.
 */
static size_t count_inferences(struct plan *plan, const struct placement *input, bool exactly)
{
	const struct match *arrival = input->arrivals.items;
	const struct match *last = &arrival[input->arrivals.count - 1];
	const struct trace_buffer *buffer = plan_buffer(plan, last->buffer);
	size_t count = 0;

	for (size_t job = 0; job < plan->user->jobs.count; job++) {
		size_t listing = trace_find_listing(buffer, job);
		bool starts =
			listing < buffer->listings.count &&
			buffer->listings.items[listing].job == job &&
			(exactly ? descriptors_of(plan, job) == descriptors_of(plan, last->job)
				 : shader_of(plan, job) == shader_of(plan, last->job));

		for (; arrival <= last && arrival->job == job; arrival++)
			starts = true;
		if (starts && count++ == plan->capture->warm_up)
			plan->first_job = job;
	}
	return count;
}

static bool skip_warm_up(struct plan *plan)
{
	const struct placement *input = NULL;
	size_t warm_up = plan->capture->warm_up, count, marked = SIZE_MAX;

	ARRAY_FOR_EACH(placement, plan->placements) {
		const struct mark *mark = find_mark(plan, placement->tensor, GRREC_INPUT, &count);

		if (placement->tensor->port.role == GR_ROLE_STATE)
			return diag_fail(
				plan->diag,
				"port '%s': a warm-up would change this state; leave out --warm-up",
				placement->tensor->port.name);
		if (is_live(placement) && count > warm_up)
			marked = MIN(marked, mark->jobs_before);
		if (is_live(placement) && placement->arrivals.count &&
		    (!input || placement->arrivals.items[0].job < input->arrivals.items[0].job))
			input = placement;
	}
	plan->first_job = marked;
	if (marked < plan->user->jobs.count)
		return true;
	if (!input)
		return diag_fail(
			plan->diag,
			"--warm-up counts inferences by their input, but no input was found whole "
			"in GPU memory; name one with --in, or mark each inference with "
			"grrec_input()");
	if (count_inferences(plan, input, true) > warm_up ||
	    (count = count_inferences(plan, input, false)) > warm_up)
		return true;
	/* The warm-up used other data in other buffers. */
	plan->first_job = input->arrivals.items[0].job;
	return (count == 1 && plan->first_job) ||
	       diag_fail(plan->diag,
			 "--warm-up %zu needs %zu inferences, but the program ran %zu on port '%s'",
			 warm_up, warm_up + 1, count, input->tensor->port.name);
}

/* Where every tensor is annotated, a loop's later inferences can be left out. */
static void choose_end(struct plan *plan)
{
	struct inferences *inferences = &plan->inferences;

	*inferences = inferences_find(plan->capture);
	if (inferences->end_job <= plan->first_job) {
		ARRAY_FREE(inferences->later);
		inferences->end_job = plan->user->jobs.count;
	}
	plan->end_job = inferences->end_job;
	/* Jobs that come before the input is read are not for `init` if each inference has them. */
	if (inferences->later.count && inferences->marked_job < plan->first_job &&
	    inferences_end(inferences, plan->user, 0) - inferences->later.items[0] ==
		    plan->end_job - inferences->marked_job)
		plan->first_job = inferences->marked_job;
	/* Jobs on another input may come first, and only once. */
	plan->loop_job = MAX(plan->first_job, inferences->later.count ? inferences->marked_job : 0);
}

static bool add_marked_entry(struct plan *plan, const struct mark *mark)
{
	struct plan_entry *last = &plan->entries.items[plan->entries.count - 1];

	if (!name_check("entry", mark->name, plan->diag))
		return false;
	if (mark->jobs_before <= last->first_job)
		last->name = mark->name;
	else
		ARRAY_PUSH(plan->entries, (struct plan_entry){ mark->name, mark->jobs_before });
	return true;
}

static bool check_entry_names(struct plan *plan)
{
	ARRAY_FOR_EACH(entry, plan->entries) {
		bool taken = !strcmp(entry->name, INIT_ENTRY);

		for (const struct plan_entry *other = plan->entries.items; other < entry; other++)
			taken = taken || !strcmp(other->name, entry->name);
		if (taken)
			return diag_fail(plan->diag,
					 "job %zu: there is already an entry '%s'; give "
					 "grrec_entry() another name",
					 entry->first_job, entry->name);
	}
	return true;
}

/* Its recorded values would be what the skipped inferences made of the sample. */
static bool check_skipped_state(struct plan *plan)
{
	ARRAY_FOR_EACH(tensor, plan->capture->tensors)
		if (plan->capture->skip && tensor->port.role == GR_ROLE_STATE &&
		    tensor->port.binding != GR_BY_ADDRESS)
			return diag_fail(
				plan->diag,
				"port '%s': the skipped inferences change this state; leave out "
				"--skip, or give the port the binding 'address' in a manifest",
				tensor->port.name);
	return true;
}

bool choose_entries(struct plan *plan)
{
	if (!check_skipped_state(plan))
		return false;
	if (!plan->capture->warm_up)
		plan->first_job = first_live_job(plan);
	else if (!skip_warm_up(plan))
		return false;
	choose_end(plan);
	ARRAY_PUSH(plan->entries,
		   (struct plan_entry){ plan->capture->entry_name, plan->first_job });
	ARRAY_FOR_EACH(mark, plan->user->marks)
		if (mark->kind == GRREC_ENTRY && mark->jobs_before >= plan->first_job &&
		    mark->jobs_before < plan->end_job && !add_marked_entry(plan, mark))
			return false;
	return check_entry_names(plan);
}

size_t entries_begun(const struct plan *plan, size_t job)
{
	size_t count = 0;

	while (count < plan->entries.count && plan->entries.items[count].first_job <= job)
		count++;
	return count;
}

size_t entry_start(const struct plan *plan, size_t job)
{
	size_t count = entries_begun(plan, job);

	return count ? plan->entries.items[count - 1].first_job : 0;
}
