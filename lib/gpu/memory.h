/* How decoders see GPU memory, whether it is a dump, a recording or a running model. */
#ifndef GPU_MEMORY_H
#define GPU_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	GPU_PAGE_SIZE = 4096
};

struct gpu_memory {
	/* False if any of the bytes is not there. */
	bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
	void *context;
};

#endif
