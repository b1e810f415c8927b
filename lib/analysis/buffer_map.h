/* Finds a recording's buffers by address, for the edits that move a buffer's contents. */
#ifndef ANALYSIS_BUFFER_MAP_H
#define ANALYSIS_BUFFER_MAP_H

#include "recording/regions.h"

struct placed_buffer {
	struct range range;
	size_t index; /* It has this place among the recording's buffers. */
};

/* It lists, by address, the buffers that are whole pages, overlap no other, and hold no port. */
struct buffer_map {
	ARRAY(struct placed_buffer) sorted;
};

struct buffer_map buffer_map_of_movable(const struct recording *recording);
/* Gives the first buffer that ends above an address; past the last, that is the list's end. */
struct placed_buffer *buffer_map_after(const struct buffer_map *map, uint64_t address);
/* Gives the buffer that holds an address, or NULL. */
struct placed_buffer *buffer_map_at(const struct buffer_map *map, uint64_t address);
/* Clears the flag, in a list by index, of each buffer that the ranges touch. */
void buffer_map_clear(const struct buffer_map *map, const struct ranges *ranges, bool *flags);

#define BUFFERS_IN(buffer, map, span)                                                              \
	for (struct placed_buffer *buffer = buffer_map_after(map, (span).start);                   \
	     (size_t)(buffer - (map)->sorted.items) < (map)->sorted.count &&                       \
	     (buffer)->range.start < (span).end;                                                   \
	     (buffer)++)

#endif
