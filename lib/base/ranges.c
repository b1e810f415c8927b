#include "base/ranges.h"

#include "base/bytes.h"

void ranges_add(struct ranges *ranges, uint64_t address, uint64_t size)
{
	if (size)
		ARRAY_PUSH(ranges->list, (struct range){ address, add_saturating(address, size) });
}

void ranges_add_range(struct ranges *ranges, struct range range)
{
	ranges_add(ranges, range.start, range.end - range.start);
}

void ranges_add_all(struct ranges *ranges, const struct ranges *more)
{
	ARRAY_FOR_EACH(range, more->list)
		ranges_add_range(ranges, *range);
}

void ranges_add_common(struct ranges *ranges, struct ranges *one, struct ranges *other)
{
	ranges_merge(one);
	ARRAY_FOR_EACH(range, one->list)
		RANGES_FOR_EACH(part, ranges_first_inside, other, range->start, range->end)
			ranges_add_range(ranges, part);
}

void ranges_add_difference(struct ranges *ranges, struct ranges *one, struct ranges *other)
{
	ranges_merge(one);
	ARRAY_FOR_EACH(range, one->list)
		RANGES_FOR_EACH(part, ranges_first_outside, other, range->start, range->end)
			ranges_add_range(ranges, part);
}

void ranges_free(struct ranges *ranges)
{
	ARRAY_FREE(ranges->list);
	ranges->merged_count = 0;
}

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

/* Only the new ranges need sorting, which matters where questions and additions take turns. */
static void sort_in_new(struct ranges *ranges)
{
	struct range *items = ranges->list.items;
	size_t old = ranges->merged_count, added = ranges->list.count - old;

	qsort(items + old, added, sizeof(*items), compare_ranges);
	if (!old)
		return;
	struct range *new = xmemdup(items + old, added * sizeof(*items));

	while (added) {
		size_t last = old + added - 1;

		items[last] = old && items[old - 1].start > new[added - 1].start ? items[--old]
										 : new[--added];
	}
	free(new);
}

void ranges_merge(struct ranges *ranges)
{
	struct range *items = ranges->list.items;
	size_t kept = 0;

	if (ranges->merged_count == ranges->list.count)
		return;
	sort_in_new(ranges);
	for (size_t i = 0; i < ranges->list.count; i++) {
		if (kept && items[i].start <= items[kept - 1].end)
			items[kept - 1].end = MAX(items[kept - 1].end, items[i].end);
		else
			items[kept++] = items[i];
	}
	ranges->merged_count = ranges->list.count = kept;
}

struct range ranges_first_inside(struct ranges *ranges, uint64_t start, uint64_t end)
{
	ranges_merge(ranges);
	size_t low = 0, high = ranges->list.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges->list.items[middle].end <= start)
			low = middle + 1;
		else
			high = middle;
	}
	if (start >= end || low == ranges->list.count || ranges->list.items[low].start >= end)
		return (struct range){ end, end };
	return (struct range){ MAX(start, ranges->list.items[low].start),
			       MIN(end, ranges->list.items[low].end) };
}

struct range ranges_first_outside(struct ranges *ranges, uint64_t start, uint64_t end)
{
	struct range inside = ranges_first_inside(ranges, start, end);

	if (inside.start > start)
		return (struct range){ start, inside.start };
	return (struct range){ inside.end, ranges_first_inside(ranges, inside.end, end).start };
}

bool ranges_touch(struct ranges *ranges, uint64_t address, uint64_t size)
{
	struct range part = ranges_first_inside(ranges, address, address + size);

	return part.start < part.end;
}

bool ranges_meet(struct ranges *one, struct ranges *other)
{
	struct ranges common = { 0 };

	ranges_add_common(&common, one, other);
	bool any = common.list.count;

	ranges_free(&common);
	return any;
}

bool ranges_cover(struct ranges *ranges, uint64_t address, uint64_t size)
{
	struct range part = ranges_first_inside(ranges, address, address + size);

	return part.start == address && part.end == address + size;
}
