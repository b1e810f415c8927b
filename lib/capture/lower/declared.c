/*
 * Places the tensors that the program declares with grrec_input_at() and grrec_output_at(). A
 * declaration counts only as far as every run bears it out.
 */
#include <string.h>

#include "base/bytes.h"
#include "capture/lower/plan.h"
#include "grrec.h"

static const struct mark *declaration_of(const struct plan *plan, const struct tensor *tensor,
					 uint32_t kind)
{
	const struct mark *mark = find_mark(plan, tensor, kind, NULL);

	return mark && mark->is_declared ? mark : NULL;
}

static bool fits(const struct plan *plan, const struct mark *mark, size_t size)
{
	return !mark || range_within(mark->offset, size, plan_buffer(plan, mark->buffer)->size);
}

static bool share_bytes(const struct placement *one, const struct placement *other)
{
	const struct mark *ours = one->declared_in, *theirs = other->declared_in;

	return ours && theirs && ours->buffer == theirs->buffer &&
	       ours->jobs_before == theirs->jobs_before &&
	       ranges_overlap(ours->offset, one->size, theirs->offset, other->size);
}

bool find_declarations(struct plan *plan)
{
	ARRAY_FOR_EACH(placement, plan->placements) {
		const struct tensor *tensor = placement->tensor;

		if (tensor_is_in(tensor))
			placement->declared_in = declaration_of(plan, tensor, GRREC_INPUT);
		if (tensor_is_out(tensor))
			placement->declared_out = declaration_of(plan, tensor, GRREC_OUTPUT);
		if (!fits(plan, placement->declared_in, placement->size) ||
		    !fits(plan, placement->declared_out, placement->size))
			return diag_fail(plan->diag,
					 "port '%s': it runs past the end of its buffer",
					 tensor->port.name);
		for (const struct placement *other = plan->placements.items; other < placement;
		     other++)
			if (share_bytes(placement, other))
				return diag_fail(plan->diag,
						 "ports '%s' and '%s' are declared to share bytes; "
						 "give each input a place of its own",
						 other->tensor->port.name, tensor->port.name);
	}
	return true;
}

static bool is_in_place(const struct plan *plan, const struct mark *mark, const struct form *form,
			moment when)
{
	for (size_t run = 0; run < plan->run_count; run++)
		if (!trace_holds(plan->runs[run], mark->buffer, when, mark->offset,
				 form->bytes[run], form->size))
			return false;
	return true;
}

static void add_match(match_array *matches, const struct placement *placement, uint32_t buffer,
		      size_t job, uint64_t address)
{
	ARRAY_PUSH(*matches,
		   (struct match){ buffer,
				   job,
				   { .address = address, .stored_type = placement->port->type } });
}

void find_declared_arrival(const struct plan *plan, struct placement *placement)
{
	const struct mark *mark = placement->declared_in;
	const struct trace_buffer *buffer = plan_buffer(plan, mark->buffer);
	size_t next = trace_find_listing(buffer, mark->jobs_before);

	if (next == buffer->listings.count)
		return;
	size_t job = buffer->listings.items[next].job;

	if (is_in_place(plan, mark, placement->in.items, BEFORE_JOB(job)))
		add_match(&placement->arrivals, placement, mark->buffer, job,
			  buffer->address + mark->offset);
}

void place_unread_inputs(struct plan *plan)
{
	ARRAY_FOR_EACH(placement, plan->placements) {
		if (!placement->declared_in || placement->port->address)
			continue;
		size_t job = MIN(MAX(placement->declared_in->jobs_before, plan->first_job),
				 plan->end_job - 1);

		placement->port->address = take_staging(plan, placement->size);
		add_copy_in(plan, placement,
			    placement->port->role == GR_ROLE_INPUT ? &plan->steps[job].copies
								   : &plan->last_of_init,
			    job);
	}
}

/* The address of the output within an input that no job reads, or 0. */
static uint64_t find_in_unread_input(const struct plan *plan, const struct placement *output)
{
	ARRAY_FOR_EACH(input, plan->placements) {
		if (!input->declared_in || input->jobs.count ||
		    input->declared_in->buffer != output->declared_out->buffer)
			continue;
		uint64_t offset = output->declared_out->offset - input->declared_in->offset;
		bool same = range_within(offset, output->size, input->size);

		for (size_t run = 0; same && run < plan->run_count; run++)
			same = !memcmp(input->in.items->bytes[run] + offset,
				       output->out.items->bytes[run], output->size);
		if (same)
			return input->port->address + offset;
	}
	return 0;
}

/* The address of a copy of the output if it is the same in every run, or 0. */
static uint64_t upload_if_constant(struct plan *plan, const struct placement *placement, size_t job)
{
	const struct form *form = placement->out.items;

	for (size_t run = 1; run < plan->run_count; run++)
		if (memcmp(form->bytes[run], form->bytes[0], form->size) != 0)
			return 0;
	uint64_t address = take_staging(plan, form->size);

	upload_append(entry_add_upload(&plan->last_of_init, job), address, form->bytes[0],
		      form->size);
	return address;
}

void find_declared_output(struct plan *plan, const struct placement *placement, size_t end_job,
			  match_array *matches)
{
	const struct mark *mark = placement->declared_out;
	const struct trace_buffer *buffer = plan_buffer(plan, mark->buffer);
	size_t listings = trace_find_listing(buffer, end_job);
	size_t job = listings ? buffer->listings.items[listings - 1].job : 0;

	if (listings && is_in_place(plan, mark, placement->out.items, AFTER_JOB(job))) {
		add_match(matches, placement, mark->buffer,
			  job >= plan->first_job ? job : end_job - 1,
			  buffer->address + mark->offset);
		return;
	}
	uint64_t address = find_in_unread_input(plan, placement);

	if (!address)
		address = upload_if_constant(plan, placement, end_job - 1);
	if (address)
		add_match(matches, placement, NO_BUFFER, end_job - 1, address);
}
