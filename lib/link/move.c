/* Moves the actions of a recording that is being merged to the new places of its memory. */
#include <string.h>

#include "analysis/activity.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "link/merge.h"
#include "link/passes/pass.h"
#include "recording/operands.h"
#include "recording/sequence.h"

static uint64_t buffer_distance(const struct merger *merger, size_t index)
{
	return merger->into->buffers.items[merger->buffer_indices[index]].address -
	       merger->from->buffers.items[index].address;
}

static const struct region *shared_buffer_at(struct merger *merger, uint64_t address)
{
	return ranges_touch(&merger->shared, address, 1) ? buffer_holding(merger->from, address, 1)
							 : NULL;
}

static uint64_t moved(struct merger *merger, uint64_t address)
{
	const struct region *buffer = shared_buffer_at(merger, address);

	return buffer ? address + buffer_distance(merger,
						  (size_t)(buffer - merger->from->buffers.items))
		      : merger_move(merger, address);
}

/* False if the upload holds only the start of the pointer. */
static bool relocate(const struct merger *merger, struct action *upload,
		     const struct relocation *relocation)
{
	size_t size = merger->into->sku->interface->pointer_size;

	ARRAY_FOR_EACH(extent, upload->extents) {
		uint64_t offset = relocation->place - extent->address;

		if (offset >= extent->size)
			continue;
		if (!range_within(offset, size, extent->size))
			return false;
		uint8_t *word = extent_edit(extent, relocation->place);

		store_le(word, size,
			 load_le(word, size) + (buffer_distance(merger, relocation->buffer)
						<< relocation->shift));
	}
	return true;
}

/* Returns what stands in the way, or NULL. */
static const char *relocate_upload(const struct merger *merger, struct action *upload)
{
	upload_sort_relocations(upload);
	ARRAY_FOR_EACH(relocation, upload->relocations)
		if (!relocate(merger, upload, relocation))
			return "it uploads only part of a pointer";
	return NULL;
}

/* One upload for each piece, since the pieces may change order. */
static void move_piece(struct merger *merger, struct entry *entry, const struct action *upload,
		       const struct extent *extent, struct range range)
{
	struct action *piece = entry_add(entry, upload_like(upload));
	uint64_t distance = moved(merger, range.start) - range.start;

	upload_take(piece, upload, extent, range);
	piece->extents.items[0].address += distance;
	ARRAY_FOR_EACH(relocation, piece->relocations) {
		relocation->place += distance;
		relocation->buffer = merger->buffer_indices[relocation->buffer];
	}
}

/* The part of [start, end) that moves as its first byte does. */
static struct range first_piece(struct merger *merger, uint64_t start, uint64_t end)
{
	const struct region *buffer = start < end ? shared_buffer_at(merger, start) : NULL;

	return buffer ? (struct range){ start, MIN(end, buffer->address + buffer->size) }
		      : ranges_first_outside(&merger->shared, start, end);
}

static void move_upload(struct merger *merger, struct entry *entry, struct action *upload)
{
	ARRAY_FOR_EACH(extent, upload->extents)
		RANGES_FOR_EACH(piece, first_piece, merger, extent->address,
				extent->address + extent->size)
			move_piece(merger, entry, upload, extent, piece);
}

static uint64_t first_piece_size(struct merger *merger, uint64_t start, uint64_t size)
{
	return first_piece(merger, start, start + size).end - start;
}

static void move_fill_or_copy(struct merger *merger, struct entry *entry,
			      const struct action *action)
{
	struct action piece = *action;

	piece.delay_ns = 0;
	for (uint64_t done = 0; done < action->size; done += piece.size) {
		piece.address = moved(merger, action->address + done);
		piece.size = first_piece_size(merger, action->address + done, action->size - done);
		if (action->opcode == GR_OP_COPY) {
			piece.source = moved(merger, action->source + done);
			piece.size = first_piece_size(merger, action->source + done, piece.size);
		}
		entry_add(entry, piece);
	}
}

static void move_memory_action(struct merger *merger, struct entry *entry, struct action *action)
{
	size_t first = entry->actions.count;

	if (action_names_port(action))
		entry_add(entry, *action)->port = merger->port_indices[action->port];
	else if (action->opcode == GR_OP_UPLOAD)
		move_upload(merger, entry, action);
	else
		move_fill_or_copy(merger, entry, action);
	if (first < entry->actions.count)
		entry->actions.items[first].delay_ns = action->delay_ns;
}

