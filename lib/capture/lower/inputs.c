#include "capture/lower/inputs.h"

#include "base/bytes.h"
#include "capture/lower/ports.h"

static bool in_descriptors(const struct runs *runs, const struct match *match)
{
	return match->buffer == trace_head_buffer(runs->user, runs->capture->gpu, match->job);
}

/* Each entry that reads an input copies it in, since the caller may run that entry alone. */
static void choose_jobs(const struct runs *runs, const struct partition *partition,
			struct placement *placement, const struct match *first)
{
	const struct sighting *sighting = placement->sighting;
	const struct match *next = first,
			   *end = sighting->input.matches.items + sighting->input.matches.count;
	const struct trace_buffer *buffer = runs_buffer(runs, first->buffer);
	bool is_input = sighting->tensor->port.role == GR_ROLE_INPUT;
	size_t from = is_input ? MAX(first->job, partition->first_job) : first->job, last = from;

	for (size_t i = trace_find_listing(buffer, from); i < buffer->listings.count; i++) {
		size_t job = buffer->listings.items[i].job;
		bool arrives = !placement->jobs.count ||
			       (is_input && entry_start(partition, job) > last &&
				runs_next_change(runs, runs->real_count, first->buffer,
						 AFTER_JOB(last)) > BEFORE_JOB(job));

		for (; next < end && next->job <= job; next++)
			arrives |= next->job == job && next->port.address == first->port.address &&
				   same_layout(&next->port, &first->port);
		if (arrives && job < partition->end_job) {
			ARRAY_PUSH(placement->jobs, job);
			last = job;
		}
	}
}

static bool place_input(const struct runs *runs, const struct partition *partition,
			struct placement *placement, bool staged, struct refusal *refusal)
{
	const struct sighting *sighting = placement->sighting;
	const struct match *first = sighting->input.matches.items;
	const struct match *end = first ? first + sighting->input.matches.count : NULL;
	enum gr_role role = sighting->tensor->port.role;

	/* An input that is not written anew after the warm-up is where it last was. */
	while (role == GR_ROLE_INPUT && first && first + 1 < end &&
	       first->job < partition->first_job)
		first++;
	staged = staged || first == end ||
		 (sighting->declared_in && first->job >= partition->end_job);
	for (const struct match *other = first; other < end && other->job == first->job; other++) {
		if (other != first && !runs->capture->accept_twice &&
		    !in_descriptors(runs, first) && !in_descriptors(runs, other))
			return refuse_found_twice(runs, &sighting->input.forms, first, other,
						  refusal);
		staged = staged || other != first;
	}
	if (staged && role == GR_ROLE_STATE && !sighting->declared_in)
		return first == end ? refuse_not_found(runs, &sighting->input.forms, refusal)
				    : diag_fail(refusal->diag,
						"port '%s': state must be in one place, but the "
						"program makes two copies of it",
						sighting->tensor->port.name);
	placement->is_staged = staged;
	if (!staged) {
		placement->buffer = first->buffer;
		port_take_place(&placement->port, first);
		choose_jobs(runs, partition, placement, first);
	}
	return port_fit_shape(&placement->port, &sighting->input.forms, refusal) &&
	       (staged || placement->jobs.count ||
		refuse_not_found(runs, &sighting->input.forms, refusal));
}

/* The checks supply every port, even one that the object will have only by value. */
static struct port unplaced_port(const struct tensor *tensor)
{
	struct port port = tensor->port;

	port.stored_type = port.type;
	port.domain = (struct domain){ 0 };
	port.binding = port.binding == GR_BY_VALUE ? GR_BY_EITHER : port.binding;
	return port;
}

bool inputs_place(const struct runs *runs, const sighting_array *sightings,
		  const struct partition *partition, unsigned staged_roles,
		  placement_array *placements, struct refusal *refusal)
{
	bool ok = true;

	*placements = (placement_array){ 0 };
	for (size_t i = 0; ok && i < sightings->count; i++) {
		const struct sighting *sighting = &sightings->items[i];
		struct placement placement = { sighting, .port = unplaced_port(sighting->tensor) };
		bool staged = sighting->input.matches.count &&
			      staged_roles & ROLE_BIT(placement.port.role);

		ok = !tensor_is_in(sighting->tensor) ||
		     place_input(runs, partition, &placement, staged, refusal);
		ARRAY_PUSH(*placements, placement);
	}
	return ok;
}

void placements_free(placement_array *placements)
{
	ARRAY_FOR_EACH(placement, *placements)
		ARRAY_FREE(placement->jobs);
	ARRAY_FREE(*placements);
}
