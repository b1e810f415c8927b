/* The parts of the panfrost render node. */
#ifndef DRM_EMULATOR_PANFROST_PANFROST_H
#define DRM_EMULATOR_PANFROST_PANFROST_H

#include "drm/emulator/internal.h"
#include "drm/uapi/panfrost.h"
#include "gpu/interface/mali-jm/mali.h"

struct drm_backend *panfrost_open_model(const struct gpu_sku *gpu);

/* Page tables in the format of Linux's io-pgtable "ARM_MALI_LPAE". */
struct panfrost_tables {
	struct drm_frames *frames;
	ARRAY(uint8_t *) pages;
	uint64_t root;
};

void panfrost_tables_start(struct panfrost_tables *tables, struct drm_frames *frames);
void panfrost_tables_free(struct panfrost_tables *tables);
/* These two are for one page. The second returns the physical address that it had. */
void panfrost_tables_map(struct panfrost_tables *tables, uint64_t address, uint64_t physical,
			 bool executable);
void panfrost_tables_unmap(struct panfrost_tables *tables, uint64_t address);
/* For the registers of an address space. */
uint64_t panfrost_tables_base(const struct panfrost_tables *tables);
uint64_t panfrost_tables_attributes(void);

#endif
