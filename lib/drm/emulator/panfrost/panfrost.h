/* The parts of panfrost's emulator. */
#ifndef DRM_EMULATOR_PANFROST_PANFROST_H
#define DRM_EMULATOR_PANFROST_PANFROST_H

#include "drm/emulator/internal.h"
#include "drm/panfrost.h"
#include "gpu/interface/mali-jm/mali.h"

/* A later kernel's parameters promise timestamps and contexts, which this node does not serve. */
enum {
	PANFROST_LAST_PARAMETER = DRM_PANFROST_PARAM_AFBC_FEATURES
};

struct drm_gpu *panfrost_open_model(const struct gpu_sku *sku);

#endif
