/* Tells files apart by their first bytes, which takes none of the libraries that decode them. */
#ifndef REPLAY_TENSOR_MAGIC_H
#define REPLAY_TENSOR_MAGIC_H

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

static inline bool starts_with(const byte_array *file, const char *magic)
{
	return file->count >= strlen(magic) && !memcmp(file->items, magic, strlen(magic));
}

static inline bool is_zip(const byte_array *file)
{
	return starts_with(file, "PK\3\4");
}

static inline bool is_png(const byte_array *file)
{
	return starts_with(file, "\x89PNG\r\n\x1a\n");
}

static inline bool is_jpeg(const byte_array *file)
{
	return starts_with(file, "\xff\xd8\xff");
}

static inline bool is_pnm(const byte_array *file)
{
	const uint8_t *start = file->items;

	return file->count > strlen("P1") && start[0] == 'P' && start[1] >= '1' &&
	       start[1] <= '6' && (isspace(start[2]) || start[2] == '#');
}

#endif
