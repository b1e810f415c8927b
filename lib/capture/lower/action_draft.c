#include "capture/lower/action_draft.h"

#include <string.h>

#include "base/progress.h"
#include "base/round.h"

enum {
	STAGING_ALIGNMENT = 64
};

static struct action_draft empty_draft(size_t job_count, uint64_t staging_end)
{
	return (struct action_draft){ .jobs = { xcalloc(job_count, sizeof(struct job_actions)),
						job_count, job_count },
				      .staging_end = staging_end };
}

struct action_draft action_draft_start(const placement_array *placements, size_t job_count,
				       uint64_t staging_start)
{
	struct action_draft draft = empty_draft(job_count, staging_start);

	ARRAY_FOR_EACH(placement, *placements)
		ARRAY_PUSH(draft.ports, placement->port);
	return draft;
}

struct action_draft action_draft_continue(const struct action_draft *earlier)
{
	struct action_draft draft = empty_draft(earlier->jobs.count, earlier->staging_end);

	draft.copy_count = earlier->copy_count;
	ARRAY_FOR_EACH(port, earlier->ports)
		ARRAY_PUSH(draft.ports, *port);
	return draft;
}

void action_draft_free(struct action_draft *draft)
{
	ARRAY_FOR_EACH(job, draft->jobs) {
		entry_free(&job->writes);
		entry_free(&job->copies);
		entry_free(&job->before);
		entry_free(&job->after);
	}
	entry_free(&draft->last_of_init);
	ARRAY_FREE(draft->jobs);
	ARRAY_FREE(draft->ports);
}

uint64_t action_draft_take_staging(struct action_draft *draft, uint64_t size)
{
	uint64_t address = draft->staging_end;

	draft->staging_end += round_up(size, STAGING_ALIGNMENT);
	return address;
}

void action_draft_add_copy(struct action_draft *draft, struct entry *list, struct action copy)
{
	progress_show("tracing copy", ++draft->copy_count, 0);
	entry_add(list, copy);
}

/* Where the caller need not supply a port, the user's own values stand in. */
static void add_values(const struct port *port, const struct sighting *sighting,
		       struct entry *entry, size_t job)
{
	const struct match *arrival = sighting->input.matches.items;
	const struct form *form = &sighting->input.forms.items[port->stored_type != port->type];
	size_t size = type_size(form->type), count = form->size / size, span = port_span(port);
	struct action *upload = entry_add_upload(entry, job);

	/* The trace has been seen to hold these very bytes, so they need no copy. */
	if (sighting->declared_in && arrival && arrival->port.address == port->address) {
		uint64_t offset = sighting->declared_in->offset;

		trace_to_upload(sighting->user, arrival->buffer, BEFORE_JOB(arrival->job),
				(struct range){ offset, offset + form->size }, upload);
		return;
	}
	if (!port->loop_count) {
		upload_append(upload, port->address, form->bytes[0], form->size);
		return;
	}
	uint8_t *bytes = xcalloc(span, 1), *used = xcalloc(span + 1, 1);

	for (size_t i = 0; i < count; i++) {
		memcpy(bytes + port_element_offset(port, i), form->bytes[0] + i * size, size);
		memset(used + port_element_offset(port, i), 1, size);
	}
	for (size_t start = 0, length; start < span; start += length + 1) {
		length = strlen((char *)used + start);
		if (length)
			upload_append(upload, port->address + start, bytes + start, length);
	}
	free(bytes);
	free(used);
}

void action_draft_add_copy_in(struct action_draft *draft, struct entry *list,
			      const struct sighting *sighting, size_t job)
{
	const struct port *port = &draft->ports.items[sighting->index];

	if (port->binding != GR_BY_ADDRESS)
		add_values(port, sighting, list, job);
	entry_add(list, (struct action){
				.opcode = GR_OP_COPY_IN, .origin = job, .port = sighting->index });
}