static void move_span(struct merger *merger, struct gpu_span *span)
{
	if (span->size)
		*span = (struct gpu_span){ moved(merger, span->address),
					   first_piece_size(merger, span->address, span->size) };
}

static void move_job(struct merger *merger, struct entry *entry, const struct action *first,
		     struct action job)
{
	for (size_t word = 0; word < merger->from->sku->interface->address_words; word++)
		job.words[word] = job.words[word] ? moved(merger, job.words[word]) : 0;
	struct action copy = action_copy(first);

	job.relocations = copy.relocations;
	job.label = copy.label;
	move_span(merger, &job.facts.overwrites);
	move_span(merger, &job.facts.writes_first);
	ARRAY_FOR_EACH(relocation, job.relocations)
		relocation->buffer = merger->buffer_indices[relocation->buffer];
	sequence_add_job(merger->into, entry, job);
}

/* A job is spelled out anew, so whatever else its bracket does would be lost. */
static const char *obstacle_to_moving(const struct recording *recording, const struct action *first,
				      size_t job_length)
{
	size_t starts = 0;

	if (!job_length)
		return action_starts_job(recording->sku->interface, first)
			       ? "it starts a job outside any bracket"
			       : NULL;
	if (first->opcode == GR_OP_RUN_JOB)
		return NULL;
	for (const struct action *inner = first; inner < first + job_length; inner++) {
		if (action_is_on_memory(inner))
			return "this job's bracket also moves memory";
		starts += action_starts_job(recording->sku->interface, inner);
	}
	return starts == 1 && !sequence_opaque_kind(recording, first, job_length)
		       ? NULL
		       : "this bracket does not start just one compute job";
}

static void move_list(const entry_list *source, uint64_t distance, entry_list *target)
{
	ARRAY_FOR_EACH(index, *source)
		ARRAY_PUSH(*target, *index + distance);
}

/* `number` is that of its first action, through all entries. */
static bool move_entry(struct merger *merger, struct entry *source, size_t number)
{
	bool is_init = entry_is_init(source);
	struct entry *entry = is_init ? merger->into->entries.items
				      : recording_add_entry(merger->into, source->name);
	uint64_t distance = (uint64_t)((entry - merger->into->entries.items) -
				       (source - merger->from->entries.items));

	if (!is_init) {
		move_list(&source->needs, distance, &entry->needs);
		move_list(&source->spoils, distance, &entry->spoils);
	}
	for (size_t i = 0, length; i < source->actions.count; i += MAX(length, 1)) {
		struct action *action = &source->actions.items[i], job;

		length = sequence_read_job(merger->from, source, action, &job);
		const char *obstacle = action->opcode == GR_OP_UPLOAD
					       ? relocate_upload(merger, action)
					       : obstacle_to_moving(merger->from, action, length);

		if (obstacle)
			return diag_fail(merger->diag,
					 "%s, so it cannot be moved; name this input first, or "
					 "link it alone",
					 obstacle) ||
			       diag_at(merger->diag, "action %zu", number + i);
		if (length)
			move_job(merger, entry, action, job);
		else if (action_is_on_memory(action))
			move_memory_action(merger, entry, action);
		else if (!is_init) /* The first input's `init` has set the GPU up for all. */
			entry_add(entry, *action);
		progress_advance(MAX(length, 1));
	}
	return true;
}

/* A container names one source, in which another's origins would point at the wrong lines. */
static void drop_foreign_origins(const struct recording *into, struct recording *from)
{
	if (!strcmp(into->source ? into->source : "", from->source ? from->source : ""))
		return;
	ARRAY_FOR_EACH(entry, from->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			action->origin = 0;
}

bool move_entries(struct merger *merger)
{
	size_t number = 0;
	bool ok = true;

	drop_foreign_origins(merger->into, merger->from);
	progress_begin("merging", recording_action_count(merger->from));
	ARRAY_FOR_EACH(entry, merger->from->entries) {
		ok = ok && move_entry(merger, entry, number);
		number += entry->actions.count;
	}
	progress_end();
	return ok;
}
