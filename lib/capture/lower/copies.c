/* Traces bytes that the CPU moved, unchanged, back to where they came from. */
#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "capture/lower/plan.h"

enum {
	COMPARE_STEP = 256,
	/* One byte in a few runs can be told apart only among so many. */
	FEW_BYTES = 256
};

/* Bytes that each run has: a tensor, or a buffer at a moment. */
struct operand {
	const struct form *form;
	uint32_t buffer;
	moment when;
	uint64_t offset;
};

struct piece {
	const struct plan *plan;
	struct operand from, to;
	uint64_t size;
	const uint8_t *facts; /* of the target's bytes; a piece ends at one that is covered */
};

static uint64_t operand_size(const struct plan *plan, const struct operand *operand)
{
	return operand->form ? operand->form->size : plan_buffer(plan, operand->buffer)->size;
}

static void operand_read(const struct plan *plan, const struct operand *operand, size_t run,
			 uint64_t offset, uint8_t *bytes, size_t size)
{
	if (operand->form)
		memcpy(bytes, operand->form->bytes[run] + offset, size);
	else
		trace_read(plan->runs[run], operand->buffer, operand->when, offset, bytes, size);
}

/* How many of `size` bytes at these offsets are a copy in every run. */
static size_t count_equal(const struct piece *piece, uint64_t from, uint64_t to, size_t size)
{
	uint8_t source[COMPARE_STEP], target[COMPARE_STEP];

	for (size_t run = 0; run < piece->plan->run_count && size; run++) {
		size_t equal = 0;

		operand_read(piece->plan, &piece->from, run, from, source, size);
		operand_read(piece->plan, &piece->to, run, to, target, size);
		while (equal < size && source[equal] == target[equal] &&
		       !(piece->facts[to + equal] & BYTE_COVERED))
			equal++;
		size = equal;
	}
	return size;
}

/* Bytes of a copy may be the same in every run, so it takes in all that match. */
static void grow(struct piece *piece)
{
	while (piece->from.offset && piece->to.offset &&
	       count_equal(piece, piece->from.offset - 1, piece->to.offset - 1, 1)) {
		piece->from.offset--;
		piece->to.offset--;
		piece->size++;
	}
	uint64_t longest = MIN(operand_size(piece->plan, &piece->from) - piece->from.offset,
			       operand_size(piece->plan, &piece->to) - piece->to.offset);

	for (size_t more = COMPARE_STEP; more == COMPARE_STEP; piece->size += more)
		more = count_equal(piece, piece->from.offset + piece->size,
				   piece->to.offset + piece->size,
				   MIN(COMPARE_STEP, longest - piece->size));
}

/* Looks for the piece in bytes that `run` has at `start` in the source. */
static bool find_in(struct piece *piece, size_t run, const uint8_t *bytes, size_t size,
		    uint64_t start)
{
	uint8_t wanted[sizeof(uint32_t)];
	const uint8_t *hit = bytes;

	operand_read(piece->plan, &piece->to, run, piece->to.offset, wanted, piece->size);
	for (; (hit = memmem(hit, (size_t)(bytes + size - hit), wanted, piece->size)); hit++) {
		piece->from.offset = start + (uint64_t)(hit - bytes);
		if (count_equal(piece, piece->from.offset, piece->to.offset, piece->size) ==
		    piece->size) {
			grow(piece);
			return true;
		}
	}
	return false;
}

/* The last run in which the piece is not zero, as zeros are in no page's history. */
static size_t telling_run(const struct piece *piece)
{
	uint8_t bytes[sizeof(uint32_t)];
	size_t run = piece->plan->run_count;

	do
		operand_read(piece->plan, &piece->to, --run, piece->to.offset, bytes, piece->size);
	while (run && all_zero(bytes, piece->size));
	return run;
}

/* The last moment, up to `latest`, at which a job has left the page as this change made it. */
static moment last_seen(const struct trace *trace, const struct page_change *change, moment when,
			moment latest)
{
	const struct trace_buffer *buffer = &trace->buffers.items[change->buffer];
	const page_history *versions = &buffer->pages[change->index];

	for (size_t i = versions->count; i-- && versions->items[i].when > when;)
		latest = MIN(latest, versions->items[i].when - 1);
	size_t listing = trace_find_listing(buffer, JOB_OF_MOMENT(latest) + 1) - 1;

	return MIN(latest, AFTER_JOB(buffer->listings.items[listing].job));
}

