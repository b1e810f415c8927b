/* Decides, for each byte of each buffer that a job lists, what a replay must do before that job. */
#include <inttypes.h>
#include <string.h>

#include "cli/bytes.h"
#include "src/grrec-capture/lower/layout.h"
#include "src/grrec-capture/lower/plan.h"

/* How a job comes to a buffer. */
struct visit {
	struct update update;
	const struct trace_buffer *buffer;
	bool fresh; /* made anew, so the CPU has defined all of it */
	bool is_head;
	bool first_in_entry, first_after_init; /* never in `init`, which starts from zeros */
	bool frozen;        /* in the warm-up, where the user's input is recorded by value */
	bool holds_results; /* some of its bytes vary, and are none of the CPU's doing */
	bool gpu_changes;   /* the GPU may change any of it after `init` */
	moment since;       /* when it was first listed after `init` */
};

static void note_differences(const struct plan *plan, uint8_t *facts, page_id a, page_id b,
			     enum byte_fact fact)
{
	const uint8_t *one = pages_get(plan->user->pages, a),
		      *other = pages_get(plan->user->pages, b);

	for (size_t i = 0; a != b && i < GPU_PAGE_SIZE; i++)
		facts[i] |= one[i] != other[i] ? (uint8_t)fact : 0;
}

static bool cpu_changed_page(const struct trace *trace, const struct update *update, size_t page)
{
	return trace_page(trace, update->buffer, page, BEFORE_JOB(update->job)) !=
	       trace_page(trace, update->buffer, page, BEFORE_JOB(update->job) - 1);
}

static void note_changes(const struct plan *plan, const struct trace *trace,
			 const struct update *update, size_t page)
{
	moment now = BEFORE_JOB(update->job);

	note_differences(plan, update->facts + page * GPU_PAGE_SIZE,
			 trace_page(trace, update->buffer, page, now),
			 trace_page(trace, update->buffer, page, now - 1), BYTE_CHANGED);
}

static void add_fact(uint8_t *facts, size_t size, enum byte_fact fact)
{
	for (size_t i = 0; i < size; i++)
		facts[i] |= (uint8_t)fact;
}

/* With one run nothing is seen to vary, so whatever the GPU wrote since the input came may. */
static bool may_vary_unseen(const struct plan *plan, const struct visit *visit)
{
	if (plan->run_count > 1 || !plan->placements.count || visit->is_head || visit->fresh)
		return false;
	ARRAY_FOR_EACH(when, visit->buffer->changes)
		if (!MOMENT_IS_CPUS(*when) && *when >= AFTER_JOB(plan->first_job) &&
		    *when < BEFORE_JOB(visit->update.job))
			return true;
	return false;
}

static void gather_facts(const struct plan *plan, struct visit *visit)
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
			counts = cpu_changed_page(plan->runs[run], update, page);
		if (!counts)
			continue;
		ARRAY_PUSH(update->pages, page);
		for (size_t run = 0; run < update->runs; run++) {
			note_changes(plan, plan->runs[run], update, page);
			note_differences(plan, facts, ours,
					 trace_page(plan->runs[run], update->buffer, page, now),
					 BYTE_VARIES);
		}
		if (plan->moved)
			note_changes(plan, plan->moved, update, page);
		if (visit->fresh)
			note_differences(plan, facts, ours, PAGE_OF_ZEROS, BYTE_CHANGED);
		if (unseen)
			add_fact(facts, GPU_PAGE_SIZE, BYTE_VARIES);
	}
}

static bool arrives(const struct placement *placement, const struct update *update)
{
	if (placement->buffer == update->buffer)
		ARRAY_FOR_EACH(job, placement->jobs)
			if (*job == update->job)
				return true;
	return false;
}

static void cover_port(const struct visit *visit, const struct port *port)
{
	uint8_t *facts = visit->update.facts + (port->address - visit->buffer->address);
	uint64_t count = port_elements(port);

	for (uint64_t i = 0; i < count; i++)
		add_fact(facts + layout_offset(port, i), type_size(port->stored_type),
			 BYTE_COVERED);
}

/* True if nothing will overwrite a weight, so that `init` can copy it in once. */
static bool stays_put(const struct plan *plan, const struct visit *visit, const struct port *port)
{
	uint64_t offset = port->address - visit->buffer->address, span = port_span(port);
	uint8_t *first = xcalloc(span, 2), *last = first + span;
	bool same = true;

	for (size_t run = 0; same && run < plan->real_runs; run++) {
		trace_read(plan->runs[run], visit->update.buffer, BEFORE_JOB(visit->update.job),
			   offset, first, span);
		trace_read(plan->runs[run], visit->update.buffer, AFTER_JOB(plan->end_job - 1),
			   offset, last, span);
		for (uint64_t i = 0; same && i < span; i++)
			same = first[i] == last[i] ||
			       !(visit->update.facts[offset + i] & BYTE_COVERED);
	}
	free(first);
	return same;
}

