#include "capture/lower/finish.h"

#include "analysis/flow.h"
#include "analysis/needs.h"
#include "recording/operands.h"

static void bind_by_value(const struct capture *capture, struct recording *recording)
{
	for (size_t i = 0; i < recording->ports.count; i++)
		recording->ports.items[i].binding = capture->tensors.items[i].port.binding;
	ARRAY_FOR_EACH(entry, recording->entries) {
		size_t kept = 0;

		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode != GR_OP_COPY_IN ||
			    recording->ports.items[action->port].binding != GR_BY_VALUE)
				entry->actions.items[kept++] = *action;
		entry->actions.count = kept;
	}
}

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
static struct ranges find_used(struct lowered *lowered)
{
	struct ranges used = { 0 };

	ARRAY_FOR_EACH(job, lowered->footprints)
		if (job->reads.is_exact)
			ranges_add_all(&used, touched_exactly(&job->reads));
	ARRAY_FOR_EACH(port, lowered->recording.ports)
		ranges_add(&used, port->address, port_span(port));
	ARRAY_FOR_EACH(entry, lowered->recording.entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY)
				ranges_add(&used, action->source, action->size);
	return used;
}

/* A job that leaves no status shows by its longest run of results that it ran. */
static void note_overwrites(struct action *action, struct footprint *job, struct ranges *used)
{
	struct ranges unread = { 0 }, results = { 0 };

	if (!job->writes.is_exact || job->status.list.count ||
	    ranges_meet(touched_exactly(&job->writes), &job->control))
		return;
	ranges_add_difference(&unread, touched_exactly(&job->writes), touched_at_most(&job->reads));
	ranges_add_common(&results, &unread, used);
	ranges_merge(&results);
	ARRAY_FOR_EACH(range, results.list) {
		if (range->end - range->start > action->overwrites.size) {
			action->overwrites.address = range->start;
			action->overwrites.size = range->end - range->start;
		}
	}
	ranges_free(&unread);
	ranges_free(&results);
}

static void find_overwritten(struct lowered *lowered)
{
	struct recording *recording = &lowered->recording;
	struct footprint *jobs = lowered->footprints.items;
	size_t first_job = 0, job = 0;
	struct ranges used = find_used(lowered);

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			struct port *port = action->opcode == GR_OP_COPY_OUT
						    ? &recording->ports.items[action->port]
						    : NULL;

			if (port && port->role == GR_ROLE_OUTPUT)
				port->is_overwritten =
					is_overwritten(recording, entry, action, jobs + first_job);
			if (action_is_job(action))
				note_overwrites(action, &jobs[job++], &used);
		}
		first_job = job;
	}
	ranges_free(&used);
}

/* Recovery from a fault puts state ports back as they were, so all state must be in one. */
static void add_state_ports(struct lowered *lowered)
{
	struct recording *recording = &lowered->recording;
	unsigned number = 0;

	ARRAY_FOR_EACH(buffer, recording->buffers) {
		struct port port = { .role = GR_ROLE_STATE,
				     .binding = GR_BY_VALUE,
				     .type = GR_TYPE_UINT8,
				     .stored_type = GR_TYPE_UINT8 };

		RANGES_FOR_EACH(part, ranges_first_inside, &lowered->state, buffer->address,
				buffer->address + buffer->size) {
			port.address = port.rank ? port.address : part.start;
			port.rank = 1;
			port.shape[0] = part.end - port.address;
		}
		while (port.rank && (!port.name || recording_find_port(recording, port.name))) {
			free(port.name);
			port.name = xasprintf("state%u", number++);
		}
		if (port.rank)
			ARRAY_PUSH(recording->ports, port);
	}
}

bool lowered_to_object(const struct capture *capture, struct lowered *lowered,
		       diag_listener *listener, struct recording *object, struct diag *diag)
{
	if (*lowered->why_fixed.text)
		diag_notify(listener, DIAG_WARNING, NULL, "the recording is fixed-address: %s",
			    lowered->why_fixed.text);
	for (size_t i = 0; i < capture->tensors.count; i++)
		lowered->recording.ports.items[i].domain = capture->tensors.items[i].port.domain;
	bind_by_value(capture, &lowered->recording);
	recording_find_needs(&lowered->recording, &lowered->footprints, &lowered->state);
	find_overwritten(lowered);
	add_state_ports(lowered);
	*object = lowered->recording;
	lowered->recording = (struct recording){ 0 };
	return recording_check(object, diag);
}
