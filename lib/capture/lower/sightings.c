#include "capture/lower/sightings.h"

#include "base/bytes.h"
#include "grrec.h"

static bool add_sighting(const struct runs *runs, size_t index, sighting_array *sightings,
			 struct refusal *refusal)
{
	const struct tensor_value *value = &runs->user->values.items[index];
	const struct tensor *tensor = &runs->capture->tensors.items[index];
	size_t size = tensor_is_in(tensor) ? value->in.count : value->out.count;

	if (size % type_size(tensor->port.type))
		return diag_fail(refusal->diag,
				 "port '%s': its %zu bytes are not a whole number of %s "
				 "elements; give its type in a manifest",
				 tensor->port.name, size, type_names[tensor->port.type]);
	if (tensor->port.role == GR_ROLE_STATE && value->out.count != size)
		return diag_fail(refusal->diag,
				 "port '%s': it has %zu bytes going in, but %zu coming "
				 "out; give the input and the output different names",
				 tensor->port.name, size, value->out.count);
	ARRAY_PUSH(*sightings,
		   (struct sighting){
			   .tensor = tensor, .index = index, .size = size, .user = runs->user });
	return true;
}

static const struct mark *declaration_of(const struct runs *runs, const struct tensor *tensor,
					 uint32_t kind)
{
	const struct mark *mark = runs_find_mark(runs, tensor, kind, NULL);

	return mark && mark->is_declared ? mark : NULL;
}

static bool fits(const struct runs *runs, const struct mark *mark, size_t size)
{
	return !mark || range_within(mark->offset, size, runs_buffer(runs, mark->buffer)->size);
}

static bool share_bytes(const struct sighting *one, const struct sighting *other)
{
	const struct mark *ours = one->declared_in, *theirs = other->declared_in;

	return ours && theirs && ours->buffer == theirs->buffer &&
	       ours->jobs_before == theirs->jobs_before &&
	       ranges_overlap(ours->offset, one->size, theirs->offset, other->size);
}

static bool find_declarations(const struct runs *runs, sighting_array *sightings,
			      struct refusal *refusal)
{
	ARRAY_FOR_EACH(sighting, *sightings) {
		const struct tensor *tensor = sighting->tensor;

		if (tensor_is_in(tensor))
			sighting->declared_in = declaration_of(runs, tensor, GRREC_INPUT);
		if (tensor_is_out(tensor))
			sighting->declared_out = declaration_of(runs, tensor, GRREC_OUTPUT);
		if (!fits(runs, sighting->declared_in, sighting->size) ||
		    !fits(runs, sighting->declared_out, sighting->size))
			return diag_fail(refusal->diag,
					 "port '%s': it runs past the end of its buffer",
					 tensor->port.name);
		for (const struct sighting *other = sightings->items; other < sighting; other++)
			if (share_bytes(sighting, other))
				return diag_fail(refusal->diag,
						 "ports '%s' and '%s' are declared to share bytes; "
						 "give each input a place of its own",
						 other->tensor->port.name, tensor->port.name);
	}
	return true;
}

bool declaration_holds(const struct runs *runs, const struct mark *mark, const struct form *form,
		       moment when)
{
	for (size_t run = 0; run < runs->count; run++)
		if (!trace_holds(runs->items[run], mark->buffer, when, mark->offset,
				 form->bytes[run], form->size))
			return false;
	return true;
}

/* A declared input has no arrival if no job lists its buffer while it is there. */
static struct finding find_declared_input(const struct runs *runs, const struct sighting *sighting)
{
	const struct mark *mark = sighting->declared_in;
	const struct trace_buffer *buffer = runs_buffer(runs, mark->buffer);
	size_t next = trace_find_listing(buffer, mark->jobs_before);
	struct finding finding = { .forms = forms_plain(runs, sighting->tensor, true,
							sighting->size) };

	if (next == buffer->listings.count)
		return finding;
	struct match match = { mark->buffer,
			       buffer->listings.items[next].job,
			       { .address = buffer->address + mark->offset,
				 .stored_type = sighting->tensor->port.type } };

	if (declaration_holds(runs, mark, finding.forms.items, BEFORE_JOB(match.job)))
		ARRAY_PUSH(finding.matches, match);
	return finding;
}

bool sightings_find(const struct runs *runs, sighting_array *sightings, struct refusal *refusal)
{
	*sightings = (sighting_array){ 0 };
	for (size_t i = 0; i < runs->capture->tensors.count; i++)
		if (!add_sighting(runs, i, sightings, refusal))
			return false;
	if (!find_declarations(runs, sightings, refusal))
		return false;
	ARRAY_FOR_EACH(sighting, *sightings) {
		if (!tensor_is_in(sighting->tensor))
			continue;
		if (sighting->declared_in)
			sighting->input = find_declared_input(runs, sighting);
		else if (!search_input(runs, sighting->tensor, sighting->size, &sighting->input,
				       refusal))
			return false;
		sighting->size = forms_size(&sighting->input.forms);
	}
	return true;
}

void sightings_free(sighting_array *sightings)
{
	ARRAY_FOR_EACH(sighting, *sightings)
		finding_free(&sighting->input);
	ARRAY_FREE(*sightings);
}
