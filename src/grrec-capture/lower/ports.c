/* Gives each tensor its place among the matches, or says why it has none. */
#include <inttypes.h>
#include <string.h>

#include "cli/bytes.h"
#include "cli/round.h"
#include "recording/operands.h"
#include "src/grrec-capture/grrec.h"
#include "src/grrec-capture/lower/layout.h"
#include "src/grrec-capture/lower/plan.h"

enum {
	STAGING_ALIGNMENT = 64,
	/* Chance can match a tensor up to this size in a few runs. */
	SMALL_TENSOR_SIZE = 64
};

uint64_t take_staging(struct plan *plan, uint64_t size)
{
	uint64_t address = plan->staging_end;

	plan->staging_end += round_up(size, STAGING_ALIGNMENT);
	return address;
}

static size_t element_count(const struct placement *placement)
{
	return placement->size / type_size(placement->tensor->port.type);
}

static bool not_found(struct plan *plan, const struct placement *placement, bool in)
{
	const struct forms *forms = in ? &placement->in : &placement->out;
	const char *converted = forms->count == 1 ? ""
				: forms->items[1].type == GR_TYPE_FLOAT16
					? ", rounded to the nearest float16"
					: ", widened to float32";

	return diag_fail(
		plan->diag,
		"port '%s': not found in GPU memory. Tried its %zu elements, in %zu run%s, in "
		"all that the %s wrote: as they are%s, dense, padded, strided, packed and in "
		"pieces. If their type is not %s, say so in a manifest. If the CPU %s",
		placement->tensor->port.name, element_count(placement), plan->run_count,
		plan->run_count == 1 ? "" : "s", in ? "CPU" : "GPU", converted,
		type_names[placement->tensor->port.type],
		in ? "changes them first, mark its result with grrec_input()"
		   : "computes them, mark what it starts from with grrec_output()");
}

static bool found_twice(struct plan *plan, const struct placement *placement,
			const struct match *one, const struct match *other)
{
	plan->ambiguous = placement->size <= SMALL_TENSOR_SIZE;
	return diag_fail(plan->diag,
			 "port '%s': found twice in GPU memory: at 0x%" PRIx64 " (%s) and at "
			 "0x%" PRIx64 " (%s). Tried %zu run%s, and both places matched in each. If "
			 "the program does keep two copies, add --accept-twice",
			 placement->tensor->port.name, one->port.address,
			 plan_job_name(plan, one->job).text, other->port.address,
			 plan_job_name(plan, other->job).text, plan->run_count,
			 plan->run_count == 1 ? "" : "s");
}

static bool found_everywhere(struct plan *plan, const struct placement *placement)
{
	plan->ambiguous = true;
	return diag_fail(
		plan->diag,
		"port '%s': found in too many places to tell which is its own. Tried %zu runs, "
		"but its values hardly differ between them; set the inputs' range in a manifest",
		placement->tensor->port.name, plan->run_count);
}

/* A file may hold a tensor for each inference. Then the port is the one after the warm-up. */
static bool take_last_part(const struct plan *plan, struct placement *placement)
{
	size_t parts = plan->capture->warm_up + 1;
	bool can = parts > 1 && element_count(placement) % parts == 0 &&
		   (placement->tensor->port.role == GR_ROLE_INPUT ||
		    placement->tensor->port.role == GR_ROLE_OUTPUT);

	if (can)
		placement->size /= parts;
	return can;
}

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

static bool set_shape(struct plan *plan, const struct placement *placement)
{
	struct port *port = placement->port;

	if (!placement->tensor->has_shape && !port->rank)
		port->shape[port->rank++] = element_count(placement);
	return port_elements(port) == element_count(placement) ||
	       diag_fail(plan->diag,
			 "port '%s': its shape has %" PRIu64
			 " elements, but the program's tensor has %zu",
			 port->name, port_elements(port), element_count(placement));
}

