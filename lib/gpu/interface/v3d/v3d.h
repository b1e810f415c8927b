/* The V3D family: its tables, and the names generated from its YAML files. */
#ifndef GPU_INTERFACE_V3D_V3D_H
#define GPU_INTERFACE_V3D_V3D_H

#include "gpu/field.h"
#include "gpu/gpu.h"
#include "gr/v3d/registers.h"

extern const struct gpu_interface v3d_interface;
extern const struct gpu_decoder qpu_decoder;

#endif
