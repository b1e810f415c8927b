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

/* Page tables in the format of Linux's io-pgtable "ARM_MALI_LPAE". */
struct panfrost_tables {
	struct drm_frames *frames;
	ARRAY(uint8_t *) pages;
	uint64_t root;
};

void panfrost_tables_start(struct panfrost_tables *tables, struct drm_frames *frames);
void panfrost_tables_free(struct panfrost_tables *tables);
/* Each of these two changes one page. */
void panfrost_tables_map(struct panfrost_tables *tables, uint64_t address, uint64_t physical,
			 bool executable);
void panfrost_tables_unmap(struct panfrost_tables *tables, uint64_t address);
/* These two give the values of an address space's TRANSTAB and MEMATTR registers. */
uint64_t panfrost_tables_base(const struct panfrost_tables *tables);
uint64_t panfrost_tables_attributes(void);

#endif
