#include "capture/lower/partition.h"

#include <string.h>

#include "base/bytes.h"
#include "grrec.h"

static bool is_live(const struct sighting *sighting)
{
	return sighting->tensor->port.role == GR_ROLE_INPUT ||
	       sighting->tensor->port.role == GR_ROLE_STATE;
}

/* An input that comes in pieces has no arrival, so the first difference between runs stands in. */
static size_t first_job_that_varies(const struct runs *runs)
{
	for (size_t job = 0; job < runs->user->jobs.count; job++)
		for (size_t run = 1; run < runs->real_count; run++)
			ARRAY_FOR_EACH(change, runs->items[run]->jobs.items[job].by_cpu)
				if (change->page != trace_page(runs->user, change->buffer,
							       change->index, BEFORE_JOB(job)))
					return job;
	return 0;
}

/* Jobs after a declaration belong to its inference, even if they don't read the input. */
static size_t first_job_of(const struct runs *runs, const struct sighting *input)
{
	if (input->declared_in)
		return input->declared_in->jobs_before;
	return input->input.matches.count ? input->input.matches.items[0].job
					  : first_job_that_varies(runs);
}

static size_t first_live_job(const struct runs *runs, const sighting_array *sightings)
{
	size_t first = SIZE_MAX;

	ARRAY_FOR_EACH(sighting, *sightings) {
		if (!is_live(sighting))
			continue;
		size_t job = first_job_of(runs, sighting);

		first = MIN(first, job);
	}
	ARRAY_FOR_EACH(mark, runs->user->marks)
		if (mark->kind == GRREC_ENTRY)
			first = MIN(first, mark->jobs_before);
	return first < runs->user->jobs.count ? first : 0;
}

static page_id descriptors_of(const struct runs *runs, size_t job)
{
	uint32_t head = trace_head_buffer(runs->user, runs->capture->gpu, job);
	uint64_t offset =
		trace_head(runs->user, runs->capture->gpu, job) - runs_buffer(runs, head)->address;

	return trace_page(runs->user, head, offset / GPU_PAGE_SIZE, BEFORE_JOB(job));
}

/*
 * An inference starts where the input arrives. Writing the same input again changes nothing, and a
 * warm-up may use another, so a job that repeats the one that first read it starts one too.
 */
static size_t count_inferences(const struct runs *runs, const struct sighting *input, bool exactly,
			       size_t *first_recorded_job)
{
	const struct match *arrival = input->input.matches.items;
	const struct match *last = &arrival[input->input.matches.count - 1];
	const struct trace_buffer *buffer = runs_buffer(runs, last->buffer);
	size_t count = 0;

	for (size_t job = 0; job < runs->user->jobs.count; job++) {
		size_t listing = trace_find_listing(buffer, job);
		bool starts =
			listing < buffer->listings.count &&
			buffer->listings.items[listing].job == job &&
			(exactly ? descriptors_of(runs, job) == descriptors_of(runs, last->job)
				 : runs_shader(runs, job) == runs_shader(runs, last->job));

		for (; arrival <= last && arrival->job == job; arrival++)
			starts = true;
		if (starts && count++ == runs->capture->warm_up)
			*first_recorded_job = job;
	}
	return count;
}

static bool skip_warm_up(const struct runs *runs, const sighting_array *sightings,
			 size_t *first_job, struct refusal *refusal)
{
	const struct sighting *input = NULL;
	size_t warm_up = runs->capture->warm_up, count, marked = SIZE_MAX;

	ARRAY_FOR_EACH(sighting, *sightings) {
		const struct mark *mark =
			runs_find_mark(runs, sighting->tensor, GRREC_INPUT, &count);

		if (sighting->tensor->port.role == GR_ROLE_STATE)
			return diag_fail(
				refusal->diag,
				"port '%s': a warm-up would change this state; leave out --warm-up",
				sighting->tensor->port.name);
		if (is_live(sighting) && count > warm_up)
			marked = MIN(marked, mark->jobs_before);
		if (is_live(sighting) && sighting->input.matches.count &&
		    (!input ||
		     sighting->input.matches.items[0].job < input->input.matches.items[0].job))
			input = sighting;
	}
	*first_job = marked;
	if (marked < runs->user->jobs.count)
		return true;
	if (!input)
		return diag_fail(
			refusal->diag,
			"--warm-up counts inferences by their input, but no input was found whole "
			"in GPU memory; name one with --in, or mark each inference with "
			"grrec_input()");
	if (count_inferences(runs, input, true, first_job) > warm_up ||
	    (count = count_inferences(runs, input, false, first_job)) > warm_up)
		return true;
	/* The warm-up used other data in other buffers. */
	*first_job = input->input.matches.items[0].job;
	return (count == 1 && *first_job) ||
	       diag_fail(refusal->diag,
			 "--warm-up %zu needs %zu inferences, but the program ran %zu on port '%s'",
			 warm_up, warm_up + 1, count, input->tensor->port.name);
}

