#include "analysis/flow.h"

#include "analysis/byteset.h"
#include "analysis/walk.h"
#include "recording/operands.h"

static void add_job(struct effects *effects, struct footprint *job)
{
	ranges_add_all(&effects->reads, &job->control);
	ranges_add_all(&effects->reads, touched_at_most(&job->reads));
	ranges_add_all(&effects->writes, &job->status);
	ranges_add_all(&effects->writes, touched_at_most(&job->writes));
	if (job->writes.is_exact)
		ranges_add_all(&effects->replaces, touched_exactly(&job->writes));
}

/* A port that has recorded values need not be supplied, and then they stay. */
static void add_copy_in(struct effects *effects, const struct port *port)
{
	ranges_add_port(&effects->writes, port);
	if (port->binding == GR_BY_ADDRESS)
		ranges_add_all(&effects->replaces, &effects->writes);
}

struct effects effects_of(const struct recording *recording, const struct action *action,
			  struct footprint *job)
{
	struct effects effects = { 0 };

	if (action_is_job(action)) {
		add_job(&effects, job);
	} else if (action->opcode == GR_OP_COPY_IN) {
		add_copy_in(&effects, &recording->ports.items[action->port]);
	} else if (action->opcode == GR_OP_COPY_OUT) {
		ranges_add_port(&effects.reads, &recording->ports.items[action->port]);
	} else {
		ranges_add_written(&effects.writes, action);
		if (action->opcode == GR_OP_MAP)
			ranges_add(&effects.writes, action->address, action->size);
		if (action->opcode == GR_OP_COPY)
			ranges_add(&effects.reads, action->source, action->size);
		ranges_add_all(&effects.replaces, &effects.writes);
	}
	return effects;
}

void effects_free(struct effects *effects)
{
	ranges_free(&effects->reads);
	ranges_free(&effects->writes);
	ranges_free(&effects->replaces);
}

static void follow_entry(const struct recording *recording, const struct entry *entry,
			 struct entry_flow *flow)
{
	struct footprint *job = flow->first_job;
	struct byteset replaced = { 0 };

	ARRAY_FOR_EACH(action, entry->actions) {
		struct effects effects = effects_of(recording, action, job);

		ARRAY_FOR_EACH(range, effects.reads.list)
			RANGES_FOR_EACH(part, byteset_first_outside, &replaced, range->start,
					range->end)
				ranges_add_range(&flow->inherited, part);
		byteset_add_all(&replaced, &effects.replaces);
		ranges_add_all(&flow->replaced, &effects.replaces);
		ranges_add_all(&flow->written, &effects.writes);
		if (action_is_job(action))
			ranges_add_all(&flow->by_jobs, &effects.writes);
		else if (action->opcode == GR_OP_COPY || action->opcode == GR_OP_COPY_IN)
			ranges_add_all(&flow->by_copies, &effects.writes);
		job += action_is_job(action);
		effects_free(&effects);
	}
	ranges_merge(&flow->inherited);
	ranges_merge(&flow->by_jobs);
	ranges_merge(&flow->by_copies);
	ranges_merge(&flow->written);
	byteset_free(&replaced);
}

struct entry_flow *flows_find(const struct recording *recording, footprint_array *footprints)
{
	struct entry_flow *flows = xcalloc(recording->entries.count, sizeof(*flows));
	size_t jobs = 0;

	for (size_t i = 0; i < recording->entries.count; i++) {
		const struct entry *entry = &recording->entries.items[i];

		flows[i].first_job = jobs ? footprints->items + jobs : footprints->items;
		if (!entry_is_init(entry))
			follow_entry(recording, entry, &flows[i]);
		jobs += entry_job_count(entry);
	}
	return flows;
}

void entry_flow_free(struct entry_flow *flow)
{
	ranges_free(&flow->inherited);
	ranges_free(&flow->by_jobs);
	ranges_free(&flow->by_copies);
	ranges_free(&flow->written);
	ranges_free(&flow->replaced);
}

void flows_free(struct entry_flow *flows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		entry_flow_free(&flows[i]);
	free(flows);
}
