#include "recording/edit.h"

#include <string.h>

#include "base/bytes.h"
#include "base/round.h"

struct rewrite rewrite_start(struct entry *entry)
{
	struct rewrite rewrite = { .entry = entry, .old = entry->actions };

	entry->actions = (action_array){ 0 };
	return rewrite;
}

void rewrite_keep(struct rewrite *rewrite, struct action action)
{
	if (action.opcode == GR_OP_UPLOAD && !action.extents.count) {
		rewrite_drop(rewrite, &action);
		return;
	}
	action.delay_ns = MIN(action.delay_ns + rewrite->delay_ns, GR_MAX_DELAY_NS);
	rewrite->delay_ns = 0;
	entry_add(rewrite->entry, action);
}

void rewrite_drop(struct rewrite *rewrite, struct action *action)
{
	rewrite->delay_ns += action->delay_ns;
	action_free(action);
}

void rewrite_finish(struct rewrite *rewrite)
{
	ARRAY_FREE(rewrite->old);
}

void rewrite_uploads(struct entry *entry, upload_replacer *replace, void *context)
{
	struct rewrite rewrite = rewrite_start(entry);

	ARRAY_FOR_EACH(action, rewrite.old) {
		if (action->opcode == GR_OP_UPLOAD)
			replace(&rewrite, action, context);
		else
			rewrite_keep(&rewrite, *action);
	}
	rewrite_finish(&rewrite);
}

struct action upload_like(const struct action *upload)
{
	return (struct action){ .opcode = GR_OP_UPLOAD,
				.origin = upload->origin,
				.packing = upload->packing };
}

static int compare_places(const void *a, const void *b)
{
	return COMPARE(((const struct relocation *)a)->place,
		       ((const struct relocation *)b)->place);
}

void upload_sort_relocations(struct action *upload)
{
	ARRAY_SORT(upload->relocations, compare_places);
}

void upload_take(struct action *to, const struct action *from, const struct extent *extent,
		 struct range range)
{
	size_t low = 0, high = from->relocations.count;

	extents_append(&to->extents, extent_part(extent, range.start, range.end - range.start));
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (from->relocations.items[middle].place < range.start)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < from->relocations.count && from->relocations.items[low].place < range.end;
	     low++)
		ARRAY_PUSH(to->relocations, from->relocations.items[low]);
}

void upload_erase(struct action *upload, struct ranges *erased)
{
	ARRAY_FOR_EACH(extent, upload->extents)
		RANGES_FOR_EACH(part, ranges_first_inside, erased, extent->address,
				extent->address + extent->size)
			memset(extent_edit(extent, part.start), 0, part.end - part.start);
}

static struct extent *find_pointer(const struct recording *recording, const struct action *upload,
				   uint64_t place)
{
	size_t low = 0, high = upload->extents.count;

	while (low < high) {
		struct extent *extent = &upload->extents.items[(low + high) / 2];

		if (place < extent->address)
			high = (low + high) / 2;
		else if (place - extent->address >= extent->size)
			low = (low + high) / 2 + 1;
		else
			return range_within(place - extent->address,
					    recording->sku->interface->pointer_size, extent->size)
				       ? extent
				       : NULL;
	}
	return NULL;
}

const uint8_t *upload_pointer_at(const struct recording *recording, const struct action *upload,
				 uint64_t place)
{
	const struct extent *extent = find_pointer(recording, upload, place);

	return extent ? extent->bytes + (place - extent->address) : NULL;
}

uint8_t *upload_edit_pointer(const struct recording *recording, struct action *upload,
			     uint64_t place)
{
	struct extent *extent = find_pointer(recording, upload, place);

	return extent ? extent_edit(extent, place) : NULL;
}

static struct ranges taken_addresses(const struct recording *recording)
{
	struct ranges taken = { 0 };

	ARRAY_FOR_EACH(mapping, recording->mappings)
		ranges_add(&taken, mapping->address, mapping->size);
	ARRAY_FOR_EACH(buffer, recording->buffers)
		ranges_add(&taken, buffer->address, buffer->size);
	ARRAY_FOR_EACH(memory, recording->per_core)
		ranges_add(&taken, memory->address, memory->bytes * recording->most_cores);
	ranges_merge(&taken);
	return taken;
}

