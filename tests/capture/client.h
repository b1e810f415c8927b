/* The parts of the client that differ between drivers. */
#ifndef TESTS_CAPTURE_CLIENT_H
#define TESTS_CAPTURE_CLIENT_H

#include <drm.h>

#include "gpu/memory.h"

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

enum {
	LISTED = 3
};

/* Every buffer has one page. */
struct buffer {
	uint32_t handle;
	uint64_t address;
	uint64_t *words;
};

struct client_driver {
	uint32_t create_request;
	/* These three return 0 or an errno. */
	int (*mmap_offset)(uint32_t handle, uint64_t *offset);
	int (*wait)(uint32_t handle);
	int (*get_first_parameter)(uint32_t pad);
	struct buffer (*create)(void);
	/* Puts a job in `job` that writes the value at the address, and submits it. */
	void (*write)(struct buffer job, uint64_t address, uint64_t value,
		      const uint32_t handles[LISTED], uint32_t done_sync);
	void (*check_calls)(struct buffer buffer, uint32_t unknown_handle);
};

extern const struct client_driver panfrost_calls, v3d_calls;

__attribute__((noreturn)) void fail(const char *file, int line, const char *condition);
/* Returns 0 or an errno. */
int call(uint32_t request, void *argument);
struct buffer make_buffer(void);

#endif
