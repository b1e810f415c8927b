/* What follows from the GPU that a kernel module found in the device tree. */
#ifndef PORTS_KERNEL_FAMILIES_H
#define PORTS_KERNEL_FAMILIES_H

#include "gr.h"
#include "gr/mali-jm/registers.h"
#include "gr/v3d/registers.h"

static inline gr_backend_function *backend_by_number(uint32_t number)
{
	return number == MALI_INTERFACE_NUMBER  ? gr_mali
	       : number == V3D_INTERFACE_NUMBER ? gr_v3d
						: NULL;
}

/* Amlogic's GPUs need two more writes after a reset. Call this before each write of libgr's. */
static inline void amlogic_prepare_power(const struct gr_platform *platform, uint32_t offset)
{
	if (offset != MALI_L2_PWRON_LO && offset != MALI_TILER_PWRON_LO &&
	    offset != MALI_SHADER_PWRON_LO)
		return;
	platform->write(platform->context, 0, MALI_PWR_KEY, MALI_PWR_KEY_UNLOCK);
	platform->write(platform->context, 0, MALI_PWR_OVERRIDE1, MALI_PWR_OVERRIDE1_AMLOGIC);
}

#endif
