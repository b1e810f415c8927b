/* Finds how a tensor's elements are laid out in a buffer. */
#ifndef CAPTURE_LOWER_LAYOUT_H
#define CAPTURE_LOWER_LAYOUT_H

#include "recording/recording.h"

/* The same buffer and tensor in several runs. An element matches only if it does in all. */
struct layout_search {
	size_t runs;
	const uint8_t *const *memory;
	size_t memory_size;
	const uint8_t *const *elements; /* dense, as they would be stored */
	size_t count, element_size;
};

/* Given where the first element is, sets the port's loops. A dense tensor needs none. */
bool layout_find(const struct layout_search *search, size_t first, struct port *port);

#endif
