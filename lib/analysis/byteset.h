/* A set of GPU addresses that can also shrink, in time that does not grow with a range's size. */
#ifndef ANALYSIS_BYTESET_H
#define ANALYSIS_BYTESET_H

#include "recording/regions.h"

/* A zeroed one is empty. */
struct byteset {
	void *tree; /* of ranges, with gaps between them */
};

void byteset_add(struct byteset *set, struct range range);
void byteset_remove(struct byteset *set, struct range range);
void byteset_add_all(struct byteset *set, const struct ranges *ranges);
void byteset_remove_all(struct byteset *set, const struct ranges *ranges);
void byteset_free(struct byteset *set);

/* These two work as those of struct ranges do, with RANGES_FOR_EACH too. */
struct range byteset_first_inside(const struct byteset *set, uint64_t start, uint64_t end);
struct range byteset_first_outside(const struct byteset *set, uint64_t start, uint64_t end);
bool byteset_touches(const struct byteset *set, struct range range);
/* The first part of the ranges that is in the set; empty if there is none. */
struct range byteset_first_among(const struct byteset *set, const struct ranges *ranges);

#endif
