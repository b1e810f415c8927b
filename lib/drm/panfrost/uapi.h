/* The calls of Linux's panfrost driver, as include/uapi/drm/panfrost_drm.h defines them. */
#ifndef DRM_PANFROST_UAPI_H
#define DRM_PANFROST_UAPI_H

#include "drm/uapi.h"

enum {
	PANFROST_REQUIRES_FRAGMENT = 1 << 0
};

/* In struct drm_job. */
enum {
	PANFROST_JOB_HEAD,
	PANFROST_JOB_REQUIREMENTS
};

struct panfrost_submit {
	uint64_t head;
	uint64_t wait_syncs;
	uint32_t wait_sync_count, done_sync;
	uint64_t buffers;
	uint32_t buffer_count, requirements;
};

enum {
	PANFROST_NO_EXECUTE = 1 << 0,
	PANFROST_HEAP = 1 << 1
};

struct panfrost_create {
	uint32_t size, flags, handle, pad;
	uint64_t address;
};

enum panfrost_parameter_number {
	PANFROST_PRODUCT,
	PANFROST_REVISION,
	PANFROST_SHADER_PRESENT,
	PANFROST_TILER_PRESENT,
	PANFROST_L2_PRESENT,
	PANFROST_STACK_PRESENT,
	PANFROST_AS_PRESENT,
	PANFROST_JS_PRESENT,
	PANFROST_L2_FEATURES,
	PANFROST_CORE_FEATURES,
	PANFROST_TILER_FEATURES,
	PANFROST_MEM_FEATURES,
	PANFROST_MMU_FEATURES,
	PANFROST_THREAD_FEATURES,
	PANFROST_MAX_THREADS,
	PANFROST_MAX_WORKGROUP_SIZE,
	PANFROST_MAX_BARRIER_SIZE,
	PANFROST_COHERENCY_FEATURES,
	PANFROST_FIRST_TEXTURE_FEATURES,
	PANFROST_FIRST_SLOT_FEATURES = PANFROST_FIRST_TEXTURE_FEATURES + 4,
	PANFROST_CORE_GROUPS = PANFROST_FIRST_SLOT_FEATURES + 16,
	PANFROST_THREAD_TLS_ALLOC,
	PANFROST_AFBC_FEATURES,
	PANFROST_PARAMETER_COUNT
};

enum {
	PANFROST_WILL_NEED,
	PANFROST_WILL_NOT_NEED
};

struct panfrost_advice {
	uint32_t handle, advice, retained;
};

#define PANFROST_SUBMIT DRM_CALL_IN(DRM_FIRST_DRIVER_CALL + 0, struct panfrost_submit)
#define PANFROST_WAIT DRM_CALL_IN(DRM_FIRST_DRIVER_CALL + 1, struct drm_buffer_wait)
#define PANFROST_CREATE DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 2, struct panfrost_create)
#define PANFROST_MMAP_OFFSET DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 3, struct drm_locate)
#define PANFROST_GET_PARAMETER DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 4, struct drm_parameter)
#define PANFROST_GET_ADDRESS DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 5, struct drm_locate)
#define PANFROST_ADVISE DRM_CALL_IN_OUT(DRM_FIRST_DRIVER_CALL + 8, struct panfrost_advice)

#endif
