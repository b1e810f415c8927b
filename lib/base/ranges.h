/* Sets of addresses. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <stdbool.h>

#include "base/alloc.h"

struct range {
	uint64_t start, end;
};

/* A zeroed one is empty. Adding is cheap; the first question afterwards sorts and merges. */
struct ranges {
	ARRAY(struct range) list;
	size_t merged_count;
};

void ranges_add(struct ranges *ranges, uint64_t address, uint64_t size);
void ranges_add_range(struct ranges *ranges, struct range range);
void ranges_add_all(struct ranges *ranges, const struct ranges *more);
/* Each adds what `one` has that `other` has too, or that it lacks. */
void ranges_add_common(struct ranges *ranges, struct ranges *one, struct ranges *other);
void ranges_add_difference(struct ranges *ranges, struct ranges *one, struct ranges *other);
void ranges_free(struct ranges *ranges);
/* Leaves `list` ascending, with gaps between its ranges. */
void ranges_merge(struct ranges *ranges);
/* The first part of [start, end) that is in the set, or outside it; empty if there is none. */
struct range ranges_first_inside(struct ranges *ranges, uint64_t start, uint64_t end);
struct range ranges_first_outside(struct ranges *ranges, uint64_t start, uint64_t end);
bool ranges_touch(struct ranges *ranges, uint64_t address, uint64_t size);
bool ranges_meet(struct ranges *one, struct ranges *other);
bool ranges_cover(struct ranges *ranges, uint64_t address, uint64_t size);

#define RANGES_FOR_EACH(part, first, ranges, from, to)                                             \
	for (struct range part = first(ranges, from, to); (part).start < (part).end;               \
	     (part) = first(ranges, (part).end, to))

#endif
