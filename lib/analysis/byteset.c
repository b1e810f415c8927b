#include "analysis/byteset.h"

/* The header declares a struct entry of its own. */
#define entry hash_entry
#include <search.h>
#undef entry

#include "base/bytes.h"

/* Ranges that overlap are equal, so a search finds one of those that a range touches. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct range *find_any(const struct byteset *set, struct range range)
{
	struct range **found =
		range.start < range.end ? tfind(&range, &set->tree, compare_ranges) : NULL;

	return found ? *found : NULL;
}

static void insert(struct byteset *set, struct range range)
{
	if (!tsearch(xmemdup(&range, sizeof(range)), &set->tree, compare_ranges))
		out_of_memory();
}

static void discard(struct byteset *set, struct range *member)
{
	tdelete(member, &set->tree, compare_ranges);
	free(member);
}

void byteset_add(struct byteset *set, struct range range)
{
	const struct range with_neighbours = { range.start - MIN(range.start, 1),
					       add_saturating(range.end, 1) };
	struct range *member;

	if (range.start >= range.end)
		return;
	while ((member = find_any(set, with_neighbours))) {
		if (member->start <= range.start && range.end <= member->end)
			return;
		range = (struct range){ MIN(range.start, member->start),
					MAX(range.end, member->end) };
		discard(set, member);
	}
	insert(set, range);
}

void byteset_remove(struct byteset *set, struct range range)
{
	struct range *member;

	while ((member = find_any(set, range))) {
		struct range above = { range.end, member->end };

		if (member->start < range.start)
			member->end = range.start;
		else
			discard(set, member);
		if (above.start < above.end)
			insert(set, above);
	}
}

void byteset_add_all(struct byteset *set, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		byteset_add(set, *range);
}

void byteset_remove_all(struct byteset *set, const struct ranges *ranges)
{
	for (size_t i = 0; set->tree && i < ranges->list.count; i++)
		byteset_remove(set, ranges->list.items[i]);
}

void byteset_free(struct byteset *set)
{
	tdestroy(set->tree, free);
	set->tree = NULL;
}

struct range byteset_first_inside(const struct byteset *set, uint64_t start, uint64_t end)
{
	struct range first = { end, end };
	const struct range *member;

	while ((member = find_any(set, (struct range){ start, first.start })))
		first = (struct range){ MAX(start, member->start), MIN(end, member->end) };
	return first;
}

struct range byteset_first_outside(const struct byteset *set, uint64_t start, uint64_t end)
{
	struct range inside = byteset_first_inside(set, start, end);

	if (inside.start > start)
		return (struct range){ start, inside.start };
	return (struct range){ inside.end, byteset_first_inside(set, inside.end, end).start };
}

bool byteset_touches(const struct byteset *set, struct range range)
{
	return find_any(set, range);
}

struct range byteset_first_among(const struct byteset *set, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		if (byteset_touches(set, *range))
			return byteset_first_inside(set, range->start, range->end);
	return (struct range){ 0, 0 };
}
