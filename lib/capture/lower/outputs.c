#include "capture/lower/outputs.h"

#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "capture/lower/facts.h"
#include "capture/lower/pieces.h"
#include "capture/lower/ports.h"
#include "grrec.h"

struct placer {
	const struct runs *runs;
	const struct partition *partition;
	const placement_array *placements;
	struct action_draft *draft;
	struct refusal *refusal;
};

static struct port *port_of(const struct placer *placer, const struct sighting *sighting)
{
	return &placer->draft->ports.items[sighting->index];
}

static void add_copy_out(const struct placer *placer, const struct sighting *output, size_t job)
{
	entry_add(
		&placer->draft->jobs.items[job].after,
		(struct action){ .opcode = GR_OP_COPY_OUT, .origin = job, .port = output->index });
}

/* New state that is written elsewhere goes back to where the next step will read it. */
static bool place_state(const struct placer *placer, const struct sighting *output,
			const struct match *match)
{
	const struct port *port = port_of(placer, output);
	size_t last_job = placer->partition->end_job - 1;

	if (!same_layout(port, &match->port) ||
	    (port->address != match->port.address &&
	     (port->loop_count || ranges_overlap(port->address, port_span(port),
						 match->port.address, port_span(port)))))
		return diag_fail(
			placer->refusal->diag,
			"%s: the new state '%s' is not laid out like the old; give the input "
			"and the output different names",
			runs_job_name(placer->runs, match->job).text, port->name);
	if (port->address != match->port.address)
		entry_add(
			&placer->draft->jobs.items[last_job].after,
			copy_action(last_job, port->address, match->port.address, port_span(port)));
	add_copy_out(placer, output, port->address == match->port.address ? match->job : last_job);
	return true;
}

static bool choose_match(const struct placer *placer, const struct sighting *output,
			 const struct finding *finding)
{
	const struct runs *runs = placer->runs;
	const struct match *last = &finding->matches.items[finding->matches.count - 1];
	bool may_be_chance =
		forms_size(&finding->forms) <= SMALL_TENSOR_SIZE && runs_have_probe(runs);

	ARRAY_FOR_EACH(match, finding->matches)
		if (match->port.address != last->port.address &&
		    (!runs->capture->accept_twice || may_be_chance))
			return refuse_found_twice(runs, &finding->forms, match, last,
						  placer->refusal);
	if (output->tensor->port.role == GR_ROLE_STATE)
		return place_state(placer, output, last);
	port_take_place(port_of(placer, output), last);
	add_copy_out(placer, output, last->job);
	return true;
}

static bool varies(const struct piece *piece)
{
	const struct form *form = piece->to.form;

	for (size_t run = 1; run < piece->runs->count; run++)
		if (memcmp(form->bytes[run] + piece->to.offset, form->bytes[0] + piece->to.offset,
			   piece->size) != 0)
			return true;
	return false;
}

/* Collects an output in staging memory. Returns false unless all of it is plain copies. */
static bool gather_form(const struct placer *placer, struct port *port, const struct form *form,
			size_t end_job)
{
	ARRAY(struct piece) pieces = { 0 };
	uint8_t *facts = xcalloc(form->size, 1);
	uint64_t done = 0;

	while (done < form->size && placer->draft->copy_count + pieces.count < MAX_COPIES) {
		struct piece piece = { placer->runs, .to = { .form = form, .offset = done },
				       .size = MIN(MIN(sizeof(uint32_t), type_size(form->type)),
						   form->size - done),
				       .facts = facts };

		progress_show("gathering an output, byte", done, form->size);
		if (piece.size == 1)
			piece.size = MIN(sizeof(uint32_t), form->size - done);
		if (!varies(&piece) || !piece_find_in_history(&piece, AFTER_JOB(end_job - 1)))
			break;
		/* Chance may match part of the next element. */
		piece.size -= (piece.to.offset + piece.size) %
			      MIN(sizeof(uint32_t), type_size(form->type));
		memset(facts + piece.to.offset, BYTE_COVERED, piece.size);
		done = piece.to.offset + piece.size;
		ARRAY_PUSH(pieces, piece);
	}
	if (done == form->size) {
		port->address = action_draft_take_staging(placer->draft, form->size);
		port->stored_type = form->type;
		ARRAY_FOR_EACH(piece, pieces)
			piece_save(piece, port->address + piece->to.offset, placer->draft);
	}
	ARRAY_FREE(pieces);
	free(facts);
	return done == form->size;
}

static bool gather(const struct placer *placer, const struct sighting *output,
		   const struct forms *forms, size_t end_job)
{
	struct port *port = port_of(placer, output);

	for (size_t i = 0; port->role == GR_ROLE_OUTPUT && i < forms->count; i++) {
		if (gather_form(placer, port, &forms->items[i], end_job)) {
			add_copy_out(placer, output, end_job - 1);
			return true;
		}
	}
	if (output->declared_out)
		return diag_fail(
			placer->refusal->diag,
			"port '%s': what grrec_output_at() points at is not as the jobs left "
			"it, and a replay can't redo CPU work; declare what the CPU starts from",
			port->name);
	return refuse_not_found(placer->runs, forms, placer->refusal);
}

static bool take_output(const struct placer *placer, const struct sighting *output,
			const struct finding *finding, size_t end_job)
{
	return port_fit_shape(port_of(placer, output), &finding->forms, placer->refusal) &&
	       (finding->matches.count ? choose_match(placer, output, finding)
				       : gather(placer, output, &finding->forms, end_job));
}

