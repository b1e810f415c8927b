/*
 * Several recordings in one container. Each later one moves clear of those before it, apart from
 * the buffers of weight and state ports that an earlier one has too, which they then share.
 */
#include <string.h>

#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/file.h"
#include "gpu/variant.h"
#include "link/link.h"
#include "link/merge.h"
#include "recording/domain.h"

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
	struct snapshot snapshots[] = { { .borrows = true }, { .borrows = true } };
	uint8_t page[GPU_PAGE_SIZE];
	bool same = true;

	for (size_t i = 0; i < COUNT_OF(snapshots); i++)
		ARRAY_FOR_EACH(action, recordings[i]->entries.items[0].actions)
			snapshot_apply(&snapshots[i], action);
	for (uint64_t at = 0, span = port_span(ours); same && at < span; at += sizeof(page)) {
		byte_array part = { .items = page, .count = MIN(span - at, sizeof(page)) };

		snapshot_read(&snapshots[0], ours->address + at, page, part.count);
		same = snapshot_holds(&snapshots[1], theirs->address + at, &part);
		stores_note_read(2 * part.count);
	}
	snapshot_free(&snapshots[0]);
	snapshot_free(&snapshots[1]);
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
	if (merger->into->sku->decoder->splits_pointers &&
	    !same_high_half(ours->address, theirs->address))
		return "it lies in another 4 GiB, where its jobs' pointers cannot follow";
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
		return diag_fail(merger->diag,
				 "an earlier input has it too, but %s; rename one to keep both",
				 obstacle) ||
		       diag_at(merger->diag, "port '%s'", theirs->name);
	merger->buffer_indices[their_buffer - merger->from->buffers.items] =
		(size_t)(our_buffer - merger->into->buffers.items);
	ranges_add(&merger->shared, their_buffer->address, their_buffer->size);
	if (theirs->role == GR_ROLE_STATE)
		ours->role = GR_ROLE_STATE;
	if (ours->binding != theirs->binding)
		ours->binding = GR_BY_EITHER;
	domain_intersect(&ours->domain, &theirs->domain);
	return true;
}

static bool share_ports(struct merger *merger)
{
	struct recording *into = merger->into, *from = merger->from;

	memset(merger->buffer_indices, 0xff, from->buffers.count * sizeof(size_t));
	for (size_t i = 0; i < from->ports.count; i++) {
		struct port *ours = recording_find_port(into, from->ports.items[i].name);

		merger->port_indices[i] = ours ? (size_t)(ours - into->ports.items) : SIZE_MAX;
		if (ours && !share_port(merger, ours, &from->ports.items[i]))
			return false;
	}
	return true;
}

static bool place_ports_and_buffers(struct merger *merger)
{
	struct recording *into = merger->into, *from = merger->from;

	recording_fix_cores(into);
	ARRAY_FOR_EACH(address, from->scratch)
		ARRAY_PUSH(into->scratch, merger_move(merger, *address));
	for (size_t i = 0; i < from->buffers.count; i++) {
		if (merger->buffer_indices[i] != SIZE_MAX)
			continue;
		merger->buffer_indices[i] = into->buffers.count;
		ARRAY_PUSH(into->buffers, from->buffers.items[i]);
		into->buffers.items[into->buffers.count - 1].address =
			merger_move(merger, from->buffers.items[i].address);
	}
	for (size_t i = 0; i < from->ports.count; i++) {
		struct port port = from->ports.items[i];

		if (merger->port_indices[i] != SIZE_MAX)
			continue;
		if (ranges_touch(&merger->shared, port.address, port_span(&port)))
			return diag_fail(merger->diag, "it lies in the buffer of a shared port; "
						       "rename that one to keep both") ||
			       diag_at(merger->diag, "port '%s'", port.name);
		merger->port_indices[i] = into->ports.count;
		port.name = xstrdup(port.name);
		port.address = merger_move(merger, port.address);
		ARRAY_PUSH(into->ports, port);
	}
	ARRAY_FOR_EACH(mapping, from->mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, &merger->shared, mapping->address,
				mapping->address + mapping->size)
			ARRAY_PUSH(into->mappings,
				   (struct region){ merger_move(merger, part.start),
						    part.end - part.start, mapping->access });
	return true;
}

static bool merge(struct recording *into, struct recording *from, struct diag *diag)
{
	struct merger merger = {
		.into = into,
		.from = from,
		.diag = diag,
		.buffer_indices = xcalloc(from->buffers.count, sizeof(size_t)),
		.port_indices = xcalloc(from->ports.count, sizeof(size_t)),
	};
	bool ok = share_ports(&merger) && find_room(&merger) && place_ports_and_buffers(&merger) &&
		  move_entries(&merger);

	free(merger.buffer_indices);
	free(merger.port_indices);
	ranges_free(&merger.shared);
	return ok;
}

static bool check_mergeable(const struct recording *first, const struct recording *recording,
			    struct diag *diag)
{
	if (!recording->relocatable)
		return diag_fail(diag,
				 "it is fixed-address, so it cannot be merged; link it alone%s",
				 recording->sku->interface->driver_only ? ""
									: ", or record it live") ||
		       diag_at(diag, "header");
	if (recording->sku != first->sku || recording->cores != first->cores)
		return diag_fail(diag,
				 "made for %s, but the first input is for %s; retarget one with "
				 "grpatch",
				 gpu_variant_name(recording_gpu(recording)).text,
				 gpu_variant_name(recording_gpu(first)).text) ||
		       diag_at(diag, "header");
	if (recording->vectors.count)
		return diag_fail(diag, "it covers only this input's entries; merge the objects, "
				       "and add vectors then") ||
		       diag_at(diag, "test vector 0");
	return recording_find_entry(recording, INIT_ENTRY) ||
	       diag_fail(diag, "merging needs an '" INIT_ENTRY "' entry in each input") ||
	       diag_at(diag, "entries");
}

/* A file's name does not keep apart those of two files that have the same. */
static bool check_names(const struct recording *into, const struct recording *from,
			const char *name, diag_listener *listener, struct diag *diag)
{
	ARRAY_FOR_EACH(entry, from->entries)
		if (!entry_is_init(entry) && recording_find_entry(into, entry->name))
			return diag_fail(diag, "an earlier input of the same name has it; rename "
					       "one file") ||
			       diag_at(diag, "entry '%s'", entry->name);
	ARRAY_FOR_EACH(port, from->ports) {
		const struct port *ours = recording_find_port(into, port->name);

		if (ours && !(port_is_shareable(ours) && port_is_shareable(port)))
			diag_notify(listener, DIAG_WARNING, name,
				    "port '%s' is shared with an earlier input of the "
				    "same name; to keep both, rename one file",
				    port->name);
	}
	return true;
}

bool merge_all(struct recording *recordings, char *const *names, size_t count,
	       diag_listener *listener, struct diag *diag)
{
	for (size_t i = 0; i < count; i++)
		if (!check_mergeable(recordings, &recordings[i], diag))
			return diag_in_file(diag, file_display_name(names[i]));
	qualify_clashes(recordings, names, count);
	for (size_t i = 1; i < count; i++)
		if (!check_names(recordings, &recordings[i], file_display_name(names[i]), listener,
				 diag) ||
		    !merge(recordings, &recordings[i], diag))
			return diag_in_file(diag, file_display_name(names[i]));
	regions_unite(&recordings->mappings);
	return true;
}
