#include "recording/regions.h"

#include "base/bytes.h"

void ranges_add_written(struct ranges *ranges, const struct action *action)
{
	ARRAY_FOR_EACH(extent, action->extents)
		ranges_add(ranges, extent->address, extent->size);
	if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_COPY)
		ranges_add(ranges, action->address, action->size);
}

void ranges_add_port(struct ranges *ranges, const struct port *port)
{
	const struct port_loop *inner =
		port->loop_count ? &port->loops[port->loop_count - 1] : NULL;
	uint64_t count = port_elements(port), size = type_size(port->stored_type);
	uint64_t row = !inner ? count : inner->stride == size ? inner->count : 1;

	for (uint64_t i = 0; i < count; i += row)
		ranges_add(ranges, port->address + port_element_offset(port, i),
			   MIN(row, count - i) * size);
}

struct ranges ranges_repeatedly_written(const struct recording *recording)
{
	struct ranges written = { 0 };

	ARRAY_FOR_EACH(entry, recording->entries)
		if (!entry_is_init(entry))
			ARRAY_FOR_EACH(action, entry->actions)
				ranges_add_written(&written, action);
	return written;
}

region_array regions_ever_mapped(const struct recording *recording)
{
	region_array all = { 0 };

	ARRAY_FOR_EACH(mapping, recording->mappings)
		ARRAY_PUSH(all, *mapping);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_MAP)
				ARRAY_PUSH(all, (struct region){ action->address, action->size,
								 action->access });
	return all;
}

static int compare_regions(const void *a, const void *b)
{
	return COMPARE(((const struct region *)a)->address, ((const struct region *)b)->address);
}

void regions_sort(region_array *regions)
{
	ARRAY_SORT(*regions, compare_regions);
}

void regions_join_overlapping(region_array *regions)
{
	size_t kept = 0;

	regions_sort(regions);
	ARRAY_FOR_EACH(region, *regions) {
		struct region *last = kept ? &regions->items[kept - 1] : NULL;

		if (last && region->address < last->address + last->size)
			last->size =
				MAX(last->size, region->address + region->size - last->address);
		else if (region->size)
			regions->items[kept++] = *region;
	}
	regions->count = kept;
}

void regions_find_overlaps(const region_array *regions, struct ranges *overlaps)
{
	region_array sorted = { 0 };
	uint64_t end = 0;

	ARRAY_FOR_EACH(region, *regions)
		ARRAY_PUSH(sorted, *region);
	regions_sort(&sorted);
	ARRAY_FOR_EACH(region, sorted) {
		if (region->address < end)
			ranges_add(overlaps, region->address,
				   MIN(region->size, end - region->address));
		end = MAX(end, region->address + region->size);
	}
	ARRAY_FREE(sorted);
}

/* Adds the parts of `range` that are in the set, or outside it, by whether they are executable. */
static void add_united(region_array *united, struct ranges *executable, struct range range,
		       uint64_t access)
{
	RANGES_FOR_EACH(part, ranges_first_inside, executable, range.start, range.end)
		ARRAY_PUSH(*united, (struct region){ part.start, part.end - part.start,
						     access | GR_ACCESS_EXECUTE });
	RANGES_FOR_EACH(part, ranges_first_outside, executable, range.start, range.end)
		ARRAY_PUSH(*united, (struct region){ part.start, part.end - part.start, access });
}

void regions_unite(region_array *regions)
{
	struct ranges all = { 0 }, writable = { 0 }, executable = { 0 };

	ARRAY_FOR_EACH(region, *regions) {
		ranges_add(&all, region->address, region->size);
		if (region->access & GR_ACCESS_WRITE)
			ranges_add(&writable, region->address, region->size);
		if (region->access & GR_ACCESS_EXECUTE)
			ranges_add(&executable, region->address, region->size);
	}
	regions->count = 0;
	ranges_merge(&all);
	ARRAY_FOR_EACH(range, all.list) {
		RANGES_FOR_EACH(part, ranges_first_inside, &writable, range->start, range->end)
			add_united(regions, &executable, part, GR_ACCESS_WRITE);
		RANGES_FOR_EACH(part, ranges_first_outside, &writable, range->start, range->end)
			add_united(regions, &executable, part, GR_ACCESS_READ);
	}
	regions_sort(regions);
	ranges_free(&all);
	ranges_free(&writable);
	ranges_free(&executable);
}

static int compare_address(const void *key, const void *item)
{
	const struct region *region = item;
	uint64_t address = *(const uint64_t *)key;

	return address < region->address ? -1 : address - region->address >= region->size;
}

const struct region *regions_find(const region_array *regions, uint64_t address)
{
	return regions->count ? bsearch(&address, regions->items, regions->count,
					sizeof(struct region), compare_address)
			      : NULL;
}

struct action region_map_action(const struct region *region)
{
	return (struct action){ .opcode = GR_OP_MAP,
				.address = region->address,
				.size = region->size,
				.access = region->access };
}

const struct region *buffer_holding(const struct recording *recording, uint64_t address,
				    uint64_t size)
{
	ARRAY_FOR_EACH(buffer, recording->buffers)
		if (address >= buffer->address &&
		    range_within(address - buffer->address, size, buffer->size))
			return buffer;
	return NULL;
}
