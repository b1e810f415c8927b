/* Chooses the buffers that the recording maps, and what the GPU may do with each. */
#ifndef CAPTURE_LOWER_BUFFERS_H
#define CAPTURE_LOWER_BUFFERS_H

#include "capture/lower/partition.h"

/* A recording is relocatable until some phase meets a pointer that it cannot explain. */
struct relocatability {
	bool holds;
	struct diag why_not; /* Its text is empty if there is no moved run to tell by. */
};

struct buffer_map {
	/* These are the buffers that jobs list, by address. */
	ARRAY(uint32_t) ids;
	ARRAY(uint32_t) overlaid; /* Each of these shares some addresses with another. */
	/* Unless some are overlaid, there is one for each id. A relocation holds an index of these.
	 */
	region_array regions;
	uint64_t end; /* The recording's own staging memory starts here. */
	struct relocatability relocatability;
};

static inline bool buffers_overlap(const struct trace_buffer *one, const struct trace_buffer *other)
{
	return one->address < other->address + other->size &&
	       other->address < one->address + one->size;
}

/* The caller frees the map, even after a failure. */
bool buffers_map(const struct runs *runs, const struct partition *partition, struct buffer_map *map,
		 struct refusal *refusal);
void buffer_map_free(struct buffer_map *map);

/* Returns false unless the move of a mapped buffer explains how far a pointer moved. */
bool buffers_relocate(const struct runs *runs, const struct buffer_map *map, uint64_t target,
		      uint64_t distance, struct relocation *relocation);

#endif