static bool copy_ports_in(struct plan *plan, const struct visit *visit)
{
	size_t job = visit->update.job;

	ARRAY_FOR_EACH(placement, plan->placements) {
		if (!arrives(placement, &visit->update))
			continue;
		const struct port *port = placement->port;

		cover_port(visit, port);
		bool once = visit->first_after_init && placement->jobs.count == 1 &&
			    (port->role == GR_ROLE_STATE ||
			     (port->role == GR_ROLE_WEIGHT && stays_put(plan, visit, port)));

		if (port->role == GR_ROLE_STATE && !once)
			return diag_fail(
				plan->diag,
				"job %zu: state '%s' can't stay on the GPU, because its buffer "
				"holds other data at other times; give it a buffer of its own",
				job, port->name);
		add_copy_in(plan, placement, once ? &plan->last_of_init : &plan->steps[job].copies,
			    job);
	}
	return true;
}

static bool differs_on_same_input(const struct plan *plan, const struct update *update,
				  uint64_t offset)
{
	uint8_t one = 0, other = 0;

	if (plan->moved) {
		trace_read(plan->unmoved, update->buffer, BEFORE_JOB(update->job), offset, &one, 1);
		trace_read(plan->moved, update->buffer, BEFORE_JOB(update->job), offset, &other, 1);
	}
	return one != other;
}

/* A family with no execute bit has no flag for it. */
static bool holds_shaders(const struct visit *visit)
{
	ARRAY_FOR_EACH(job, visit->update.chain->jobs)
		if (job->shader - visit->buffer->address < visit->buffer->size)
			return true;
	return visit->buffer->flags & DRM_BUFFER_EXECUTABLE;
}

static bool refuse_cpu_work(struct plan *plan, const struct visit *visit, uint64_t offset)
{
	size_t job = visit->update.job;
	const char *where = visit->is_head ? "its uniforms or descriptors" : "one of its buffers";

	if (plan->copy_count >= MAX_COPIES)
		diag_set(plan->diag,
			 "rearranges data in more than %d pieces; do that on the GPU, or mark the "
			 "result with grrec_input()",
			 MAX_COPIES);
	else if (!visit->is_head && differs_on_same_input(plan, &visit->update, offset))
		diag_set(plan->diag,
			 "writes bytes to %s that differ even on the same input; remove what the "
			 "program takes from the clock, random numbers or uninitialised memory, or "
			 "name it as an input",
			 where);
	else if (holds_shaders(visit) && !visit->is_head)
		diag_set(plan->diag, "writes a shader that differs from run to run, so the "
				     "sequence of jobs depends on the input. Record each branch as "
				     "an entry; see grrec-capture(1)");
	else if (!check_staged_inputs(plan, job))
		return diag_wrap(plan->diag, "job %zu: ", job);
	else
		diag_set(plan->diag,
			 "computes bytes of %s that differ from run to run, and a replay can't "
			 "redo CPU work. Move it to the GPU, or split the recording there with "
			 "grrec_output(), grrec_entry() and grrec_input(); see grrec-capture(1)",
			 where);
	return diag_wrap(plan->diag, "job %zu: before this job, at 0x%" PRIx64 ", the CPU ", job,
			 visit->buffer->address + offset);
}

static bool has_weights(const struct plan *plan)
{
	ARRAY_FOR_EACH(tensor, plan->capture->tensors)
		if (tensor->port.role == GR_ROLE_WEIGHT)
			return true;
	return false;
}

static bool page_has(const struct update *update, size_t page, enum byte_fact fact)
{
	const uint8_t *facts = update->facts + page * GPU_PAGE_SIZE;
	uint8_t all = 0;

	for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
		all |= facts[i];
	return all & fact;
}

