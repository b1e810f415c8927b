/*
 * Several recordings in one container. Each later one moves above those before it, apart from the
 * buffers of weight and state ports that an earlier one has too, which they then share.
 */
#include <inttypes.h>
#include <string.h>

#include "cli/bytes.h"
#include "cli/file.h"
#include "recording/operands.h"
#include "recording/sequence.h"
#include "recording/walk.h"
#include "src/grlink/link.h"

/* Moving by a multiple of this keeps the alignment that drivers give to shader code. */
enum {
	MOVE_ALIGNMENT = 1 << 24
};

struct merger {
	struct recording *into, *from;
	struct diag *diag;
	uint64_t distance;                     /* that unshared memory moves by */
	size_t *buffer_indices, *port_indices; /* in `into`, of each of `from`'s */
	struct ranges shared;                  /* in `from`'s addresses */
};

static const struct region *buffer_holding(const struct recording *recording, uint64_t address,
					   uint64_t size)
{
	ARRAY_FOR_EACH(buffer, recording->buffers)
		if (address >= buffer->address &&
		    range_within(address - buffer->address, size, buffer->size))
			return buffer;
	return NULL;
}

static uint64_t buffer_distance(const struct merger *merger, size_t index)
{
	return merger->into->buffers.items[merger->buffer_indices[index]].address -
	       merger->from->buffers.items[index].address;
}

static uint64_t moved(struct merger *merger, uint64_t address)
{
	const struct region *buffer = ranges_touch(&merger->shared, address, 1)
					      ? buffer_holding(merger->from, address, 1)
					      : NULL;

	return address +
	       (buffer ? buffer_distance(merger, (size_t)(buffer - merger->from->buffers.items))
		       : merger->distance);
}

static bool same_layout(const struct port *a, const struct port *b)
{
	return a->type == b->type && a->stored_type == b->stored_type &&
	       port_size(a) == port_size(b) && a->loop_count == b->loop_count &&
	       !memcmp(a->loops, b->loops, a->loop_count * sizeof(a->loops[0]));
}

/* One-time jobs may transform weights in place, into a form that only their own recording reads. */
static bool prepared_by_jobs(const struct recording *recording, const struct region *buffer)
{
	const struct entry *init = recording_find_entry(recording, INIT_ENTRY);

	if (init && entry_job_count(init))
		ARRAY_FOR_EACH(action, init->actions)
			ARRAY_FOR_EACH(relocation, action->relocations)
				if (&recording->buffers.items[relocation->buffer] == buffer)
					return true;
	return false;
}

static bool same_recorded_bytes(const struct merger *merger, const struct port *ours,
				const struct port *theirs)
{
	const struct recording *recordings[] = { merger->into, merger->from };
	const struct port *ports[] = { ours, theirs };
	uint8_t *bytes[2];

	for (size_t i = 0; i < 2; i++) {
		struct image image = { 0 };

		ARRAY_FOR_EACH(action, recordings[i]->entries.items[0].actions)
			image_apply(&image, action);
		bytes[i] = xcalloc(port_span(ours), 1);
		image_read(&image, ports[i]->address, bytes[i], port_span(ours));
		image_free(&image);
	}
	bool same = !memcmp(bytes[0], bytes[1], port_span(ours));

	free(bytes[0]);
	free(bytes[1]);
	return same;
}

static const char *obstacle_to_sharing(const struct merger *merger, const struct port *ours,
				       const struct port *theirs, const struct region *our_buffer,
				       const struct region *their_buffer)
{
	if (!same_layout(ours, theirs))
		return "its type, size or layout differs";
	if (!our_buffer || !their_buffer || our_buffer->size < their_buffer->size ||
	    our_buffer->access != their_buffer->access ||
	    ours->address - our_buffer->address != theirs->address - their_buffer->address)
		return "it does not lie in the same way in a buffer of its own";
	if (prepared_by_jobs(merger->into, our_buffer) ||
	    prepared_by_jobs(merger->from, their_buffer))
		return "jobs in '" INIT_ENTRY "' use it, and may change it";
	if (ours->binding != GR_BY_ADDRESS && theirs->binding != GR_BY_ADDRESS &&
	    !same_recorded_bytes(merger, ours, theirs))
		return "its recorded values differ";
	return NULL;
}

