/* A place in a buffer as one job finds it, and who last wrote there. It serves for every run. */
#ifndef CAPTURE_TRACE_SPOT_H
#define CAPTURE_TRACE_SPOT_H

#include "capture/trace/trace.h"

enum {
	WORD = sizeof(uint32_t)
};

struct spot {
	size_t job;
	uint32_t buffer; /* NO_BUFFER if the job lists none there */
	uint64_t offset;
};

struct spot spot_at(const struct trace *trace, size_t job, uint64_t address);
uint64_t spot_address(const struct trace *trace, struct spot spot);
/* The bytes from there to the end of its buffer. */
uint64_t spot_room(const struct trace *trace, struct spot spot);
/* It is 0 if the number does not lie within the buffer. */
uint64_t spot_read(const struct trace *trace, struct spot spot, size_t size);
/* True if a job, and not the CPU, was the last to change the word. */
bool spot_is_from_gpu(const struct trace *trace, struct spot word);
/* The bytes lie within one page. */
bool spot_cpu_wrote_since(const struct trace *trace, moment since, struct spot spot, size_t size);

static inline struct spot spot_plus(struct spot spot, uint64_t distance)
{
	spot.offset += distance;
	return spot;
}

#endif
