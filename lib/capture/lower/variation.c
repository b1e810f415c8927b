/* A byte that the CPU writes and that varies is a port's, or a copy, or is unknown. */
#include <string.h>

#include "capture/lower/visit.h"
#include "capture/trace/spot.h"

enum {
	/* A search for a copy that finds none is slow, so a buffer gets only so many. */
	MAX_FAILURES = 16
};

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
	uint8_t word[WORD];

	if (!plan->moved)
		return false;
	trace_read(plan->unmoved, update->buffer, BEFORE_JOB(update->job), offset, word, WORD);
	return !trace_holds(plan->moved, update->buffer, BEFORE_JOB(update->job), offset, word,
			    WORD);
}

/* A family with no execute bit has no flag for it. */
static bool holds_shaders(const struct visit *visit)
{
	return has_shader_in(visit->update.chain, visit->buffer) ||
	       visit->buffer->flags & DRM_BUFFER_EXECUTABLE;
}

static enum unknown_cause find_cause(const struct plan *plan, const struct visit *visit,
				     uint64_t offset)
{
	if (visit->in_warm_up)
		return UNKNOWN_WARM_UP;
	if (plan->copy_count >= MAX_COPIES)
		return UNKNOWN_TOO_SCATTERED;
	if (differs_on_same_input(plan, &visit->update, offset))
		return UNKNOWN_UNREPEATABLE;
	return holds_shaders(visit) && !visit->is_head ? UNKNOWN_SHADER : UNKNOWN_COMPUTED;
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

static bool is_cpu_work(const struct visit *visit, uint64_t offset)
{
	return is_unexplained(&visit->update, offset) &&
	       (visit->update.facts[offset] & BYTE_CHANGED || visit->fresh);
}

static bool has_cpu_work(const struct visit *visit, uint64_t word)
{
	for (uint64_t at = word; at < word + WORD; at++)
		if (is_cpu_work(visit, at))
			return true;
	return false;
}

/* A byte of a number may be the same in every run by chance, so whole words are given up. */
static void give_up_words(struct plan *plan, struct visit *visit, uint64_t offset)
{
	uint64_t start = offset - offset % WORD, end = start;

	while (end < visit->buffer->size && has_cpu_work(visit, end))
		end += WORD;
	add_fact(visit->update.facts + start, end - start, BYTE_COVERED);
	add_unknown(plan, visit, start, end - start, find_cause(plan, visit, start));
}

/* What a warm-up puts where an input goes is a sample too, even if no option names its file. */
static void mark_earlier_samples(const struct plan *plan, struct visit *visit)
{
	ARRAY_FOR_EACH(placement, plan->placements) {
		const struct port *port = placement->port;

		if (port->role != GR_ROLE_INPUT || !placement->jobs.count ||
		    placement->buffer != visit->update.buffer)
			continue;
		uint8_t *facts = visit->update.facts + (port->address - visit->buffer->address);

		for (uint64_t i = 0, span = port->loop_count ? 0 : port_span(port); i < span; i++)
			facts[i] |= facts[i] & BYTE_CHANGED ? BYTE_VARIES : 0;
	}
}

void explain_variation(struct plan *plan, struct visit *visit)
{
	struct update *update = &visit->update;
	bool traces =
		plan->run_count > 1 && (!visit->in_warm_up || capture_has_weights(plan->capture));
	size_t failures = 0;

	if (visit->in_warm_up)
		mark_earlier_samples(plan, visit);
	ARRAY_FOR_EACH(page, update->pages) {
		if (!page_may_be_unexplained(update, *page))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++) {
			if (!is_cpu_work(visit, at) || (traces && failures < MAX_FAILURES &&
							explain_as_copy(plan, update, at)))
				continue;
			failures++;
			give_up_words(plan, visit, at);
		}
	}
	visit->holds_results = has_unexplained_bytes(update);
}
