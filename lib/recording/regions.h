/* The GPU addresses that a recording's actions, ports and regions cover. */
#ifndef RECORDING_REGIONS_H
#define RECORDING_REGIONS_H

#include "base/ranges.h"
#include "recording/recording.h"

/* Compilers pass the halves of an address apart, and only the low one is relocated. */
static inline bool same_high_half(uint64_t first, uint64_t second)
{
	return first >> 32 == second >> 32;
}

/* What an upload, a fill or a copy writes. */
void ranges_add_written(struct ranges *ranges, const struct action *action);
/* The bytes of its elements, without the gaps between them. */
void ranges_add_port(struct ranges *ranges, const struct port *port);
/* What those of entries other than `init` write. The caller frees it. */
struct ranges ranges_repeatedly_written(const struct recording *recording);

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
/* The first buffer that holds all of a range, or NULL. */
const struct region *buffer_holding(const struct recording *recording, uint64_t address,
				    uint64_t size);
/* Gives the action that maps a region. */
struct action region_map_action(const struct region *region);

#endif
