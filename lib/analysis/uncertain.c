#include "analysis/uncertain.h"

static bool is_writable(const struct recording *recording, uint64_t address)
{
	const struct region *mapping = regions_find(&recording->mappings, address);

	return mapping && mapping->access & GR_ACCESS_WRITE;
}

static void find_supplied(struct doubt *doubt)
{
	const struct recording *recording = doubt->recording;
	struct ranges ports = { 0 };

	ARRAY_FOR_EACH(port, recording->ports) {
		if (port->role == GR_ROLE_OUTPUT || port->binding == GR_BY_VALUE)
			continue;
		ranges_add(&ports, port->address, port_span(port));
		ranges_add(&doubt->supplied, port->address, port_span(port));
	}
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY &&
			    (is_writable(recording, action->source) ||
			     ranges_touch(&ports, action->source, action->size)))
				ranges_add(&doubt->supplied, action->address, action->size);
	ranges_free(&ports);
}

void doubt_start(struct doubt *doubt, const struct recording *recording)
{
	*doubt = (struct doubt){ .recording = recording };
	find_supplied(doubt);
}

void doubt_free(struct doubt *doubt)
{
	footprints_free(&doubt->footprints);
	ranges_free(&doubt->supplied);
	ranges_free(&doubt->reached);
	ranges_free(&doubt->fresh);
}

void doubt_after_action(struct doubt *doubt, const struct walk *walk)
{
	if (doubt->entry != walk->entry)
		ranges_free(&doubt->fresh);
	doubt->entry = walk->entry;
	ranges_add_written(&doubt->fresh, walk->action);
}

void doubt_after_chain(struct doubt *doubt)
{
	ranges_free(&doubt->fresh);
}

static struct ranges *chain_writes(struct doubt *doubt, size_t chain)
{
	struct diag reported; /* by the lint rules, if a job does not decode */

	if (!doubt->footprints.count)
		footprints_bound(doubt->recording, &doubt->footprints, &reported);
	return touched_at_most(&doubt->footprints.items[chain].writes);
}

/* After `init`, the caller may run entries in any order. */
static void add_writes_of_other_entries(const struct doubt *doubt, struct ranges *written)
{
	if (entry_is_init(doubt->entry))
		return;
	ARRAY_FOR_EACH(entry, doubt->recording->entries)
		if (entry != doubt->entry && !entry_is_init(entry))
			ARRAY_FOR_EACH(action, entry->actions)
				ranges_add_written(written, action);
}

bool doubt_touches(struct doubt *doubt, const struct walk *walk, size_t job, struct ranges *bytes)
{
	struct ranges elsewhere = { 0 };
	bool touches = false;

	while (doubt->chains_reached < walk->job_number)
		ranges_add_all(&doubt->reached, chain_writes(doubt, doubt->chains_reached++));
	add_writes_of_other_entries(doubt, &elsewhere);
	ranges_merge(bytes);
	ARRAY_FOR_EACH(range, bytes->list) {
		uint64_t size = range->end - range->start;

		touches = touches || ranges_touch(&doubt->supplied, range->start, size) ||
			  (job &&
			   ranges_touch(chain_writes(doubt, walk->job_number), range->start, size));
		RANGES_FOR_EACH(old, ranges_first_outside, &doubt->fresh, range->start, range->end)
			touches = touches ||
				  ranges_touch(&doubt->reached, old.start, old.end - old.start) ||
				  ranges_touch(&elsewhere, old.start, old.end - old.start);
	}
	ranges_free(&elsewhere);
	return touches;
}