/* A byte that the CPU writes and that varies is a port's, or a copy, or can't be recorded. */
static bool explain_variation(struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	bool explains = !visit->frozen || has_weights(plan);

	ARRAY_FOR_EACH(page, update->pages) {
		if (!page_has(update, *page, BYTE_VARIES))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++) {
			if ((update->facts[at] & (BYTE_VARIES | BYTE_COVERED)) != BYTE_VARIES)
				continue;
			if (!(update->facts[at] & BYTE_CHANGED) && !visit->fresh)
				continue;
			explains = explains && plan->run_count > 1 &&
				   explain_as_copy(plan, update, at);
			if (!explains && !visit->frozen)
				return refuse_cpu_work(plan, visit, at);
			if (!explains)
				update->facts[at] = BYTE_CHANGED;
		}
	}
	ARRAY_FOR_EACH(page, update->pages)
		if (!visit->holds_results && page_has(update, *page, BYTE_VARIES))
			for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE;
			     at++)
				visit->holds_results |=
					(update->facts[at] & (BYTE_VARIES | BYTE_COVERED)) ==
					BYTE_VARIES;
	return true;
}

static bool is_all_zero(const struct plan *plan, uint32_t buffer, moment when)
{
	for (size_t run = 0; run < plan->real_runs; run++)
		for (size_t page = 0; page < buffer_pages(plan_buffer(plan, buffer)); page++)
			if (trace_page(plan->runs[run], buffer, page, when) != PAGE_OF_ZEROS)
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
static void write_changes(uint8_t *facts, enum byte_fact fact)
{
	size_t gap = SIZE_MAX;

	for (size_t i = 0; i < GPU_PAGE_SIZE; i++) {
		if (facts[i] & (BYTE_VARIES | BYTE_COVERED)) {
			gap = SIZE_MAX;
		} else if (facts[i] & BYTE_CHANGED) {
			gap = MIN(gap, i);
			add_fact(facts + gap, i + 1 - gap, fact);
			gap = i + 1;
		}
	}
}

static void choose_writes(const struct plan *plan, struct visit *visit)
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

static struct visit start_visit(const struct plan *plan, size_t job, uint32_t id)
{
	const struct trace_buffer *buffer = plan_buffer(plan, id);
	size_t listing = trace_find_listing(buffer, job);
	bool after_init = job >= plan->first_job;
	size_t first = after_init ? trace_find_listing(buffer, plan->first_job) : 0;
	struct visit visit = {
		.update = { .job = job, .buffer = id, .runs = plan->real_runs },
		.buffer = buffer,
		.fresh = listing && buffer->listings.items[listing].fresh,
		.is_head = id == trace_head_buffer(plan->user, plan->capture->gpu, job),
		.first_in_entry =
			after_init && listing == trace_find_listing(buffer, entry_start(plan, job)),
		.first_after_init = after_init && listing == first,
		.frozen = plan->capture->warm_up && !after_init,
		.since = BEFORE_JOB(buffer->listings.items[first].job),
	};

	/* With no input, the CPU's work is the same every time, whatever a probe makes of it. */
	ARRAY_FOR_EACH(tensor, plan->capture->tensors)
		if (tensor_is_in(tensor))
			visit.update.runs = plan->run_count;
	return visit;
}

static bool needs_update(const struct plan *plan, const struct visit *visit)
{
	moment now = BEFORE_JOB(visit->update.job);

	ARRAY_FOR_EACH(placement, plan->placements)
		if (arrives(placement, &visit->update))
			return true;
	return visit->fresh || visit->first_in_entry ||
	       next_change(plan, visit->update.runs, visit->update.buffer, now) == now;
}

static bool update_buffer(struct plan *plan, size_t job, uint32_t buffer,
			  const struct gpu_chain *chain)
{
	struct visit visit = start_visit(plan, job, buffer);

	if (!needs_update(plan, &visit))
		return true;
	visit.update.chain = chain;
	visit.update.facts = xcalloc(visit.buffer->size, 1);
	gather_facts(plan, &visit);
	bool ok = copy_ports_in(plan, &visit) && explain_variation(plan, &visit);

	if (ok) {
		choose_writes(plan, &visit);
		add_uploads(plan, &visit.update, BYTE_WRITE, &plan->steps[job].writes);
		if (visit.first_after_init)
			add_uploads(plan, &visit.update, BYTE_HOIST, &plan->last_of_init);
	}
	free(visit.update.facts);
	ARRAY_FREE(visit.update.pages);
	return ok;
}

bool plan_updates(struct plan *plan)
{
	bool ok = true;

	for (size_t job = 0; ok && job < plan->end_job; job++) {
		struct gpu_chain chain;

		ok = read_chain(plan->user, plan->capture->gpu, job, &chain, plan->diag);
		ARRAY_FOR_EACH(buffer, plan->user->jobs.items[job].buffers)
			ok = ok && update_buffer(plan, job, *buffer, &chain);
		gpu_chain_free(&chain);
	}
	return ok && check_staged_inputs(plan, plan->end_job);
}
