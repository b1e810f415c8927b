/* Gives each input its place among the matches, and chooses when it is copied in. */
#include <string.h>

#include "base/bytes.h"
#include "capture/lower/ports.h"

static bool search_arrivals(struct plan *plan, struct placement *placement)
{
	forms_make(plan, placement, true, &placement->in);
	return search_input(plan, &placement->in, &placement->arrivals) ||
	       found_everywhere(plan, placement);
}

bool find_arrivals(struct plan *plan)
{
	ARRAY_FOR_EACH(placement, plan->placements) {
		size_t size = placement->size;

		if (!tensor_is_in(placement->tensor))
			continue;
		if (placement->declared_in) {
			forms_make(plan, placement, true, &placement->in);
			find_declared_arrival(plan, placement);
			continue;
		}
		if (!search_arrivals(plan, placement) ||
		    (!placement->arrivals.count && take_last_part(plan, placement) &&
		     !search_arrivals(plan, placement)))
			return false;
		if (!placement->arrivals.count && placement->size != size) {
			placement->size = size;
			forms_make(plan, placement, true, &placement->in);
		}
	}
	return true;
}

static bool in_descriptors(const struct plan *plan, const struct match *match)
{
	return match->buffer == trace_head_buffer(plan->user, plan->capture->gpu, match->job);
}

/* Each entry that reads an input copies it in, since the caller may run that entry alone. */
static void choose_jobs(const struct plan *plan, struct placement *placement,
			const struct match *first)
{
	const struct match *next = first,
			   *end = placement->arrivals.items + placement->arrivals.count;
	const struct trace_buffer *buffer = plan_buffer(plan, first->buffer);
	bool is_input = placement->tensor->port.role == GR_ROLE_INPUT;
	size_t from = is_input ? MAX(first->job, plan->first_job) : first->job, last = from;

	for (size_t i = trace_find_listing(buffer, from); i < buffer->listings.count; i++) {
		size_t job = buffer->listings.items[i].job;
		bool arrives = !placement->jobs.count ||
			       (is_input && entry_start(plan, job) > last &&
				next_change(plan, plan->real_runs, first->buffer, AFTER_JOB(last)) >
					BEFORE_JOB(job));

		for (; next < end && next->job <= job; next++)
			arrives |= next->job == job && next->port.address == first->port.address &&
				   same_layout(&next->port, &first->port);
		if (arrives && job < plan->end_job) {
			ARRAY_PUSH(placement->jobs, job);
			last = job;
		}
	}
}

static bool place_input(struct plan *plan, struct placement *placement, bool staged)
{
	const struct match *first = placement->arrivals.items;
	const struct match *end = first ? first + placement->arrivals.count : NULL;
	enum gr_role role = placement->tensor->port.role;

	/* Past the warm-up. If the input is not written anew there, it is where it last was. */
	while (role == GR_ROLE_INPUT && first && first + 1 < end && first->job < plan->first_job)
		first++;
	staged = staged || first == end || (placement->declared_in && first->job >= plan->end_job);
	for (const struct match *other = first; other < end && other->job == first->job; other++) {
		if (other != first && !plan->capture->accept_twice &&
		    !in_descriptors(plan, first) && !in_descriptors(plan, other))
			return found_twice(plan, placement, first, other);
		staged = staged || other != first;
	}
	if (staged && role == GR_ROLE_STATE && !placement->declared_in)
		return first == end ? not_found(plan, placement, true)
				    : diag_fail(plan->diag,
						"port '%s': state must be in one place, but the "
						"program makes two copies of it",
						placement->tensor->port.name);
	placement->staged = staged;
	if (!staged) {
		set_place(placement, first);
		choose_jobs(plan, placement, first);
	}
	return set_shape(plan, placement) &&
	       (staged || placement->jobs.count || not_found(plan, placement, true));
}

bool place_inputs(struct plan *plan, unsigned staged_roles)
{
	ARRAY_FOR_EACH(placement, plan->placements)
		if (tensor_is_in(placement->tensor) &&
		    !place_input(plan, placement,
				 placement->arrivals.count &&
					 staged_roles & ROLE_BIT(placement->tensor->port.role)))
			return false;
	return true;
}

bool check_staged_inputs(struct plan *plan, size_t job)
{
	ARRAY_FOR_EACH(placement, plan->placements)
		if (placement->staged && !placement->declared_in && !placement->arrivals.count &&
		    (!placement->staged_bytes ||
		     (placement->staged_job == job &&
		      placement->staged_bytes < port_span(placement->port))))
			return not_found(plan, placement, true);
	return true;
}

/* Where the caller need not supply a port, the user's own values stand in. */
static void add_values(const struct placement *placement, struct entry *entry, size_t job)
{
	const struct port *port = placement->port;
	const struct form *form = &placement->in.items[port->stored_type != port->type];
	size_t size = type_size(form->type), count = form->size / size, span = port_span(port);
	struct action *upload = entry_add_upload(entry, job);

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

void add_copy_in(const struct plan *plan, const struct placement *placement, struct entry *entry,
		 size_t job)
{
	if (placement->port->binding != GR_BY_ADDRESS)
		add_values(placement, entry, job);
	entry_add(entry, (struct action){ .opcode = GR_OP_COPY_IN,
					  .origin = job,
					  .port = port_index(plan, placement) });
}
