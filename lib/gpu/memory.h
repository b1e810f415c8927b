/* How decoders see GPU memory, whether it is a dump, a recording or a running model. */
#ifndef GPU_MEMORY_H
#define GPU_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/bytes.h"

enum {
	GPU_PAGE_SIZE = 4096
};

struct gpu_memory {
	/* False if any of the bytes is not there. */
	bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
	void *context;
};

/* Memory that is one run of bytes: the context of gpu_block_read. */
struct gpu_block {
	uint64_t address;
	const uint8_t *bytes;
	size_t size;
};

static inline bool gpu_block_read(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct gpu_block *block = context;

	if (!range_within(address - block->address, size, block->size))
		return false;
	memcpy(bytes, block->bytes + (address - block->address), size);
	return true;
}

#endif
