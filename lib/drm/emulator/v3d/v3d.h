/* The parts of the v3d render node. */
#ifndef DRM_EMULATOR_V3D_V3D_H
#define DRM_EMULATOR_V3D_V3D_H

#include "drm/emulator/internal.h"
#include "drm/uapi/v3d.h"
#include "gpu/interface/v3d/v3d.h"

struct drm_backend *v3d_open_model(const struct gpu_sku *gpu);

/* These two take the value of HUB_IDENT1. */
static inline uint32_t v3d_product(uint32_t identity)
{
	return GPU_BITS(identity, V3D_HUB_IDENT1_VERSION);
}

static inline uint32_t v3d_cores(uint32_t identity)
{
	return (1U << GPU_BITS(identity, V3D_HUB_IDENT1_NCORES)) - 1;
}

/* These four return 0 or an errno. With an `extension` of 0, both lists are empty. */
int v3d_read_syncs(struct drm_call *call, uint64_t extension, struct v3d_syncs *syncs);
int v3d_signal_syncs(struct drm_call *call, uint32_t done_sync, const struct v3d_syncs *syncs);
int v3d_dispatch(struct drm_call *call, const struct v3d_submit_compute *argument);
int v3d_submit_cpu(struct drm_call *call);

/* Carries out a graphics job that copies, fills or does nothing. False for any other. */
bool v3d_run_lists(const drm_buffer_list *buffers, const struct v3d_submit_lists *job);

#endif