/* The newest bytes first: a copy is most often of what the last job made. */
static bool find_in_history(struct piece *piece, moment latest)
{
	size_t run = telling_run(piece);
	const struct trace *trace = piece->plan->runs[run];
	uint8_t wanted[sizeof(uint32_t)];

	operand_read(piece->plan, &piece->to, run, piece->to.offset, wanted, piece->size);
	for (moment when = latest; when; when--) {
		const struct trace_job *job = &trace->jobs.items[JOB_OF_MOMENT(when)];

		ARRAY_FOR_EACH(change, *(MOMENT_IS_CPUS(when) ? &job->by_cpu : &job->by_gpu)) {
			const uint8_t *page = pages_get(trace->pages, change->page);

			if (!memmem(page, GPU_PAGE_SIZE, wanted, piece->size))
				continue;
			piece->from =
				(struct operand){ .buffer = change->buffer,
						  .when = last_seen(trace, change, when, latest) };
			if (find_in(piece, run, page, GPU_PAGE_SIZE,
				    (uint64_t)change->index * GPU_PAGE_SIZE))
				return true;
		}
	}
	return false;
}

/*
 * A declared input may be one that nothing reads. State is then copied in only once, and a few
 * runs can't tell a copy of a bool from a flag that the CPU computed.
 */
static bool can_be_copied(const struct placement *placement)
{
	return placement->staged &&
	       !(placement->declared_in &&
		 (placement->port->role == GR_ROLE_STATE || placement->port->type == GR_TYPE_BOOL));
}

static struct placement *find_in_staged(struct plan *plan, struct piece *piece, bool weights_only)
{
	size_t run = plan->real_runs - 1;

	ARRAY_FOR_EACH(placement, plan->placements) {
		if (!can_be_copied(placement) ||
		    (weights_only && placement->port->role != GR_ROLE_WEIGHT))
			continue;
		for (size_t i = 0; i < placement->in.count; i++) {
			const struct form *form = &placement->in.items[i];

			piece->from = (struct operand){ .form = form };
			if ((!placement->port->address ||
			     placement->port->stored_type == form->type) &&
			    (piece->size >= type_size(form->type) ||
			     piece->size == sizeof(uint32_t)) &&
			    (piece->size > 1 || form->size <= FEW_BYTES) &&
			    find_in(piece, run, form->bytes[run], form->size, 0))
				return placement;
		}
	}
	return NULL;
}

static void add_copy(struct plan *plan, struct entry *entry, size_t job, uint64_t to, uint64_t from,
		     uint64_t size)
{
	plan->copy_count++;
	progress_show("tracing copy", plan->copy_count, 0);
	entry_add(entry, copy_action(job, to, from, size));
}

static uint64_t address_of(const struct plan *plan, const struct operand *operand)
{
	return plan_buffer(plan, operand->buffer)->address + operand->offset;
}

/* Copies a piece out of its buffer while it is there. */
static void save(struct plan *plan, const struct piece *piece, uint64_t to)
{
	size_t job = JOB_OF_MOMENT(piece->from.when);
	struct step *step = &plan->steps[job];

	add_copy(plan, MOMENT_IS_CPUS(piece->from.when) ? &step->before : &step->after, job, to,
		 address_of(plan, &piece->from), piece->size);
}

static uint64_t source_in_history(struct plan *plan, const struct piece *piece)
{
	const struct trace_buffer *buffer = plan_buffer(plan, piece->from.buffer);
	size_t next = trace_find_listing(buffer, JOB_OF_MOMENT(piece->from.when) + 1);
	size_t job = JOB_OF_MOMENT(piece->to.when);
	/* No job has listed the source since; or this one has, and writes nothing first. */
	bool intact =
		!MOMENT_IS_CPUS(piece->from.when) && piece->from.buffer != piece->to.buffer &&
		(next == buffer->listings.count || buffer->listings.items[next].job > job ||
		 (buffer->listings.items[next].job == job && !buffer->listings.items[next].fresh &&
		  entry_start(plan, job) <= JOB_OF_MOMENT(piece->from.when) &&
		  next_change(plan, plan->run_count, piece->from.buffer, piece->to.when) !=
			  piece->to.when));

	if (intact)
		return address_of(plan, &piece->from);
	uint64_t staging = take_staging(plan, piece->size);

	save(plan, piece, staging);
	return staging;
}

