#include "capture/lower/copies.h"

#include "base/bytes.h"
#include "capture/lower/pieces.h"

enum {
	/* In a tensor larger than this, one byte would match by chance in a few runs. */
	FEW_BYTES = 256
};

/*
 * A declared input may be one that nothing reads. State is then copied in only once, and a few
 * runs can't tell a copy of a bool from a flag that the CPU computed.
 */
static bool can_be_copied(const struct placement *placement)
{
	return placement->is_staged &&
	       !(placement->sighting->declared_in &&
		 (placement->port.role == GR_ROLE_STATE || placement->port.type == GR_TYPE_BOOL));
}

static const struct sighting *find_in_staged(const struct visit *visit,
					     const struct action_draft *draft, struct piece *piece)
{
	bool weights_only = visit->job < visit->partition->first_job;

	ARRAY_FOR_EACH(placement, *visit->placements) {
		const struct forms *forms = &placement->sighting->input.forms;
		const struct port *port = &draft->ports.items[placement->sighting->index];

		if (!can_be_copied(placement) || (weights_only && port->role != GR_ROLE_WEIGHT))
			continue;
		for (size_t i = 0; i < forms->count; i++) {
			const struct form *form = &forms->items[i];

			if ((!port->address || port->stored_type == form->type) &&
			    (piece->size >= type_size(form->type) ||
			     piece->size == sizeof(uint32_t)) &&
			    (piece->size > 1 || form->size <= FEW_BYTES) &&
			    piece_find_in_form(piece, form))
				return placement->sighting;
		}
	}
	return NULL;
}

static uint64_t source_in_history(const struct visit *visit, const struct piece *piece,
				  struct action_draft *draft)
{
	const struct runs *runs = visit->runs;
	const struct trace_buffer *buffer = runs_buffer(runs, piece->from.buffer);
	size_t next = trace_find_listing(buffer, JOB_OF_MOMENT(piece->from.when) + 1);
	size_t job = visit->job;
	/* The source is intact if no job has listed it since, or only this one, with no write. */
	bool intact =
		!MOMENT_IS_CPUS(piece->from.when) && piece->from.buffer != piece->to.buffer &&
		(next == buffer->listings.count || buffer->listings.items[next].job > job ||
		 (buffer->listings.items[next].job == job && !buffer->listings.items[next].fresh &&
		  entry_start(visit->partition, job) <= JOB_OF_MOMENT(piece->from.when) &&
		  runs_next_change(runs, runs->count, piece->from.buffer, piece->to.when) !=
			  piece->to.when));

	if (intact)
		return piece_end_address(runs, &piece->from);
	uint64_t staging = action_draft_take_staging(draft, piece->size);

	piece_save(piece, staging, draft);
	return staging;
}

static uint64_t source_in_staged(const struct visit *visit, const struct sighting *input,
				 const struct piece *piece, const struct copier *copier)
{
	size_t job = visit->job, entries = entries_begun(visit->partition, job);
	struct action_draft *draft = copier->draft;
	struct entry *copies = &draft->jobs.items[job].copies;
	struct port *port = &draft->ports.items[input->index];
	struct staged_use *use = &copier->uses[input->index];
	bool is_new = !port->address;

	if (is_new) {
		port->address = action_draft_take_staging(draft, piece->from.form->size);
		port->stored_type = piece->from.form->type;
		use->first_job = job;
	}
	if (port->role == GR_ROLE_WEIGHT && is_new)
		action_draft_add_copy_in(draft, entries ? &draft->last_of_init : copies, input,
					 job);
	else if (port->role != GR_ROLE_WEIGHT && (is_new || use->entries != entries))
		action_draft_add_copy_in(draft, copies, input, job);
	use->entries = entries;
	use->bytes += piece->size;
	return port->address + piece->from.offset;
}

/* Starts a piece at the aligned word that has this byte, or failing that at the byte. */
static bool start_piece(struct piece *piece, uint64_t offset, uint64_t size, bool aligned)
{
	piece->to.offset = aligned ? offset - offset % size : offset;
	piece->size = size;
	return (aligned || offset % size) &&
	       range_within(piece->to.offset, size, piece_end_size(piece->runs, &piece->to));
}

static uint64_t find_source(const struct visit *visit, struct piece *piece,
			    const struct copier *copier)
{
	const struct sighting *staged = find_in_staged(visit, copier->draft, piece);

	if (staged)
		return source_in_staged(visit, staged, piece, copier);
	if (piece->size > 1 && piece_find_in_history(piece, piece->to.when - 1))
		return source_in_history(visit, piece, copier->draft);
	return 0;
}

bool explain_as_copy(const struct visit *visit, struct byte_facts *known, uint64_t offset,
		     const struct copier *copier)
{
	struct action_draft *draft = copier->draft;
	struct piece piece = { visit->runs,
			       .to = { .buffer = visit->id, .when = BEFORE_JOB(visit->job) },
			       .facts = known->facts };
	uint64_t source = 0;

	for (uint64_t size = sizeof(uint32_t); !source && size && draft->copy_count < MAX_COPIES;
	     size /= 2)
		for (int aligned = 1; !source && aligned >= 0; aligned--)
			if (start_piece(&piece, offset, size, aligned))
				source = find_source(visit, &piece, copier);
	if (!source)
		return false;
	action_draft_add_copy(draft, &draft->jobs.items[visit->job].copies,
			      copy_action(visit->job, piece_end_address(visit->runs, &piece.to),
					  source, piece.size));
	for (uint64_t i = 0; i < piece.size; i++)
		known->facts[piece.to.offset + i] |= BYTE_COVERED;
	return true;
}
