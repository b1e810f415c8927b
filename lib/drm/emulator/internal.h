/* What a family adds to the render node, and what it gets from the shared part. */
#ifndef DRM_EMULATOR_INTERNAL_H
#define DRM_EMULATOR_INTERNAL_H

#include "base/alloc.h"
#include "drm/emulator/drm.h"

/* A buffer as the device holds it. */
struct drm_object {
	struct drm_buffer buffer; /* first, so that one converts to the other */
	int memory;               /* maps the bytes; -1 for a heap */
	uint64_t *frames;         /* in a stand-in: the physical address of each page */
	uint32_t node_handle;     /* on a real node */
};

/* Where buffers live and jobs run: a stand-in for the kernel driver, or the driver itself. */
struct drm_backend {
	const struct gpu_sku *gpu;
	uint64_t product, cores; /* as the GPU reports them */
	uint64_t last_job_ns;
	/* These two return 0 or an errno. `create` is given a size and flags, and does the rest. */
	int (*get_parameter)(struct drm_backend *backend, uint32_t parameter, uint64_t *value);
	int (*create)(struct drm_backend *backend, struct drm_object *object);
	void (*destroy)(struct drm_backend *backend, struct drm_object *object);
	bool (*run)(struct drm_backend *backend, const struct drm_submission *submission,
		    struct diag *diag);
	void (*close)(struct drm_backend *backend);
};

struct drm_call {
	struct drm_file *file;
	const struct drm_caller *caller;
	uint64_t address; /* of the argument, in the program */
	void *argument;   /* a copy, which goes back if the call succeeds */
	int descriptor;   /* to hand over, at `descriptor_offset` in the argument; or -1 */
	size_t descriptor_offset;
};

static inline bool drm_read_program(const struct drm_call *call, uint64_t address, void *data,
				    size_t size)
{
	return call->caller->read(call->caller->context, address, data, size);
}

struct drm_handler {
	uint32_t request;
	int (*handle)(struct drm_call *call); /* returns 0 or an errno */
};

struct drm_driver {
	const char *name, *compatible, *display_compatible;
	int major, minor;
	const struct drm_handler *handlers; /* ends with a zeroed one */
	const struct gpu_family *family;
	struct drm_backend *(*open_model)(const struct gpu_sku *gpu);
};

extern const struct drm_driver panfrost_driver, v3d_driver;

struct drm_device {
	const struct drm_driver *driver;
	struct drm_backend *backend;
	struct drm_options options;
	ARRAY(struct drm_object *) idle;    /* freed, but keeping their addresses */
	ARRAY(struct drm_object *) spacers; /* which scatter the others */
	/* The program does, so addresses are used again only when none is left. */
	bool frees_by_clock;
	uint32_t buffers_made;
	uint64_t jobs;
	bool failed;
	struct diag failure;
};

struct drm_buffer_handle {
	bool open;
	struct drm_object *object; /* NULL once purged */
};

enum drm_sync_state {
	DRM_SYNC_CLOSED,
	DRM_SYNC_EMPTY,
	DRM_SYNC_SIGNALLED /* jobs end before their call does, so no fence is ever pending */
};

/* A handle is an index plus one. */
struct drm_file {
	struct drm_device *device;
	ARRAY(struct drm_buffer_handle) buffers;
	size_t first_closed_buffer; /* or an earlier one */
	ARRAY(enum drm_sync_state) syncs;
	unsigned polls; /* of buffers, since one was made */
};

/* buffers.c. Those that return an int return 0 or an errno. */
int drm_buffer_create(struct drm_file *file, uint32_t size, uint32_t flags, uint32_t *handle,
		      uint64_t *address);
/* NULL for a handle that is not open, or whose buffer was purged. */
struct drm_object *drm_buffer_find(struct drm_file *file, uint32_t handle);
bool drm_buffer_is_open(const struct drm_file *file, uint32_t handle);
void drm_buffer_allow_purge(struct drm_file *file, uint32_t handle);
int drm_buffer_close(struct drm_file *file, uint32_t handle);
uint64_t drm_buffer_mmap_offset(uint32_t handle);
void drm_buffers_release(struct drm_device *device);

/* sync.c */
extern const struct drm_handler drm_sync_handlers[];
/* NULL for a handle that is not open. */
enum drm_sync_state *drm_sync_find(struct drm_file *file, uint32_t handle);
/* Fails unless each sync object in the program's list has a fence. */
int drm_sync_check_list(struct drm_call *call, uint64_t list, uint32_t count);

/* calls.c. The caller frees what these two read, whatever the result. */
int drm_read_handles(struct drm_call *call, uint64_t list, uint32_t count, uint32_t **handles);
int drm_read_buffers(struct drm_call *call, uint64_t list, uint32_t count,
		     drm_buffer_list *buffers);
/* Handlers for the calls that drivers lay out alike. */
int drm_answer_parameter(struct drm_call *call);
int drm_answer_mmap_offset(struct drm_call *call);
int drm_answer_buffer_wait(struct drm_call *call);
/* Keeps the first. */
void drm_note_failure(struct drm_device *device, const struct diag *diag);
int drm_submit(struct drm_call *call, const struct drm_job *job, uint64_t list, uint32_t count);

/* node.c */
struct drm_backend *drm_node_open(struct diag *diag);

/* memory.c, for stand-ins: an object's bytes, and the physical pages that a model sees. */
int drm_memory_create(struct drm_object *object);
void drm_memory_destroy(struct drm_object *object);

struct drm_frames {
	ARRAY(uint8_t *) pages;
	ARRAY(size_t) unused;
};

/* Gives a page a physical address. */
uint64_t drm_frames_add(struct drm_frames *frames, uint8_t *page);
void drm_frames_remove(struct drm_frames *frames, uint64_t physical);
/* Fits struct model_bus. */
uint8_t *drm_frames_page(void *frames, uint64_t physical);
void drm_frames_free(struct drm_frames *frames);

struct drm_range {
	uint64_t start, end;
};

/* The unused parts of an address space, in order. */
typedef ARRAY(struct drm_range) drm_holes;

/* Takes the lowest range that fits. */
bool drm_holes_take(drm_holes *holes, uint64_t size, uint64_t alignment, uint64_t *address);
void drm_holes_add(drm_holes *holes, uint64_t address, uint64_t size);

#endif
