/* The calls of Linux's v3d driver, and how their arguments map to a struct drm_job. */
#ifndef DRM_V3D_H
#define DRM_V3D_H

#include "drm/v3d_additions.h"
#include "gpu/interface/v3d/v3d.h"

enum {
	V3D_CFG_WORDS = sizeof(((struct drm_v3d_submit_csd *)0)->cfg) / sizeof(uint32_t)
};

/* A recording's job starts with its two addresses, which are the last two words of `cfg`. */
static inline unsigned v3d_job_word(unsigned cfg_word)
{
	return (cfg_word + 2) % V3D_CFG_WORDS;
}

static inline uint32_t v3d_product(uint32_t hub_ident1)
{
	return GPU_BITS(hub_ident1, V3D_HUB_IDENT1_VERSION);
}

static inline uint32_t v3d_cores(uint32_t hub_ident1)
{
	return (1U << GPU_BITS(hub_ident1, V3D_HUB_IDENT1_NCORES)) - 1;
}

#endif
