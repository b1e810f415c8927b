/*
 * The emulator is a kernel driver's render node, in user space. It answers a program's calls as
 * Linux does, and runs each job to its end, one at a time, on a model or on a real GPU.
 */
#ifndef DRM_EMULATOR_DRM_H
#define DRM_EMULATOR_DRM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/diag.h"
#include "drm/job.h"

struct gpu_sku;
struct model_injection;
struct drm_device;
struct drm_file;

typedef ARRAY(struct drm_buffer *) drm_buffer_list;

struct drm_submission {
	struct drm_job job;
	struct drm_buffer *const *buffers; /* Each is listed once, in order of id. */
	size_t buffer_count;
};

/* Sorts them by id. */
void drm_sort_buffers(drm_buffer_list *buffers);

/* Any of these functions may be NULL. */
struct drm_observer {
	void (*made)(void *context, const struct drm_buffer *buffer);
	void (*freed)(void *context, const struct drm_buffer *buffer);
	/* If this is set, it must run the job itself, with drm_device_run(). */
	bool (*submit)(void *context, struct drm_device *device,
		       const struct drm_submission *submission, struct diag *diag);
	void *context;
};

struct drm_options {
	struct drm_observer observer;
	/*
	 * A freed buffer keeps its id and address until one of the same size and flags is made, so
	 * buffers never partly overlap over time, unless the program chooses the addresses. One
	 * that the program lets the kernel purge is freed at once, so addresses don't depend on
	 * when the program's cache expires.
	 */
	bool keep_addresses;
	/*
	 * If not 0, buffers lie above this address, at uneven distances from each other. Where the
	 * program chooses the addresses, they lie below their usual ones instead.
	 */
	uint64_t scatter_above;
};

/* The memory and descriptors of the program that makes a call. */
struct drm_caller {
	bool (*read)(void *context, uint64_t address, void *data, size_t size);
	bool (*write)(void *context, uint64_t address, const void *data, size_t size);
	/* Stores the number of the program's copy of the descriptor in the int at `address`. */
	bool (*give)(void *context, uint64_t address, int descriptor);
	/* Gives our copy of one of the program's descriptors, or -1. */
	int (*take)(void *context, int descriptor);
	void *context;
};

struct drm_identity {
	const struct gpu_sku *gpu;
	uint32_t product, cores;          /* These are as the GPU reports them. */
	const char *driver, *mesa_driver; /* These are the kernel's name for it, and Mesa's. */
	const char *compatible;           /* Mesa looks for this device-tree name. */
	const char *display_compatible;   /* Mesa also needs this display, unless it is NULL. */
};

/* Opens a model of that GPU or, for NULL, the machine's first render node with a known driver. */
struct drm_device *drm_device_open(const struct gpu_sku *model, const struct drm_options *options,
				   struct diag *diag);
void drm_device_close(struct drm_device *device);
/* The device must have been opened on a model. */
void drm_device_inject(struct drm_device *device, const struct model_injection *injection);
struct drm_identity drm_device_identity(const struct drm_device *device);
bool drm_device_run(struct drm_device *device, const struct drm_submission *submission,
		    struct diag *diag);
/* Returns how long the GPU took over the last job. */
uint64_t drm_device_job_ns(const struct drm_device *device);
/* Returns the number of submissions so far. */
uint64_t drm_device_jobs(const struct drm_device *device);
/* Returns why the first failed job failed, or NULL. As with Linux, the program is not told. */
const char *drm_device_failure(const struct drm_device *device);

/* Files have their own handles but, unlike Linux's, share one address space. */
struct drm_file *drm_file_open(struct drm_device *device);
void drm_file_close(struct drm_file *file);

/* These return 0 or an errno. `input` is what the argument at `address` held. */
int drm_file_ioctl(struct drm_file *file, const struct drm_caller *caller, uint32_t request,
		   uint64_t address, const void *input, size_t input_size);
/* Gives a descriptor that the caller maps from offset 0. The device still owns it. */
int drm_file_mmap(struct drm_file *file, uint64_t offset, uint64_t length, int *memory);

#endif