/* Gives the address of a declared output within an input that no job reads, or else 0. */
static uint64_t find_in_unread_input(const struct placer *placer, const struct sighting *output,
				     const struct form *form)
{
	ARRAY_FOR_EACH(placement, *placer->placements) {
		const struct sighting *input = placement->sighting;

		if (!input->declared_in || placement->jobs.count ||
		    input->declared_in->buffer != output->declared_out->buffer)
			continue;
		uint64_t offset = output->declared_out->offset - input->declared_in->offset;
		bool same = range_within(offset, output->size, input->size);

		for (size_t run = 0; same && run < placer->runs->count; run++)
			same = !memcmp(input->input.forms.items->bytes[run] + offset,
				       form->bytes[run], output->size);
		if (same)
			return port_of(placer, input)->address + offset;
	}
	return 0;
}

/* Uploads an output that is the same in every run, and gives its address; or else gives 0. */
static uint64_t upload_if_constant(const struct placer *placer, const struct form *form, size_t job)
{
	for (size_t run = 1; run < placer->runs->count; run++)
		if (memcmp(form->bytes[run], form->bytes[0], form->size) != 0)
			return 0;
	uint64_t address = action_draft_take_staging(placer->draft, form->size);

	upload_append(entry_add_upload(&placer->draft->last_of_init, job), address, form->bytes[0],
		      form->size);
	return address;
}

/* A declared output has no match if the CPU put it there, from something other than constants. */
static struct finding find_declared_output(const struct placer *placer,
					   const struct sighting *output, size_t end_job)
{
	const struct mark *mark = output->declared_out;
	const struct trace_buffer *buffer = runs_buffer(placer->runs, mark->buffer);
	size_t listings = trace_find_listing(buffer, end_job);
	size_t job = listings ? buffer->listings.items[listings - 1].job : 0;
	struct finding finding = { .forms = forms_plain(placer->runs, output->tensor, false,
							output->size) };
	const struct form *form = finding.forms.items;
	struct match match = { NO_BUFFER, end_job - 1, { .stored_type = form->type } };

	if (listings && declaration_holds(placer->runs, mark, form, AFTER_JOB(job))) {
		match.buffer = mark->buffer;
		match.job = job >= placer->partition->first_job ? job : end_job - 1;
		match.port.address = buffer->address + mark->offset;
	} else {
		match.port.address = find_in_unread_input(placer, output, form);
		if (!match.port.address)
			match.port.address = upload_if_constant(placer, form, end_job - 1);
	}
	if (match.buffer != NO_BUFFER || match.port.address)
		ARRAY_PUSH(finding.matches, match);
	return finding;
}

static bool place_declared_output(const struct placer *placer, const struct sighting *output)
{
	size_t end_job = MIN(output->declared_out->jobs_before, placer->partition->end_job);

	if (end_job <= placer->partition->first_job)
		return diag_fail(placer->refusal->diag,
				 "port '%s': no job of the inference comes before "
				 "grrec_output_at(); call it once the jobs have ended",
				 output->tensor->port.name);
	struct finding finding = find_declared_output(placer, output, end_job);
	bool ok = take_output(placer, output, &finding, end_job);

	finding_free(&finding);
	return ok;
}

static bool place_searched_output(const struct placer *placer, const struct sighting *output)
{
	const struct partition *partition = placer->partition;
	const struct mark *mark = runs_find_mark(placer->runs, output->tensor, GRREC_OUTPUT, NULL);
	size_t end_job = mark ? MIN(mark->jobs_before, partition->end_job) : partition->end_job;
	struct finding finding;
	bool ok = search_output(placer->runs, output->tensor, output->size, partition->first_job,
				end_job, &finding, placer->refusal) &&
		  (end_job > partition->first_job ||
		   refuse_not_found(placer->runs, &finding.forms, placer->refusal)) &&
		  take_output(placer, output, &finding, end_job);

	finding_free(&finding);
	return ok;
}

/* A declared input that no job and no copy reads still needs memory, and an output may be in it. */
static void place_unread_input(const struct placer *placer, const struct sighting *input)
{
	struct action_draft *draft = placer->draft;
	struct port *port = port_of(placer, input);
	size_t job = MIN(MAX(input->declared_in->jobs_before, placer->partition->first_job),
			 placer->partition->end_job - 1);

	port->address = action_draft_take_staging(draft, input->size);
	action_draft_add_copy_in(draft,
				 port->role == GR_ROLE_INPUT ? &draft->jobs.items[job].copies
							     : &draft->last_of_init,
				 input, job);
}

bool outputs_place(const struct runs *runs, const struct partition *partition,
		   const placement_array *placements, const struct action_draft *earlier,
		   struct action_draft *draft, struct refusal *refusal)
{
	const struct placer placer = { runs, partition, placements, draft, refusal };

	*draft = action_draft_continue(earlier);
	ARRAY_FOR_EACH(placement, *placements)
		if (placement->sighting->declared_in &&
		    !port_of(&placer, placement->sighting)->address)
			place_unread_input(&placer, placement->sighting);
	ARRAY_FOR_EACH(placement, *placements) {
		const struct sighting *output = placement->sighting;

		if (tensor_is_out(output->tensor) &&
		    !(output->declared_out ? place_declared_output : place_searched_output)(&placer,
											    output))
			return false;
	}
	return true;
}
