/* Gives each output its place among the matches, and copies it out. */
#include "base/bytes.h"
#include "capture/lower/ports.h"
#include "grrec.h"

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
			  copy_action(plan->end_job - 1, port->address, match->port.address,
				      port_span(port)));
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
		     (placement->size <= SMALL_TENSOR_SIZE && plan_has_probe(plan))))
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