static uint64_t source_in_staged(struct plan *plan, struct placement *placement,
				 const struct piece *piece)
{
	size_t job = JOB_OF_MOMENT(piece->to.when), entries = entries_begun(plan, job);
	struct port *port = placement->port;
	bool is_new = !port->address;

	if (is_new) {
		port->address = take_staging(plan, piece->from.form->size);
		port->stored_type = piece->from.form->type;
		placement->staged_job = job;
	}
	if (port->role == GR_ROLE_WEIGHT && is_new)
		add_copy_in(plan, placement,
			    entries ? &plan->last_of_init : &plan->steps[job].copies, job);
	else if (port->role != GR_ROLE_WEIGHT && (is_new || placement->staged_entries != entries))
		add_copy_in(plan, placement, &plan->steps[job].copies, job);
	placement->staged_entries = entries;
	placement->staged_bytes += piece->size;
	return port->address + piece->from.offset;
}

/* Starts a piece at the aligned word that has this byte, or failing that at the byte. */
static bool start_piece(struct piece *piece, uint64_t offset, uint64_t size, bool aligned)
{
	piece->to.offset = aligned ? offset - offset % size : offset;
	piece->size = size;
	return (aligned || offset % size) &&
	       range_within(piece->to.offset, size, operand_size(piece->plan, &piece->to));
}

static uint64_t find_source(struct plan *plan, struct piece *piece)
{
	size_t job = JOB_OF_MOMENT(piece->to.when);
	struct placement *staged = find_in_staged(plan, piece, job < plan->first_job);

	if (staged)
		return source_in_staged(plan, staged, piece);
	if (piece->size > 1 && find_in_history(piece, piece->to.when - 1))
		return source_in_history(plan, piece);
	return 0;
}

bool explain_as_copy(struct plan *plan, struct update *update, uint64_t offset)
{
	struct piece piece = { plan,
			       .to = { .buffer = update->buffer, .when = BEFORE_JOB(update->job) },
			       .facts = update->facts };
	uint64_t source = 0;

	for (uint64_t size = sizeof(uint32_t); !source && size && plan->copy_count < MAX_COPIES;
	     size /= 2)
		for (int aligned = 1; !source && aligned >= 0; aligned--)
			if (start_piece(&piece, offset, size, aligned))
				source = find_source(plan, &piece);
	if (!source)
		return false;
	add_copy(plan, &plan->steps[update->job].copies, update->job, address_of(plan, &piece.to),
		 source, piece.size);
	for (uint64_t i = 0; i < piece.size; i++)
		update->facts[piece.to.offset + i] |= BYTE_COVERED;
	return true;
}

static bool varies(const struct piece *piece)
{
	const struct form *form = piece->to.form;

	for (size_t run = 1; run < piece->plan->run_count; run++)
		if (memcmp(form->bytes[run] + piece->to.offset, form->bytes[0] + piece->to.offset,
			   piece->size) != 0)
			return true;
	return false;
}

bool gather_output(struct plan *plan, struct placement *placement, const struct form *form,
		   size_t end_job)
{
	ARRAY(struct piece) pieces = { 0 };
	uint8_t *facts = xcalloc(form->size, 1);
	uint64_t done = 0;

	while (done < form->size && plan->copy_count + pieces.count < MAX_COPIES) {
		struct piece piece = { plan, .to = { .form = form, .offset = done },
				       .size = MIN(MIN(sizeof(uint32_t), type_size(form->type)),
						   form->size - done),
				       .facts = facts };

		progress_show("gathering an output, byte", done, form->size);
		if (piece.size == 1)
			piece.size = MIN(sizeof(uint32_t), form->size - done);
		if (!varies(&piece) || !find_in_history(&piece, AFTER_JOB(end_job - 1)))
			break;
		/* Chance may match part of the next element. */
		piece.size -= (piece.to.offset + piece.size) %
			      MIN(sizeof(uint32_t), type_size(form->type));
		memset(facts + piece.to.offset, BYTE_COVERED, piece.size);
		done = piece.to.offset + piece.size;
		ARRAY_PUSH(pieces, piece);
	}
	if (done == form->size) {
		placement->port->address = take_staging(plan, form->size);
		placement->port->stored_type = form->type;
		ARRAY_FOR_EACH(piece, pieces)
			save(plan, piece, placement->port->address + piece->to.offset);
	}
	ARRAY_FREE(pieces);
	free(facts);
	return done == form->size;
}
