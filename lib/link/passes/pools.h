/*
 * A pool is a buffer that the CPU fills with constants for one job after another, as drivers do
 * with descriptors and uniforms. This follows the pools, and the pointers in them, through a
 * recording.
 */
#ifndef LINK_PASSES_POOLS_H
#define LINK_PASSES_POOLS_H

#include "analysis/buffer_map.h"
#include "analysis/byteset.h"
#include "analysis/footprint.h"

struct pool {
	ARRAY(struct relocation) pointers; /* These are the ones that it holds now. */
	uint64_t written, cloned;          /* These count bytes, so far. */
};

struct pools {
	const struct recording *recording;
	struct buffer_map map;
	bool *is_pool; /* These two are by the index of the buffer. */
	struct pool *all;
	struct byteset statuses; /* A job has written these since the CPU did. */
	uint64_t steps;
	bool has_pinned; /* Since the last restart, a buffer has turned out not to be a pool. */
};

void pools_find(struct pools *pools, const struct recording *recording,
		footprint_array *footprints);
void pools_restart(struct pools *pools);
/* Notes that a buffer must stay where it is. */
void pools_pin(struct pools *pools, size_t buffer);
/* Takes in an upload or a fill. */
void pools_apply(struct pools *pools, const struct action *action);
/* Gives the pool that holds an address, or NULL. */
const struct placed_buffer *pool_at(const struct pools *pools, uint64_t address);
void pools_free(struct pools *pools);

#endif
