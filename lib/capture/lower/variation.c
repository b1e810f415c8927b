#include "capture/lower/variation.h"

#include "base/bytes.h"
#include "capture/trace/jobs.h"
#include "capture/trace/spot.h"

enum {
	/* A search for a copy that finds none is slow, so a visit gives up after this many. */
	MAX_FAILURES = 16
};

bool port_arrives(const struct placement *placement, const struct visit *visit)
{
	if (placement->buffer == visit->id)
		ARRAY_FOR_EACH(job, placement->jobs)
			if (*job == visit->job)
				return true;
	return false;
}

static void cover_port(const struct visit *visit, struct byte_facts *known, const struct port *port)
{
	uint8_t *facts = known->facts + (port->address - visit->buffer->address);
	uint64_t count = port_elements(port);

	if (!port->loop_count)
		add_fact(facts, port_span(port), BYTE_COVERED);
	for (uint64_t i = 0; port->loop_count && i < count; i++)
		add_fact(facts + port_element_offset(port, i), type_size(port->stored_type),
			 BYTE_COVERED);
}

static bool page_stays_put(const struct visit *visit, const struct trace *run, const uint8_t *facts,
			   uint64_t start, uint64_t end)
{
	const uint8_t *first = trace_bytes(run, visit->id, BEFORE_JOB(visit->job), start);
	const uint8_t *last =
		trace_bytes(run, visit->id, AFTER_JOB(visit->partition->end_job - 1), start);

	for (uint64_t i = 0; first != last && i < end - start; i++)
		if (first[i] != last[i] && facts[start + i] & BYTE_COVERED)
			return false;
	return true;
}

/* Tells whether nothing will overwrite a weight, so that `init` can copy it in once. */
static bool stays_put(const struct visit *visit, const struct byte_facts *known,
		      const struct port *port)
{
	uint64_t start = port->address - visit->buffer->address, end = start + port_span(port);

	for (uint64_t at = start, next; at < end; at = next) {
		next = MIN(end, at - at % GPU_PAGE_SIZE + GPU_PAGE_SIZE);
		for (size_t run = 0; run < visit->runs->real_count; run++)
			if (!page_stays_put(visit, visit->runs->items[run], known->facts, at, next))
				return false;
	}
	return true;
}

bool copy_ports_in(const struct visit *visit, struct byte_facts *known, struct action_draft *draft,
		   struct refusal *refusal)
{
	size_t job = visit->job;

	ARRAY_FOR_EACH(placement, *visit->placements) {
		if (!port_arrives(placement, visit))
			continue;
		const struct port *port = &placement->port;

		cover_port(visit, known, port);
		bool once = visit->first_after_init && placement->jobs.count == 1 &&
			    (port->role == GR_ROLE_STATE ||
			     (port->role == GR_ROLE_WEIGHT && stays_put(visit, known, port)));

		if (port->role == GR_ROLE_STATE && !once)
			return diag_fail(
				refusal->diag,
				"%s: state '%s' can't stay on the GPU, because its buffer "
				"holds other data at other times; give it a buffer of its own",
				runs_job_name(visit->runs, job).text, port->name);
		action_draft_add_copy_in(
			draft, once ? &draft->last_of_init : &draft->jobs.items[job].copies,
			placement->sighting, job);
	}
	return true;
}

static bool differs_on_same_input(const struct visit *visit, uint64_t offset)
{
	uint8_t word[WORD];

	if (!visit->runs->moved)
		return false;
	trace_read(visit->runs->unmoved, visit->id, BEFORE_JOB(visit->job), offset, word, WORD);
	return !trace_holds(visit->runs->moved, visit->id, BEFORE_JOB(visit->job), offset, word,
			    WORD);
}

/* A GPU with no execute bit has no flag on such a buffer, so the chain is asked too. */
static bool holds_shaders(const struct visit *visit)
{
	return has_shader_in(visit->chain, visit->buffer) ||
	       visit->buffer->flags & DRM_BUFFER_EXECUTABLE;
}

