/* Adds to v3d_drm.h the newer definitions that we use, if it is too old to have them. */
#ifndef DRM_V3D_ADDITIONS_H
#define DRM_V3D_ADDITIONS_H

#include <v3d_drm.h>

#include "config.h"

/* Linux 6.8 added CPU jobs, which the kernel does itself, in their turn among the GPU's. */
#ifndef DRM_V3D_SUBMIT_CPU
#define DRM_V3D_SUBMIT_CPU 0x0b
#define DRM_IOCTL_V3D_SUBMIT_CPU                                                                   \
	DRM_IOW(DRM_COMMAND_BASE + DRM_V3D_SUBMIT_CPU, struct drm_v3d_submit_cpu)
#define DRM_V3D_PARAM_SUPPORTS_CPU_QUEUE 12
#define DRM_V3D_EXT_ID_CPU_INDIRECT_CSD 0x02
#define DRM_V3D_EXT_ID_CPU_TIMESTAMP_QUERY 0x03
#define DRM_V3D_EXT_ID_CPU_RESET_TIMESTAMP_QUERY 0x04
#define DRM_V3D_EXT_ID_CPU_COPY_TIMESTAMP_QUERY 0x05

struct drm_v3d_submit_cpu {
	__u64 bo_handles;
	__u32 bo_handle_count, flags;
	__u64 extensions;
};

struct drm_v3d_indirect_csd {
	struct drm_v3d_extension base;
	struct drm_v3d_submit_csd submit;
	__u32 indirect, offset, wg_size, wg_uniform_offsets[3];
};

struct drm_v3d_timestamp_query {
	struct drm_v3d_extension base;
	__u64 offsets, syncs;
	__u32 count, pad;
};

struct drm_v3d_reset_timestamp_query {
	struct drm_v3d_extension base;
	__u64 syncs;
	__u32 offset, count;
};

struct drm_v3d_copy_timestamp_query {
	struct drm_v3d_extension base;
	__u8 do_64bit, do_partial, availability_bit, pad;
	__u32 offset, stride, count;
	__u64 offsets, syncs;
};
#endif

/* The kernel defines this as an enumerator, which only configure can test for. */
#if !HAVE_DECL_DRM_V3D_PARAM_GLOBAL_RESET_COUNTER
#define DRM_V3D_PARAM_GLOBAL_RESET_COUNTER 15
#endif

#endif
