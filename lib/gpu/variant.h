/* The variants of a GPU, which differ in their revision and in which cores they have. */
#ifndef GPU_VARIANT_H
#define GPU_VARIANT_H

#include "base/diag.h"
#include "gpu/gpu.h"

/*
 * Equal variants have one address, which lasts as long as the process. A GPU that has none, or a
 * mask with no cores, gives the base.
 */
const struct gpu_sku *gpu_variant(const struct gpu_sku *sku, uint32_t product, uint32_t cores);
/* Takes NAME, NAME:CORE-MASK or a board's name, in any letter case. It gives NULL for all else. */
const struct gpu_sku *gpu_variant_by_name(const char *text, struct diag *diag);
struct gpu_names gpu_and_board_names(void);
/* Gives the name with its mask, unless the cores are the base's. */
struct gpu_names gpu_variant_name(const struct gpu_sku *sku);

#endif
