/* What each driver's emulator provides, and the shared code that it can call. */
#ifndef DRM_EMULATOR_INTERNAL_H
#define DRM_EMULATOR_INTERNAL_H

#include <drm.h>

#include "base/alloc.h"
#include "drm/emulator/drm.h"
#include "gr/registry.h"

/* A buffer as the device holds it. */
struct drm_object {
	struct drm_buffer buffer; /* It comes first, so that a pointer to it can be cast. */
	int memory;               /* This descriptor maps the bytes. It is -1 for a heap. */
	uint64_t *frames;         /* On a model, these are the pages' physical addresses. */
	uint32_t node_handle;     /* On a real GPU, this is the kernel's handle. */
	uint64_t padding;  /* So many bytes at the end were not asked for, and are not bound. */
	unsigned bindings; /* So many keep it, even once it has been closed. */
};

/* Some of an object's memory, at an address that the program chose. */
struct drm_binding {
	struct drm_buffer buffer;
	const void *space;
	struct drm_object *memory; /* This is NULL once the binding has been undone. */
	uint64_t offset;
	uint64_t *frames;
};

/*
 * On Mali, Mesa refuses workgroups above this size, yet Mesa 25 tells OpenCL programs that a kernel
 * may have as many threads as the GPU allows. Frameworks take it at its word, so we hide the
 * excess.
 */
enum {
	MESA_LARGEST_MALI_WORKGROUP = 256
};

/* The GPU on which buffers live and jobs run is a model, or a real one behind a client. */
struct drm_gpu {
	const struct gpu_sku *sku;
	uint64_t product, cores; /* These are as the GPU reports them. */
	uint64_t last_job_ns;
	bool imports; /* `create` may be given an object that already has its memory. */
	/* These two return 0 or an errno. `create` is given a size and flags, and does the rest. */
	int (*get_parameter)(struct drm_gpu *gpu, uint32_t parameter, uint64_t *value);
	int (*create)(struct drm_gpu *gpu, struct drm_object *object);
	void (*destroy)(struct drm_gpu *gpu, struct drm_object *object);
	/* If the program chooses addresses, `create` gives none, and these two map the memory. */
	int (*bind)(struct drm_gpu *gpu, struct drm_binding *binding);
	void (*unbind)(struct drm_gpu *gpu, struct drm_binding *binding);
	bool (*run)(struct drm_gpu *gpu, const struct drm_submission *submission,
		    struct diag *diag);
	void (*close)(struct drm_gpu *gpu);
};

struct drm_call {
	struct drm_file *file;
	const struct drm_caller *caller;
	uint64_t address; /* The program has the argument here. */
	void *argument;   /* This copy is written back if the call succeeds. */
	int descriptor;   /* Unless it is -1, the program gets it at `descriptor_offset`. */
	size_t descriptor_offset;
};

static inline bool drm_read_program(const struct drm_call *call, uint64_t address, void *data,
				    size_t size)
{
	return call->caller->read(call->caller->context, address, data, size);
}

struct drm_handler {
	uint32_t request;
	int (*handle)(struct drm_call *call); /* It returns 0 or an errno. */
};

/* Each kernel driver that can be emulated has one of these. */
struct drm_emulator {
	const char *name, *display_compatible;
	const char *mesa_name; /* This is NULL if Mesa's driver has the same name. */
	int major, minor;
	bool has_timelines;
	const struct drm_handler *handlers; /* The last is zeroed. */
	size_t file_state_size;             /* Each file keeps this many bytes for the handlers. */
	void (*close_file)(struct drm_file *file); /* It may be NULL. */
	/* Tells whether the program may map a page of zeros at this offset. It may be NULL. */
	bool (*has_blank_page)(uint64_t offset);
	struct drm_gpu *(*open_model)(const struct gpu_sku *sku);
};

#define DECLARE_EMULATOR(name) extern const struct drm_emulator name##_emulator;
GPU_DRIVERS(DECLARE_EMULATOR)

struct drm_device {
	const struct drm_emulator *emulator;
	struct drm_gpu *gpu;
	struct drm_options options;
	ARRAY(struct drm_object *) idle;    /* These are freed, but keep their addresses. */
	ARRAY(struct drm_object *) spacers; /* These only push other buffers apart. */
	ARRAY(struct drm_binding *) bindings;
	struct drm_object blank_page; /* It has no bytes until a program asks for it. */
	/* If this is set, an idle buffer is used again only when no address is left. */
	bool prefers_new_addresses;
	uint32_t buffers_made;
	uint64_t jobs;
	bool failed;
	struct diag failure;
};

struct drm_buffer_handle {
	bool open;
	struct drm_object *object; /* This is NULL once the buffer is purged. */
};

