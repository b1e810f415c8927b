/* Buffers and jobs, as both the client and the emulator describe them. */
#ifndef DRM_JOB_H
#define DRM_JOB_H

#include <stdint.h>

enum drm_buffer_flag {
	DRM_BUFFER_EXECUTABLE = 1 << 0,
	DRM_BUFFER_HEAP = 1 << 1 /* A heap grows as the GPU touches it. The CPU can't see it. */
};

struct drm_buffer {
	uint32_t id; /* The emulator numbers its buffers from 0. */
	uint32_t flags;
	uint64_t address, size;
	uint8_t *bytes; /* This is NULL for a heap. */
};

enum {
	DRM_JOB_WORDS = 8
};

/* A job is what a driver's submit call says besides its buffers. Word 0 is the job's address. */
struct drm_job {
	uint64_t words[DRM_JOB_WORDS];
};

#endif
