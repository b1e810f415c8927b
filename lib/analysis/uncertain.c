#include "analysis/uncertain.h"

static bool is_writable(const struct recording *recording, uint64_t address)
{
	const struct region *mapping = regions_find(&recording->mappings, address);

	return mapping && mapping->access & GR_ACCESS_WRITE;
}

static void find_supplied(struct uncertain_bytes *uncertain)
{
	const struct recording *recording = uncertain->recording;
	struct ranges ports = { 0 };

	ARRAY_FOR_EACH(port, recording->ports) {
		if (port->role == GR_ROLE_OUTPUT || port->binding == GR_BY_VALUE)
			continue;
		ranges_add(&ports, port->address, port_span(port));
		ranges_add(&uncertain->supplied, port->address, port_span(port));
	}
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY &&
			    (is_writable(recording, action->source) ||
			     ranges_touch(&ports, action->source, action->size)))
				ranges_add(&uncertain->supplied, action->address, action->size);
	ranges_free(&ports);
}

void uncertain_bytes_start(struct uncertain_bytes *uncertain, const struct recording *recording)
{
	*uncertain = (struct uncertain_bytes){ .recording = recording };
	find_supplied(uncertain);
}

void uncertain_bytes_free(struct uncertain_bytes *uncertain)
{
	footprints_free(&uncertain->footprints);
	ranges_free(&uncertain->supplied);
	ranges_free(&uncertain->reached);
	ranges_free(&uncertain->fresh);
}

void uncertain_bytes_after_action(struct uncertain_bytes *uncertain, const struct walk *walk)
{
	if (uncertain->entry != walk->entry)
		ranges_free(&uncertain->fresh);
	uncertain->entry = walk->entry;
	ranges_add_written(&uncertain->fresh, walk->action);
}

void uncertain_bytes_after_chain(struct uncertain_bytes *uncertain)
{
	ranges_free(&uncertain->fresh);
}

static struct ranges *chain_writes(struct uncertain_bytes *uncertain, size_t chain)
{
	struct diag reported; /* by the lint rules, if a job does not decode */

	if (!uncertain->footprints.count)
		footprints_bound(uncertain->recording, &uncertain->footprints, &reported);
	return touched_at_most(&uncertain->footprints.items[chain].writes);
}

/* After `init`, the caller may run entries in any order. */
static void add_writes_of_other_entries(const struct uncertain_bytes *uncertain,
					struct ranges *written)
{
	if (entry_is_init(uncertain->entry))
		return;
	ARRAY_FOR_EACH(entry, uncertain->recording->entries)
		if (entry != uncertain->entry && !entry_is_init(entry))
			ARRAY_FOR_EACH(action, entry->actions)
				ranges_add_written(written, action);
}

bool uncertain_bytes_touch(struct uncertain_bytes *uncertain, const struct walk *walk, size_t job,
			   struct ranges *bytes)
{
	struct ranges elsewhere = { 0 };
	bool touches = false;

	while (uncertain->chains_reached < walk->job_number)
		ranges_add_all(&uncertain->reached,
			       chain_writes(uncertain, uncertain->chains_reached++));
	add_writes_of_other_entries(uncertain, &elsewhere);
	ranges_merge(bytes);
	ARRAY_FOR_EACH(range, bytes->list) {
		uint64_t size = range->end - range->start;

		touches = touches || ranges_touch(&uncertain->supplied, range->start, size) ||
			  (job && ranges_touch(chain_writes(uncertain, walk->job_number),
					       range->start, size));
		RANGES_FOR_EACH(old, ranges_first_outside, &uncertain->fresh, range->start,
				range->end)
			touches =
				touches ||
				ranges_touch(&uncertain->reached, old.start, old.end - old.start) ||
				ranges_touch(&elsewhere, old.start, old.end - old.start);
	}
	ranges_free(&elsewhere);
	return touches;
}