enum drm_sync_state {
	DRM_SYNC_CLOSED,
	DRM_SYNC_EMPTY,
	DRM_SYNC_SIGNALLED /* Jobs end before their call does, so no fence is ever pending. */
};

/* A handle is an index plus one. */
struct drm_file {
	struct drm_device *device;
	ARRAY(struct drm_buffer_handle) buffers;
	size_t first_closed_buffer; /* No buffer before this index is closed. */
	ARRAY(enum drm_sync_state) syncs;
	ARRAY(uint64_t) sync_points; /* Each sync object has been signalled up to this point. */
	void *state; /* This starts as zeros, and belongs to the emulator's own handlers. */
};

/* buffers.c. Those that return an int return 0 or an errno. */
int drm_buffer_create(struct drm_file *file, uint32_t size, uint32_t flags, uint32_t *handle,
		      __u64 *address);
/* Takes over the descriptor of some shared memory, which stands for a dma-buf. */
int drm_buffer_import(struct drm_file *file, int memory, uint32_t *handle);
/* Returns NULL for a handle that is not open, or whose buffer was purged. */
struct drm_object *drm_buffer_find(struct drm_file *file, uint32_t handle);
bool drm_buffer_is_open(const struct drm_file *file, uint32_t handle);
void drm_buffer_allow_purge(struct drm_file *file, uint32_t handle);
int drm_buffer_close(struct drm_file *file, uint32_t handle);
uint64_t drm_buffer_mmap_offset(uint32_t handle);
void drm_buffers_release(struct drm_device *device);
/* These two are for an object that has no handle, and of which no observer hears. */
int drm_object_create(struct drm_device *device, uint64_t size, uint32_t flags,
		      struct drm_object **created);
/* Takes one from the object's bindings, or destroys it if it has none. */
void drm_object_drop(struct drm_device *device, struct drm_object *object);

/* bindings.c. A binding takes the place of those that it covers. */
int drm_bind(struct drm_device *device, struct drm_binding wanted);
int drm_unbind(struct drm_device *device, const void *space, uint64_t address, uint64_t size);
/* Returns NULL unless one binding has all the bytes. */
uint8_t *drm_bound_bytes(const struct drm_device *device, const void *space, uint64_t address,
			 uint64_t size);
void drm_bindings_release(struct drm_device *device);

/* sync.c */
extern const struct drm_handler drm_sync_handlers[];
/* Returns NULL for a handle that is not open. */
enum drm_sync_state *drm_sync_find(struct drm_file *file, uint32_t handle);
/* Fails unless each sync object in the program's list has a fence. */
int drm_sync_check_list(struct drm_call *call, uint64_t list, uint32_t count);

/* timelines.c. The point 0 stands for a sync object as a whole. */
extern const struct drm_handler drm_timeline_handlers[];
int drm_sync_signal(struct drm_file *file, uint32_t handle, uint64_t point);
/* Fails unless the point has a fence. */
int drm_sync_check(struct drm_file *file, uint32_t handle, uint64_t point);
int drm_sync_wait(struct drm_call *call, struct drm_syncobj_timeline_wait *wait);

/* calls.c. The caller frees what these two read, whatever the result. */
int drm_read_handles(struct drm_call *call, uint64_t list, uint32_t count, uint32_t **handles);
int drm_read_buffers(struct drm_call *call, uint64_t list, uint32_t count,
		     drm_buffer_list *buffers);
/* These answer the calls that every driver has under a number and a struct of its own. */
int drm_answer_parameter(struct drm_call *call, uint32_t parameter, __u64 *value);
int drm_answer_mmap_offset(struct drm_call *call, uint32_t handle, uint32_t flags, __u64 *offset);
int drm_answer_buffer_wait(struct drm_call *call, uint32_t handle);
/* Only a device's first failure is kept. */
void drm_note_failure(struct drm_device *device, const struct diag *diag);
/* Returns false if the job has failed. */
bool drm_run_submission(struct drm_device *device, const struct drm_submission *submission);
int drm_submit(struct drm_call *call, const struct drm_job *job, uint64_t list, uint32_t count);

/* real_gpu.c */
struct drm_gpu *drm_real_gpu_open(struct diag *diag);

/* memory.c holds an object's bytes, and the physical pages that a model sees. */
int drm_memory_create(struct drm_object *object);
void drm_memory_destroy(struct drm_object *object);

struct drm_frames {
	ARRAY(uint8_t *) pages;
	ARRAY(size_t) unused;
};

/* Gives a page a physical address. */
uint64_t drm_frames_add(struct drm_frames *frames, uint8_t *page);
void drm_frames_remove(struct drm_frames *frames, uint64_t physical);
/* This serves as the `page` of a struct model_bus. */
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