static enum unknown_cause find_cause(const struct visit *visit, uint64_t offset, size_t copy_count)
{
	if (visit->in_warm_up)
		return UNKNOWN_WARM_UP;
	if (copy_count >= MAX_COPIES)
		return UNKNOWN_TOO_SCATTERED;
	if (differs_on_same_input(visit, offset))
		return UNKNOWN_UNREPEATABLE;
	return holds_shaders(visit) && !visit->is_head ? UNKNOWN_SHADER : UNKNOWN_COMPUTED;
}

static bool page_may_be_unexplained(const struct byte_facts *known, size_t page)
{
	struct page_facts facts = page_facts(known->facts + page * GPU_PAGE_SIZE);

	return facts.any & BYTE_VARIES && !(facts.all & BYTE_COVERED);
}

static bool is_unexplained(const struct byte_facts *known, uint64_t offset)
{
	return (known->facts[offset] & (BYTE_VARIES | BYTE_COVERED)) == BYTE_VARIES;
}

bool holds_results(const struct byte_facts *known)
{
	ARRAY_FOR_EACH(page, known->pages) {
		if (!page_may_be_unexplained(known, *page))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++)
			if (is_unexplained(known, at))
				return true;
	}
	return false;
}

static bool is_cpu_work(const struct visit *visit, const struct byte_facts *known, uint64_t offset)
{
	return is_unexplained(known, offset) &&
	       (known->facts[offset] & BYTE_CHANGED || visit->fresh);
}

static bool has_cpu_work(const struct visit *visit, const struct byte_facts *known, uint64_t word)
{
	for (uint64_t at = word; at < word + WORD; at++)
		if (is_cpu_work(visit, known, at))
			return true;
	return false;
}

/* A byte of a number may be the same in every run by chance, so whole words are given up. */
static void give_up_words(const struct visit *visit, struct byte_facts *known, uint64_t offset,
			  size_t copy_count, unknown_array *unknowns)
{
	uint64_t start = offset - offset % WORD, end = start;

	while (end < visit->buffer->size && has_cpu_work(visit, known, end))
		end += WORD;
	add_fact(known->facts + start, end - start, BYTE_COVERED);
	unknowns_add(unknowns, visit, start, end - start, find_cause(visit, start, copy_count));
}

/* What a warm-up puts where an input goes is a sample too, even if no option names its file. */
static void mark_earlier_samples(const struct visit *visit, struct byte_facts *known)
{
	ARRAY_FOR_EACH(placement, *visit->placements) {
		const struct port *port = &placement->port;

		if (port->role != GR_ROLE_INPUT || !placement->jobs.count ||
		    placement->buffer != visit->id)
			continue;
		uint8_t *facts = known->facts + (port->address - visit->buffer->address);

		for (uint64_t i = 0, span = port->loop_count ? 0 : port_span(port); i < span; i++)
			facts[i] |= facts[i] & BYTE_CHANGED ? BYTE_VARIES : 0;
	}
}

void explain_variation(const struct visit *visit, struct byte_facts *known,
		       const struct copier *copier, unknown_array *unknowns)
{
	bool seeks_copies = visit->runs->count > 1 &&
			    (!visit->in_warm_up || capture_has_weights(visit->runs->capture));
	size_t failures = 0;

	if (visit->in_warm_up)
		mark_earlier_samples(visit, known);
	ARRAY_FOR_EACH(page, known->pages) {
		if (!page_may_be_unexplained(known, *page))
			continue;
		for (uint64_t at = *page * GPU_PAGE_SIZE; at < (*page + 1) * GPU_PAGE_SIZE; at++) {
			if (!is_cpu_work(visit, known, at) ||
			    (seeks_copies && failures < MAX_FAILURES &&
			     explain_as_copy(visit, known, at, copier)))
				continue;
			failures++;
			give_up_words(visit, known, at, copier->draft->copy_count, unknowns);
		}
	}
}
