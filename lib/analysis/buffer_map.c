#include "analysis/buffer_map.h"

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct placed_buffer *)a)->range.start,
		       ((const struct placed_buffer *)b)->range.start);
}

struct buffer_map buffer_map_of_movable(const struct recording *recording)
{
	struct buffer_map map = { 0 };
	struct ranges held = { 0 };

	/* The list is never NULL, so that its end can be computed. */
	map.sorted.items = array_reserve(NULL, &map.sorted.capacity, 1, sizeof(*map.sorted.items));
	regions_find_overlaps(&recording->buffers, &held);
	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add(&held, port->address, port_span(port));
	ARRAY_FOR_EACH(memory, recording->per_core)
		ranges_add(&held, memory->address, 1);
	for (size_t i = 0; recording->relocatable && i < recording->buffers.count; i++) {
		const struct region *buffer = &recording->buffers.items[i];

		if (buffer->size && (buffer->address | buffer->size) % GR_PAGE_SIZE == 0 &&
		    !ranges_touch(&held, buffer->address, buffer->size))
			ARRAY_PUSH(
				map.sorted,
				(struct placed_buffer){
					{ buffer->address, buffer->address + buffer->size }, i });
	}
	ARRAY_SORT(map.sorted, compare_starts);
	ranges_free(&held);
	return map;
}

struct placed_buffer *buffer_map_after(const struct buffer_map *map, uint64_t address)
{
	size_t low = 0, high = map->sorted.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (map->sorted.items[middle].range.end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return map->sorted.items + low;
}

struct placed_buffer *buffer_map_at(const struct buffer_map *map, uint64_t address)
{
	BUFFERS_IN(buffer, map, ((struct range){ address, address + 1 }))
		return buffer;
	return NULL;
}

void buffer_map_clear(const struct buffer_map *map, const struct ranges *ranges, bool *flags)
{
	ARRAY_FOR_EACH(range, ranges->list)
		BUFFERS_IN(buffer, map, *range)
			flags[buffer->index] = false;
}