static bool share_port(struct merger *merger, struct port *ours, const struct port *theirs)
{
	const struct region *our_buffer =
		buffer_holding(merger->into, ours->address, port_span(ours));
	const struct region *their_buffer =
		buffer_holding(merger->from, theirs->address, port_span(theirs));
	const char *obstacle = obstacle_to_sharing(merger, ours, theirs, our_buffer, their_buffer);

	if (obstacle)
		return diag_fail(
			merger->diag,
			"port '%s': an earlier input has it too, but %s; rename one to keep both",
			theirs->name, obstacle);
	merger->buffer_indices[their_buffer - merger->from->buffers.items] =
		(size_t)(our_buffer - merger->into->buffers.items);
	ranges_add(&merger->shared, their_buffer->address, their_buffer->size);
	if (theirs->role == GR_ROLE_STATE)
		ours->role = GR_ROLE_STATE;
	if (ours->binding != theirs->binding)
		ours->binding = GR_BY_EITHER;
	return true;
}

static bool place_ports_and_buffers(struct merger *merger)
{
	struct recording *into = merger->into, *from = merger->from;

	memset(merger->buffer_indices, 0xff, from->buffers.count * sizeof(size_t));
	for (size_t i = 0; i < from->ports.count; i++) {
		struct port *ours = recording_find_port(into, from->ports.items[i].name);

		merger->port_indices[i] = ours ? (size_t)(ours - into->ports.items) : SIZE_MAX;
		if (ours && !share_port(merger, ours, &from->ports.items[i]))
			return false;
	}
	for (size_t i = 0; i < from->buffers.count; i++) {
		if (merger->buffer_indices[i] != SIZE_MAX)
			continue;
		merger->buffer_indices[i] = into->buffers.count;
		ARRAY_PUSH(into->buffers, from->buffers.items[i]);
		into->buffers.items[into->buffers.count - 1].address += merger->distance;
	}
	for (size_t i = 0; i < from->ports.count; i++) {
		struct port port = from->ports.items[i];

		if (merger->port_indices[i] != SIZE_MAX)
			continue;
		if (ranges_touch(&merger->shared, port.address, port_span(&port)))
			return diag_fail(merger->diag,
					 "port '%s': it lies in the buffer of a shared port; "
					 "rename that one to keep both",
					 port.name);
		merger->port_indices[i] = into->ports.count;
		port.name = xstrdup(port.name);
		port.address += merger->distance;
		ARRAY_PUSH(into->ports, port);
	}
	ARRAY_FOR_EACH(mapping, from->mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, &merger->shared, mapping->address,
				mapping->address + mapping->size)
			ARRAY_PUSH(into->mappings,
				   (struct region){ part.start + merger->distance,
						    part.end - part.start, mapping->access });
	return true;
}

static void relocate(const struct merger *merger, struct action *upload,
		     const struct relocation *relocation)
{
	size_t size = merger->into->sku->family->pointer_size;

	ARRAY_FOR_EACH(extent, upload->extents) {
		if (relocation->place < extent->address ||
		    !range_within(relocation->place - extent->address, size, extent->size))
			continue;
		uint8_t *word = extent->bytes + (relocation->place - extent->address);

		store_le(word, size,
			 load_le(word, size) + (buffer_distance(merger, relocation->buffer)
						<< relocation->shift));
	}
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
	const struct region *buffer = start < end && ranges_touch(&merger->shared, start, 1)
					      ? buffer_holding(merger->from, start, 1)
					      : NULL;

	return buffer ? (struct range){ start, MIN(end, buffer->address + buffer->size) }
		      : ranges_first_outside(&merger->shared, start, end);
}

static void move_memory_action(struct merger *merger, struct entry *entry, struct action *action)
{
	struct action copy = *action;

	upload_sort_relocations(action);
	ARRAY_FOR_EACH(relocation, action->relocations)
		relocate(merger, action, relocation);
	ARRAY_FOR_EACH(extent, action->extents)
		RANGES_FOR_EACH(piece, first_piece, merger, extent->address,
				extent->address + extent->size)
			move_piece(merger, entry, action, extent, piece);
	if (action_names_port(action)) {
		copy.port = merger->port_indices[action->port];
		entry_add(entry, copy);
	}
	for (uint64_t done = 0; done < action->size; done += copy.size) {
		copy.address = moved(merger, action->address + done);
		copy.size =
			first_piece(merger, action->address + done, action->address + action->size)
				.end -
			action->address - done;
		if (action->opcode == GR_OP_COPY) {
			copy.source = moved(merger, action->source + done);
			copy.size = first_piece(merger, action->source + done,
						action->source + done + copy.size)
					    .end -
				    action->source - done;
		}
		entry_add(entry, copy);
	}
}

