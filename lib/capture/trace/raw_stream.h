/* The numbers, texts and bytes in a raw trace's file. */
#ifndef CAPTURE_TRACE_RAW_STREAM_H
#define CAPTURE_TRACE_RAW_STREAM_H

#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

#include "base/diag.h"

/* After a failure every read gives 0, so loops end, and callers test `failed` once. */
struct raw_stream {
	FILE *file;
	z_stream zlib;
	uint8_t packed[BUFSIZ];
	uint32_t version; /* whose layout the file has */
	bool ended, failed;
	uint64_t numbers;
	uint64_t exempt_numbers; /* of those, the ones that the caller has a limit for */
	struct diag *diag;
};

/* Checks the header. The stream must not move until it is closed. */
bool raw_open(struct raw_stream *stream, const char *path, struct diag *diag);
/* Fails the stream unless all of it was read. */
void raw_close(struct raw_stream *stream);

void raw_require(struct raw_stream *stream, bool condition, const char *problem);
void raw_require_within(struct raw_stream *stream, uint64_t count, uint64_t limit,
			const char *what);

void raw_bytes(struct raw_stream *stream, void *bytes, size_t size);
uint64_t raw_number(struct raw_stream *stream, uint64_t highest);
/* Use the result only if the stream has not failed. */
uint32_t raw_index(struct raw_stream *stream, size_t count);
uint64_t raw_count(struct raw_stream *stream, uint64_t limit, const char *what);
/* The caller frees it. */
char *raw_text(struct raw_stream *stream);

/* For a loop over counted items, which a failure ends. */
static inline bool raw_next(const struct raw_stream *stream, uint64_t *left)
{
	return !stream->failed && (*left)--;
}

#endif
