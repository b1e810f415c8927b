/*
 * The program's side of a render node, for any known driver. It needs only libc, since ports/drm
 * uses it too, and its symbols are prefixed for libgr-drm.a.
 * Functions that return an int return 0 or an errno.
 */
#ifndef DRM_CLIENT_CLIENT_H
#define DRM_CLIENT_CLIENT_H

#include <stdbool.h>

#include "drm/emulator/drm.h"
#include "drm/uapi/drm.h"
#include "gpu/memory.h"

struct drm_client {
	const struct drm_client_driver *driver;
	char path[sizeof("/dev/dri/renderD128")]; /* if it was searched for */
	int node;
	uint32_t product, cores; /* as the GPU reports them */
	uint32_t done_sync;      /* signalled once the last job has ended */
};

struct drm_job_failure {
	uint64_t address;
	uint32_t status;
};

/* What differs between the kernel's drivers. */
struct drm_client_driver {
	const char *name;
	uint32_t family;                     /* its number in files */
	uint32_t get_parameter, mmap_offset; /* requests */
	uint64_t silent_reset_ns;  /* after which it may drop a job and say nothing; or 0 */
	uint32_t resets_parameter; /* if so, the one that may count such resets */
	/* Sets the client's product and cores. */
	int (*identify)(struct drm_client *client);
	/* Takes a size and flags, and sets the address. */
	int (*create)(const struct drm_client *client, struct drm_buffer *buffer, uint32_t *handle);
	int (*submit)(const struct drm_client *client, const struct drm_job *job,
		      const uint32_t *handles, uint32_t count);
	/* Drivers tell programs of no faults, but a job may leave word of one. Optional. */
	bool (*find_failure)(const struct gpu_memory *memory, const struct drm_job *job,
			     struct drm_job_failure *failure);
};

extern const struct drm_client_driver grdrm_panfrost_client, grdrm_v3d_client;

/* With no path, takes the first node that has a known driver. ENODEV says that none has. */
int grdrm_client_open(struct drm_client *client, const char *path);
void grdrm_client_close(struct drm_client *client);

/* Repeats an interrupted call. */
int grdrm_client_call(const struct drm_client *client, uint32_t request, void *argument);
int grdrm_client_parameter(const struct drm_client *client, uint32_t parameter, uint64_t *value);
void grdrm_client_free(const struct drm_client *client, uint32_t handle);
/* For the last job. The deadline is by CLOCK_MONOTONIC; ETIME says that it passed. */
int grdrm_client_wait(const struct drm_client *client, int64_t deadline_ns);
/*
 * Why the kernel gave up on the last job; 0 if it did not, or does not say. Also gives the time at
 * which the job ended, or 0.
 */
int grdrm_client_job_error(const struct drm_client *client, uint64_t *ended_ns);
/* Copies bytes if the buffer has them all. */
bool grdrm_buffer_read(const struct drm_buffer *buffer, uint64_t address, void *bytes, size_t size);

#endif
