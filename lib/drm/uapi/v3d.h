/* The calls of Linux's v3d driver, as include/uapi/drm/v3d_drm.h defines them. */
#ifndef DRM_UAPI_V3D_H
#define DRM_UAPI_V3D_H

#include "drm/uapi/drm.h"

enum {
	V3D_SUBMIT_FLUSHES_CACHE = 1 << 0,
	V3D_SUBMIT_HAS_EXTENSIONS = 1 << 1,
	V3D_DISPATCH_WORDS = 7
};

enum v3d_extension_id {
	V3D_EXTENSION_SYNCS = 1,
	/* Each of the rest is the work of a CPU job. */
	V3D_EXTENSION_INDIRECT,
	V3D_EXTENSION_TAKE_TIMESTAMPS,
	V3D_EXTENSION_RESET_TIMESTAMPS,
	V3D_EXTENSION_COPY_TIMESTAMPS
};

struct v3d_extension {
	uint64_t next;
	uint32_t id, flags;
};

/* Any number of sync objects to wait for, and to signal. */
struct v3d_syncs {
	struct v3d_extension header;
	uint64_t waits, signals; /* lists of struct v3d_sync */
	uint32_t wait_count, signal_count, wait_stage, pad;
};

struct v3d_sync {
	uint32_t handle, flags;
	uint64_t point, reserved[2];
};

struct v3d_list_range {
	uint32_t start, end;
};

/* A graphics job: two control lists. */
struct v3d_submit_lists {
	struct v3d_list_range binning, rendering;
	uint32_t binning_wait_sync, rendering_wait_sync, done_sync;
	uint32_t tile_memory, tile_memory_size, tile_state;
	uint64_t buffers;
	uint32_t buffer_count, flags, monitor, pad;
	uint64_t extensions;
};

/* A job for the texture formatting unit. */
struct v3d_submit_texture {
	uint32_t registers[11], buffers[4];
	uint32_t wait_sync, done_sync, flags;
	uint64_t extensions;
};

struct v3d_submit_compute {
	uint32_t config[V3D_DISPATCH_WORDS], coefficients[4];
	uint64_t buffers;
	uint32_t buffer_count, wait_sync, done_sync, monitor;
	uint64_t extensions;
	uint32_t flags, pad;
};

/* A job that the kernel does itself, in its turn among the GPU's. Linux 6.8 added it. */
struct v3d_submit_cpu {
	uint64_t buffers;
	uint32_t buffer_count, flags;
	uint64_t extensions;
};

#define V3D_NO_UNIFORM UINT32_MAX

/* A dispatch whose three numbers of workgroups are at `offset` in the CPU job's buffer. */
struct v3d_indirect {
	struct v3d_extension header;
	struct v3d_submit_compute dispatch;
	uint32_t uniforms; /* a buffer's handle */
	uint32_t offset, group_size;
	uint32_t uniform_indices[3]; /* of the words that get those numbers, or V3D_NO_UNIFORM */
};

/* A timestamp is 64 bits at an offset in a buffer, and a sync object says that it is there. */
struct v3d_take_timestamps {
	struct v3d_extension header;
	uint64_t offsets, syncs;
	uint32_t count, pad;
};

struct v3d_reset_timestamps {
	struct v3d_extension header;
	uint64_t syncs;
	uint32_t offset, count;
};

/* From the job's second buffer to its first. */
struct v3d_copy_timestamps {
	struct v3d_extension header;
	uint8_t wide, partial, with_availability, pad;
	uint32_t offset, stride, count;
	uint64_t offsets, syncs;
};

struct v3d_create {
	uint32_t size, flags, handle, address;
};

struct v3d_address {
	uint32_t handle, address;
};

enum v3d_parameter_number {
	V3D_PARAMETER_UIFCFG,
	V3D_PARAMETER_HUB_IDENT1,
	V3D_PARAMETER_HUB_IDENT2,
	V3D_PARAMETER_HUB_IDENT3,
	V3D_PARAMETER_CORE_IDENT0,
	V3D_PARAMETER_CORE_IDENT1,
	V3D_PARAMETER_CORE_IDENT2,
	V3D_PARAMETER_HAS_TEXTURE_JOBS,
	V3D_PARAMETER_HAS_COMPUTE_JOBS,
	V3D_PARAMETER_HAS_CACHE_FLUSH,
	V3D_PARAMETER_HAS_MONITORS,
	V3D_PARAMETER_HAS_SYNC_LISTS,
	V3D_PARAMETER_HAS_CPU_JOBS,
	V3D_PARAMETER_COUNT,
	V3D_PARAMETER_RESETS = 15 /* of the whole GPU; only recent kernels have it */
};

#define V3D_SUBMIT_LISTS DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 0, struct v3d_submit_lists)
#define V3D_WAIT DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 1, struct drm_buffer_wait)
#define V3D_CREATE DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 2, struct v3d_create)
#define V3D_MMAP_OFFSET DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 3, struct drm_locate)
#define V3D_GET_PARAMETER DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 4, struct drm_parameter)
#define V3D_GET_ADDRESS DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 5, struct v3d_address)
#define V3D_SUBMIT_TEXTURE DRM_CALL_IN(DRM_FIRST_DRIVER_CALL + 6, struct v3d_submit_texture)
#define V3D_SUBMIT_COMPUTE DRM_CALL_IN(DRM_FIRST_DRIVER_CALL + 7, struct v3d_submit_compute)
#define V3D_SUBMIT_CPU DRM_CALL_IN(DRM_FIRST_DRIVER_CALL + 11, struct v3d_submit_cpu)

/* A recording's job starts with its two addresses, which are the last two words of `config`. */
static inline unsigned v3d_job_word(unsigned config_word)
{
	return (config_word + 2) % V3D_DISPATCH_WORDS;
}

#endif