static void move_entry(struct merger *merger, struct entry *source)
{
	bool is_init = entry_is_init(source);
	struct entry *entry = is_init ? merger->into->entries.items
				      : recording_add_entry(merger->into, source->name);

	for (size_t i = 0; i < source->actions.count; i++) {
		struct action *action = &source->actions.items[i], job;
		size_t length = sequence_read_job(merger->from, source, action, &job);

		if (length) {
			for (size_t word = 0; word < merger->from->sku->family->address_words;
			     word++)
				job.words[word] =
					job.words[word] ? moved(merger, job.words[word]) : 0;
			job.relocations = action_copy(action).relocations;
			ARRAY_FOR_EACH(relocation, job.relocations)
				relocation->buffer = merger->buffer_indices[relocation->buffer];
			sequence_add_job(merger->into, entry, job);
			i += length - 1;
		} else if (action_is_on_memory(action)) {
			move_memory_action(merger, entry, action);
		} else if (!is_init) {
			/* The first input's `init` has set the GPU up for all of them. */
			entry_add(entry, *action);
		}
	}
}

static uint64_t end_of_memory(const struct recording *recording)
{
	uint64_t end = 0;

	ARRAY_FOR_EACH(mapping, recording->mappings)
		end = MAX(end, mapping->address + mapping->size);
	return end;
}

static bool merge(struct recording *into, struct recording *from, struct diag *diag)
{
	uint64_t lowest = from->mappings.count ? from->mappings.items[0].address / MOVE_ALIGNMENT *
							 MOVE_ALIGNMENT
					       : 0;
	struct merger merger = { into,
				 from,
				 diag,
				 (end_of_memory(into) / MOVE_ALIGNMENT + 1) * MOVE_ALIGNMENT -
					 lowest,
				 xcalloc(from->buffers.count, sizeof(size_t)),
				 xcalloc(from->ports.count, sizeof(size_t)),
				 { { 0 }, 0 } };
	/* A compiler whose driver stays below 4 GiB may count on it. */
	bool ok = (end_of_memory(from) > UINT32_MAX ||
		   end_of_memory(from) + merger.distance <= UINT32_MAX ||
		   diag_fail(diag, "mappings: there is no room for them below 4 GiB; link fewer "
				   "inputs together")) &&
		  place_ports_and_buffers(&merger);

	ARRAY_FOR_EACH(entry, from->entries)
		if (ok)
			move_entry(&merger, entry);
	free(merger.buffer_indices);
	free(merger.port_indices);
	ranges_free(&merger.shared);
	return ok;
}

static bool check_mergeable(const struct recording *first, const struct recording *recording,
			    struct diag *diag)
{
	if (!recording->relocatable)
		return diag_fail(diag, "header: it is fixed-address, so it cannot be merged; link "
				       "it alone, or record it live");
	if (recording->sku != first->sku || recording->cores != first->cores)
		return diag_fail(diag,
				 "header: made for %s, but the first input is for %s; retarget one "
				 "with grpatch",
				 recording->sku->name, first->sku->name);
	if (recording->vectors.count)
		return diag_fail(diag, "test vector 0: it covers only this input's entries; merge "
				       "the objects, and add vectors then");
	return recording_find_entry(recording, INIT_ENTRY) ||
	       diag_fail(diag, "entries: merging needs an '" INIT_ENTRY "' entry in each input");
}

bool merge_all(struct recording *recordings, char *const *names, size_t count, struct diag *diag)
{
	for (size_t i = 0; i < count; i++)
		if (!check_mergeable(recordings, &recordings[i], diag))
			return diag_wrap(diag, "%s: ", file_display_name(names[i]));
	qualify_clashes(recordings, names, count);
	for (size_t i = 1; i < count; i++) {
		ARRAY_FOR_EACH(entry, recordings[i].entries)
			if (!entry_is_init(entry) && recording_find_entry(recordings, entry->name))
				return diag_fail(diag,
						 "%s: entry '%s': an earlier input of the same "
						 "name has it; rename one file",
						 file_display_name(names[i]), entry->name);
		if (!merge(recordings, &recordings[i], diag))
			return diag_wrap(diag, "%s: ", file_display_name(names[i]));
	}
	regions_unite(&recordings->mappings);
	return true;
}