static void set_place(struct placement *placement, const struct match *match)
{
	placement->buffer = match->buffer;
	placement->port->address = match->port.address;
	placement->port->stored_type = match->port.stored_type;
	placement->port->loop_count = match->port.loop_count;
	memcpy(placement->port->loops, match->port.loops, sizeof(match->port.loops));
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

static uint64_t port_index(const struct plan *plan, const struct placement *placement)
{
	return (uint64_t)(placement - plan->placements.items);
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
		memcpy(bytes + layout_offset(port, i), form->bytes[0] + i * size, size);
		memset(used + layout_offset(port, i), 1, size);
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

static void add_copy_out(struct plan *plan, const struct placement *placement, size_t job)
{
	entry_add(&plan->steps[job].after, (struct action){ .opcode = GR_OP_COPY_OUT,
							    .origin = job,
							    .port = port_index(plan, placement) });
}

/* New state that is written elsewhere goes back to where the next step will read it. */
static bool place_state(struct plan *plan, const struct placement *placement,
			const struct match *match)
{
	const struct port *port = placement->port;

	if (!same_layout(port, &match->port) ||
	    (port->address != match->port.address &&
	     (port->loop_count || ranges_overlap(port->address, port_span(port),
						 match->port.address, port_span(port)))))
		return diag_fail(
			plan->diag,
			"%s: the new state '%s' is not laid out like the old; give the input "
			"and the output different names",
			plan_job_name(plan, match->job).text, port->name);
	if (port->address != match->port.address)
		entry_add(&plan->steps[plan->end_job - 1].after,
			  (struct action){ .opcode = GR_OP_COPY,
					   .origin = plan->end_job - 1,
					   .address = port->address,
					   .source = match->port.address,
					   .size = port_span(port) });
	add_copy_out(plan, placement,
		     port->address == match->port.address ? match->job : plan->end_job - 1);
	return true;
}

static bool choose_output(struct plan *plan, struct placement *placement,
			  const match_array *matches)
{
	const struct match *last = &matches->items[matches->count - 1];

	ARRAY_FOR_EACH(match, *matches)
		if (match->port.address != last->port.address &&
		    (!plan->capture->accept_twice ||
		     (placement->size <= SMALL_TENSOR_SIZE && plan->run_count > plan->real_runs)))
			return found_twice(plan, placement, match, last);
	if (placement->port->role == GR_ROLE_STATE)
		return place_state(plan, placement, last);
	set_place(placement, last);
	add_copy_out(plan, placement, last->job);
	return true;
}

static bool gather(struct plan *plan, struct placement *placement, size_t end_job)
{
	for (size_t i = 0; placement->port->role == GR_ROLE_OUTPUT && i < placement->out.count;
	     i++) {
		if (gather_output(plan, placement, &placement->out.items[i], end_job)) {
			add_copy_out(plan, placement, end_job - 1);
			return true;
		}
	}
	if (placement->declared_out)
		return diag_fail(
			plan->diag,
			"port '%s': what grrec_output_at() points at is not as the jobs left "
			"it, and a replay can't redo CPU work; declare what the CPU starts from",
			placement->port->name);
	return not_found(plan, placement, false);
}

static bool take_output(struct plan *plan, struct placement *placement, const match_array *matches,
			size_t end_job)
{
	return set_shape(plan, placement) &&
	       (matches->count ? choose_output(plan, placement, matches)
			       : gather(plan, placement, end_job));
}

static bool search_results(struct plan *plan, struct placement *placement, size_t end_job,
			   match_array *matches)
{
	forms_make(plan, placement, false, &placement->out);
	return search_output(plan, &placement->out, end_job, matches) ||
	       found_everywhere(plan, placement);
}

static bool place_declared_output(struct plan *plan, struct placement *placement)
{
	size_t end_job = MIN(placement->declared_out->jobs_before, plan->end_job);
	match_array matches = { 0 };

	if (end_job <= plan->first_job)
		return diag_fail(plan->diag,
				 "port '%s': no job of the inference comes before "
				 "grrec_output_at(); call it once the jobs have ended",
				 placement->port->name);
	forms_make(plan, placement, false, &placement->out);
	find_declared_output(plan, placement, end_job, &matches);
	bool ok = take_output(plan, placement, &matches, end_job);

	ARRAY_FREE(matches);
	return ok;
}

static bool place_output(struct plan *plan, struct placement *placement)
{
	size_t size = placement->size;
	const struct mark *mark = find_mark(plan, placement->tensor, GRREC_OUTPUT, NULL);
	size_t end_job = mark ? MIN(mark->jobs_before, plan->end_job) : plan->end_job;
	match_array matches = { 0 };
	bool ok = search_results(plan, placement, end_job, &matches) &&
		  (matches.count || !take_last_part(plan, placement) ||
		   search_results(plan, placement, end_job, &matches));

	if (ok && !matches.count && placement->size != size) {
		placement->size = size;
		forms_make(plan, placement, false, &placement->out);
	}
	if (ok && end_job <= plan->first_job)
		ok = not_found(plan, placement, false);
	ok = ok && take_output(plan, placement, &matches, end_job);
	ARRAY_FREE(matches);
	return ok;
}

bool place_outputs(struct plan *plan)
{
	place_unread_inputs(plan);
	ARRAY_FOR_EACH(placement, plan->placements)
		if (tensor_is_out(placement->tensor) &&
		    !(placement->declared_out ? place_declared_output : place_output)(plan,
										      placement))
			return false;
	return true;
}
