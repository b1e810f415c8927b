#include "analysis/results.h"

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "analysis/walk.h"
#include "base/round.h"
#include "recording/operands.h"

/* `job` is the footprint of the first job of the entry, whose action `end` copies the port out. */
static bool is_overwritten(const struct recording *recording, const struct entry *entry,
			   const struct action *end, struct footprint *job)
{
	struct ranges unwritten = { 0 };
	bool clean = true;

	ranges_add_port(&unwritten, &recording->ports.items[end->port]);
	for (const struct action *action = entry->actions.items; clean && action < end; action++) {
		struct effects effects = effects_of(recording, action, job);
		struct ranges rest = { 0 };

		clean = !ranges_meet(&unwritten, &effects.reads) &&
			(action_is_job(action) || !ranges_meet(&unwritten, &effects.writes));
		ranges_add_difference(&rest, &unwritten, &effects.replaces);
		ranges_free(&unwritten);
		unwritten = rest;
		job += action_is_job(action);
		effects_free(&effects);
	}
	clean = clean && !unwritten.list.count;
	ranges_free(&unwritten);
	return clean;
}

/* Finds what is read for certain. That excludes stacks, which a chip may lay out differently. */
static struct ranges find_used(const struct recording *recording, footprint_array *footprints)
{
	struct ranges used = { 0 };

	ARRAY_FOR_EACH(job, *footprints)
		if (job->reads.is_exact)
			ranges_add_all(&used, touched_exactly(&job->reads));
	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add(&used, port->address, port_span(port));
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY)
				ranges_add(&used, action->source, action->size);
	return used;
}

static struct gpu_span longest_of(struct ranges *ranges)
{
	struct gpu_span longest = { 0 };

	ranges_merge(ranges);
	ARRAY_FOR_EACH(range, ranges->list)
		if (range->end - range->start > longest.size)
			longest = (struct gpu_span){ range->start, range->end - range->start };
	return longest;
}

static void add_pages(struct byteset *pages, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		byteset_add(pages, (struct range){ range->start - range->start % GR_PAGE_SIZE,
						   round_up(range->end, GR_PAGE_SIZE) });
}

/* A job that leaves no status shows by its longest run of results that it ran. */
static void note_results(struct job_facts *facts, struct footprint *job, struct ranges *used,
			 struct byteset *touched_pages)
{
	struct ranges unread = { 0 }, results = { 0 }, first = { 0 };

	if (job->writes.is_exact && !job->status.list.count &&
	    !ranges_meet(touched_exactly(&job->writes), &job->control))
		ranges_add_difference(&unread, touched_exactly(&job->writes),
				      touched_at_most(&job->reads));
	ranges_add_common(&results, &unread, used);
	ARRAY_FOR_EACH(range, results.list)
		RANGES_FOR_EACH(part, byteset_first_outside, touched_pages, range->start,
				range->end)
			ranges_add_range(&first, part);
	facts->overwrites = longest_of(&results);
	facts->writes_first = longest_of(&first);
	add_pages(touched_pages, &job->control);
	add_pages(touched_pages, touched_at_most(&job->reads));
	add_pages(touched_pages, touched_at_most(&job->writes));
	ranges_free(&unread);
	ranges_free(&results);
	ranges_free(&first);
}

void recording_find_results(struct recording *recording, footprint_array *footprints)
{
	struct ranges used = find_used(recording, footprints);
	size_t job = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		struct byteset touched_pages = { 0 };

		ARRAY_FOR_EACH(action, entry->actions)
			if (action_is_job(action))
				note_results(&action->facts, &footprints->items[job++], &used,
					     &touched_pages);
		byteset_free(&touched_pages);
	}
	ranges_free(&used);
}

void recording_find_overwritten(struct recording *recording, footprint_array *footprints)
{
	size_t first_job = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			struct port *port = action->opcode == GR_OP_COPY_OUT
						    ? &recording->ports.items[action->port]
						    : NULL;

			if (port && port->role == GR_ROLE_OUTPUT)
				port->is_overwritten = is_overwritten(
					recording, entry, action, footprints->items + first_job);
		}
		first_job += entry_job_count(entry);
	}
}
