/*
 * A DRM render node in user space. It answers a program's calls as Linux's driver does, and runs
 * each job to its end, one at a time, on a model or on a real node.
 */
#ifndef DRM_EMULATOR_DRM_H
#define DRM_EMULATOR_DRM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/diag.h"

struct gpu_sku;
struct model_injection;
struct drm_device;
struct drm_file;

enum drm_buffer_flag {
	DRM_BUFFER_EXECUTABLE = 1 << 0,
	DRM_BUFFER_HEAP = 1 << 1 /* grows as the GPU touches it; the CPU can't see it */
};

struct drm_buffer {
	uint32_t id; /* counts from 0; see `keep_addresses` */
	uint32_t flags;
	uint64_t address, size;
	uint8_t *bytes; /* NULL for a heap */
};

typedef ARRAY(struct drm_buffer *) drm_buffer_list;

enum {
	DRM_JOB_WORDS = 8
};

/* What the family's submit call says besides its buffers. Word 0 is the address of the job. */
struct drm_job {
	uint64_t words[DRM_JOB_WORDS];
};

struct drm_submission {
	struct drm_job job;
	struct drm_buffer *const *buffers; /* each once, in order of id */
	size_t buffer_count;
};

/* By id. */
void drm_sort_buffers(drm_buffer_list *buffers);

/* Each is optional. */
struct drm_observer {
	void (*made)(void *context, const struct drm_buffer *buffer);
	void (*freed)(void *context, const struct drm_buffer *buffer);
	/* Takes the place of running the job, which it does with drm_device_run. */
	bool (*submit)(void *context, struct drm_device *device,
		       const struct drm_submission *submission, struct diag *diag);
	void *context;
};

struct drm_options {
	struct drm_observer observer;
	/*
	 * A freed buffer keeps its id and address until one of the same size and flags is made, so
	 * buffers never partly overlap over time. One that the program lets the kernel purge is
	 * freed at once, so addresses don't depend on when the program's cache expires.
	 */
	bool keep_addresses;
	/* If not 0, buffers lie above this address, at uneven distances from each other. */
	uint64_t scatter_above;
};

/* The memory and descriptors of the program that makes a call. */
struct drm_caller {
	bool (*read)(void *context, uint64_t address, void *data, size_t size);
	bool (*write)(void *context, uint64_t address, const void *data, size_t size);
	/* Stores the number of the program's copy of the descriptor in the int at `address`. */
	bool (*give)(void *context, uint64_t address, int descriptor);
	void *context;
};

struct drm_identity {
	const struct gpu_sku *gpu;
	uint32_t product, cores; /* as the GPU reports them */
	const char *driver;
	const char *compatible;         /* the device-tree name that user-space drivers look for */
	const char *display_compatible; /* of a display that they insist on too, or NULL */
};

/* With a GPU, its model; with NULL, the machine's first render node that has a known driver. */
struct drm_device *drm_device_open(const struct gpu_sku *model, const struct drm_options *options,
				   struct diag *diag);
void drm_device_close(struct drm_device *device);
/* Only for a device on a model. */
void drm_device_inject(struct drm_device *device, const struct model_injection *injection);
struct drm_identity drm_device_identity(const struct drm_device *device);
bool drm_device_run(struct drm_device *device, const struct drm_submission *submission,
		    struct diag *diag);
/* How long the GPU took over the last one. */
uint64_t drm_device_job_ns(const struct drm_device *device);
/* How many submissions there have been. */
uint64_t drm_device_jobs(const struct drm_device *device);
/* Why the first failed job failed, or NULL. As with Linux, the program is not told. */
const char *drm_device_failure(const struct drm_device *device);

/* Files have their own handles but, unlike Linux's, share one address space. */
struct drm_file *drm_file_open(struct drm_device *device);
void drm_file_close(struct drm_file *file);

/* These return 0 or an errno. `input` is what the argument at `address` held. */
int drm_file_ioctl(struct drm_file *file, const struct drm_caller *caller, uint32_t request,
		   uint64_t address, const void *input, size_t input_size);
/* Gives a descriptor, which stays the device's, to map from its start. */
int drm_file_mmap(struct drm_file *file, uint64_t offset, uint64_t length, int *memory);

#endif
