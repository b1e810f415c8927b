/* A byte that the CPU writes and that varies is a port's, or a copy, or can't be recorded. */
#include <inttypes.h>
#include <string.h>

#include "src/grrec-capture/lower/visit.h"

bool port_arrives(const struct placement *placement, const struct update *update)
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

	if (!port->loop_count)
		add_fact(facts, port_span(port), BYTE_COVERED);
	for (uint64_t i = 0; port->loop_count && i < count; i++)
		add_fact(facts + port_element_offset(port, i), type_size(port->stored_type),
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
		if (!memcmp(first, last, span))
			continue;
		for (uint64_t i = 0; same && i < span; i++)
			same = first[i] == last[i] ||
			       !(visit->update.facts[offset + i] & BYTE_COVERED);
	}
	free(first);
	return same;
}

bool copy_ports_in(struct plan *plan, const struct visit *visit)
{
	size_t job = visit->update.job;

	ARRAY_FOR_EACH(placement, plan->placements) {
		if (!port_arrives(placement, &visit->update))
			continue;
		const struct port *port = placement->port;

		cover_port(visit, port);
		bool once = visit->first_after_init && placement->jobs.count == 1 &&
			    (port->role == GR_ROLE_STATE ||
			     (port->role == GR_ROLE_WEIGHT && stays_put(plan, visit, port)));

		if (port->role == GR_ROLE_STATE && !once)
			return diag_fail(
				plan->diag,
				"%s: state '%s' can't stay on the GPU, because its buffer "
				"holds other data at other times; give it a buffer of its own",
				plan_job_name(plan, job).text, port->name);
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
	return has_shader_in(visit->update.chain, visit->buffer) ||
	       visit->buffer->flags & DRM_BUFFER_EXECUTABLE;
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
		return diag_wrap(plan->diag, "%s: ", plan_job_name(plan, job).text);
	else
		diag_set(plan->diag,
			 "computes bytes of %s that differ from run to run, and a replay can't "
			 "redo CPU work. Move it to the GPU, or split the recording there with "
			 "grrec_output(), grrec_entry() and grrec_input(); see grrec-capture(1)",
			 where);
	return diag_wrap(plan->diag, "%s: before this job, at 0x%" PRIx64 ", the CPU ",
			 plan_job_name(plan, job).text, visit->buffer->address + offset);
}

static bool page_may_be_unexplained(const struct update *update, size_t page)
{
	struct page_facts facts = page_facts(update->facts + page * GPU_PAGE_SIZE);

	return facts.any & BYTE_VARIES && !(facts.all & BYTE_COVERED);
}

static bool is_unexplained(const struct update *update, uint64_t offset)
{
	return (update->facts[offset] & (BYTE_VARIES | BYTE_COVERED)) == BYTE_VARIES;
}

static bool has_unexplained_bytes(const struct update *update)
{
	ARRAY_FOR_EACH(page, update->pages) {
		if (!page_may_be_unexplained(update, *page))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++)
			if (is_unexplained(update, at))
				return true;
	}
	return false;
}

bool explain_variation(struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	bool explains = !visit->frozen || capture_has_weights(plan->capture);

	ARRAY_FOR_EACH(page, update->pages) {
		if (!page_may_be_unexplained(update, *page))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++) {
			if (!is_unexplained(update, at) ||
			    (!(update->facts[at] & BYTE_CHANGED) && !visit->fresh))
				continue;
			explains = explains && plan->run_count > 1 &&
				   explain_as_copy(plan, update, at);
			if (!explains && !visit->frozen)
				return refuse_cpu_work(plan, visit, at);
			if (!explains)
				update->facts[at] = BYTE_CHANGED;
		}
	}
	visit->holds_results = has_unexplained_bytes(update);
	return true;
}