/* Mesa takes addresses from the top down, so it leaves no room above its buffers. */
static struct range widest_gap(struct ranges *taken)
{
	uint64_t lowest = taken->list.items[0].start;
	struct range widest = { 0 };

	RANGES_FOR_EACH(gap, ranges_first_outside, taken, lowest & ~(uint64_t)UINT32_MAX,
			lowest | UINT32_MAX)
		if (gap.end - gap.start > widest.end - widest.start)
			widest = gap;
	return widest;
}

uint64_t spare_address(const struct recording *recording, uint64_t size)
{
	struct ranges taken = taken_addresses(recording);
	struct range room = { 0, UINT64_C(1) << recording->sku->interface->address_bits };

	if (taken.list.count && recording->sku->decoder->splits_pointers)
		room = widest_gap(&taken);
	else if (taken.list.count)
		room.start = taken.list.items[taken.list.count - 1].end;
	ranges_free(&taken);
	/* An unmapped page in between keeps an overrun of the last buffer a fault. */
	uint64_t address = round_up(room.start, GR_PAGE_SIZE) + GR_PAGE_SIZE;

	return range_within(address, size + GR_PAGE_SIZE, room.end) ? address : 0;
}

void add_buffer(struct recording *recording, uint64_t address, uint64_t size, enum gr_access access)
{
	struct region region = { address, round_up(size, GR_PAGE_SIZE), access };

	ARRAY_PUSH(recording->mappings, region);
	regions_sort(&recording->mappings);
	if (recording->buffers.count)
		ARRAY_PUSH(recording->buffers, region);
}

static void unmap(struct recording *recording, struct ranges *gone)
{
	region_array kept = { 0 };

	ARRAY_FOR_EACH(mapping, recording->mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, gone, mapping->address,
				mapping->address + mapping->size)
			ARRAY_PUSH(kept, (struct region){ part.start, part.end - part.start,
							  mapping->access });
	ARRAY_FREE(recording->mappings);
	recording->mappings = kept;
}

void remove_buffers(struct recording *recording, const bool *removed)
{
	region_array *buffers = &recording->buffers;
	size_t *new_index = xcalloc(buffers->count, sizeof(*new_index)), kept = 0;
	struct ranges gone = { 0 };

	for (size_t i = 0; i < buffers->count; i++) {
		new_index[i] = kept;
		if (removed[i])
			ranges_add(&gone, buffers->items[i].address, buffers->items[i].size);
		else
			buffers->items[kept++] = buffers->items[i];
	}
	buffers->count = kept;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			ARRAY_FOR_EACH(relocation, action->relocations)
				relocation->buffer = new_index[relocation->buffer];
	unmap(recording, &gone);
	ranges_free(&gone);
	free(new_index);
}

static void retarget(const struct recording *recording, struct relocation *relocation,
		     size_t buffer, uint64_t distance)
{
	relocation->addend += recording->buffers.items[relocation->buffer].address + distance -
			      recording->buffers.items[buffer].address;
	relocation->buffer = buffer;
}

void relocation_follow(const struct recording *recording, struct relocation *relocation,
		       uint8_t *pointer, size_t buffer, uint64_t distance)
{
	size_t size = recording->sku->interface->pointer_size;

	store_le(pointer, size, load_le(pointer, size) + (distance << relocation->shift));
	retarget(recording, relocation, buffer, distance);
}

void job_relocation_follow(const struct recording *recording, struct action *job,
			   struct relocation *relocation, size_t buffer, uint64_t distance)
{
	job->words[relocation->place] += distance << relocation->shift;
	retarget(recording, relocation, buffer, distance);
}

void entry_take_actions(struct entry *to, struct entry *from)
{
	ARRAY_FOR_EACH(action, from->actions)
		entry_add(to, *action);
	ARRAY_FREE(from->actions);
}