/* Where every tensor is annotated, a loop's later inferences can be left out. */
static void choose_end(const struct runs *runs, struct partition *partition)
{
	struct inferences *inferences = &partition->inferences;

	*inferences = inferences_find(runs->capture);
	if (inferences->end_job <= partition->first_job) {
		ARRAY_FREE(inferences->later);
		inferences->end_job = runs->user->jobs.count;
	}
	partition->end_job = inferences->end_job;
	/* Jobs that come before the input is read are not for `init` if each inference has them. */
	if (inferences->later.count && inferences->marked_job < partition->first_job &&
	    inferences_end(inferences, runs->user, 0) - inferences->later.items[0] ==
		    partition->end_job - inferences->marked_job)
		partition->first_job = inferences->marked_job;
	/* Jobs on another input may come first, and only once. */
	partition->loop_job =
		MAX(partition->first_job, inferences->later.count ? inferences->marked_job : 0);
}

static bool add_marked_entry(struct partition *partition, const struct mark *mark,
			     struct refusal *refusal)
{
	struct entry_span *last = &partition->entries.items[partition->entries.count - 1];

	if (!name_check("entry", mark->name, refusal->diag))
		return false;
	if (mark->jobs_before <= last->first_job)
		last->name = mark->name;
	else
		ARRAY_PUSH(partition->entries,
			   (struct entry_span){ mark->name, mark->jobs_before });
	return true;
}

static bool check_entry_names(const struct partition *partition, struct refusal *refusal)
{
	ARRAY_FOR_EACH(entry, partition->entries) {
		bool taken = !strcmp(entry->name, INIT_ENTRY);

		for (const struct entry_span *other = partition->entries.items; other < entry;
		     other++)
			taken = taken || !strcmp(other->name, entry->name);
		if (taken)
			return diag_fail(refusal->diag,
					 "job %zu: there is already an entry '%s'; give "
					 "grrec_entry() another name",
					 entry->first_job, entry->name);
	}
	return true;
}

/* The recorded values of a state port would be what the skipped inferences made of the sample. */
static bool check_skipped_state(const struct runs *runs, struct refusal *refusal)
{
	ARRAY_FOR_EACH(tensor, runs->capture->tensors)
		if (runs->capture->skip && tensor->port.role == GR_ROLE_STATE &&
		    tensor->port.binding != GR_BY_ADDRESS)
			return diag_fail(
				refusal->diag,
				"port '%s': the skipped inferences change this state; leave out "
				"--skip, or give the port the binding 'address' in a manifest",
				tensor->port.name);
	return true;
}

bool partition_jobs(const struct runs *runs, const sighting_array *sightings,
		    struct partition *partition, struct refusal *refusal)
{
	*partition = (struct partition){ 0 };
	if (!check_skipped_state(runs, refusal))
		return false;
	if (!runs->capture->warm_up)
		partition->first_job = first_live_job(runs, sightings);
	else if (!skip_warm_up(runs, sightings, &partition->first_job, refusal))
		return false;
	choose_end(runs, partition);
	ARRAY_PUSH(partition->entries,
		   (struct entry_span){ runs->capture->entry_name, partition->first_job });
	ARRAY_FOR_EACH(mark, runs->user->marks)
		if (mark->kind == GRREC_ENTRY && mark->jobs_before >= partition->first_job &&
		    mark->jobs_before < partition->end_job &&
		    !add_marked_entry(partition, mark, refusal))
			return false;
	return check_entry_names(partition, refusal);
}

void partition_free(struct partition *partition)
{
	ARRAY_FREE(partition->entries);
	ARRAY_FREE(partition->inferences.later);
}

size_t entries_begun(const struct partition *partition, size_t job)
{
	size_t count = 0;

	while (count < partition->entries.count && partition->entries.items[count].first_job <= job)
		count++;
	return count;
}

size_t entry_start(const struct partition *partition, size_t job)
{
	size_t count = entries_begun(partition, job);

	return count ? partition->entries.items[count - 1].first_job : 0;
}
