/* The Mali family: its tables, and the names generated from its YAML files. */
#ifndef GPU_INTERFACE_MALI_JM_MALI_H
#define GPU_INTERFACE_MALI_JM_MALI_H

#include "gpu/field.h"
#include "gpu/gpu.h"
#include "gpu/shader/bifrost/descriptors.h"
#include "gr/mali-jm/registers.h"

extern const struct gpu_interface mali_jm_interface;
extern const struct gpu_decoder bifrost_decoder;

/* Of the code in a job's status or an MMU fault's, without the table level. */
const char *mali_exception_name(uint32_t status);

#endif
