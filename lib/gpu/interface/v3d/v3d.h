/* The names that are generated from the YAML files of the v3d interface. */
#ifndef GPU_INTERFACE_V3D_V3D_H
#define GPU_INTERFACE_V3D_V3D_H

#include "gpu/field.h"
#include "gpu/registry.h"
#include "gr/v3d/registers.h"

#endif
