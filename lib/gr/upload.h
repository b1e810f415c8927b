/* The way from an upload's data to its extents. */
#ifndef GR_UPLOAD_H
#define GR_UPLOAD_H

#include "gr/container.h"

#pragma GCC visibility push(hidden)

struct gr_sink {
	struct gr *gr;
	const struct gr_action *upload;
	uint64_t size, written;
	bool is_stored; /* Its bytes come straight from the container. */
	/* The stretch being filled, which is contiguous for the CPU. */
	uint8_t *start, *next, *end;
};

/* Each is false if the data would not fit its extents. */
bool gr_sink_refill(struct gr_sink *sink);
bool gr_sink_write(struct gr_sink *sink, const uint8_t *bytes, uint64_t size);
bool gr_sink_repeat(struct gr_sink *sink, uint64_t distance, uint64_t length);
bool gr_inflate(struct gr_reader *input, struct gr_sink *sink);

#pragma GCC visibility pop

#endif
