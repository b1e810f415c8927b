/* Sets of GPU addresses. */
#ifndef RECORDING_RANGES_H
#define RECORDING_RANGES_H

#include "recording/recording.h"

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
/* What an upload, a fill or a copy writes. */
void ranges_add_written(struct ranges *ranges, const struct action *action);
/* The bytes of its elements, without the gaps between them. */
void ranges_add_port(struct ranges *ranges, const struct port *port);
/* What those of entries other than `init` write. The caller frees it. */
struct ranges ranges_repeatedly_written(const struct recording *recording);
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

/* A recording's mappings, then those of its map actions. They may overlap. The caller frees. */
region_array regions_ever_mapped(const struct recording *recording);
/* Adds the addresses that more than one of the regions holds. */
void regions_find_overlaps(const region_array *regions, struct ranges *overlaps);
void regions_sort(region_array *regions);
/* Sorts regions and makes them disjoint. Where they overlap, each one's permissions apply. */
void regions_unite(region_array *regions);
/* Sorts regions, drops empty ones, and joins any that overlap, but not those that only touch. */
void regions_join_overlapping(region_array *regions);
/* Of sorted, disjoint regions: the one that holds an address, or NULL. */
const struct region *regions_find(const region_array *regions, uint64_t address);

#endif
