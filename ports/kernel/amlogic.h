/* The Mali of an Amlogic SoC needs two more writes after each reset, as panfrost makes them. */
#ifndef PORTS_KERNEL_AMLOGIC_H
#define PORTS_KERNEL_AMLOGIC_H

#include "gr.h"
#include "gr/mali-jm/registers.h"

static inline void amlogic_override_power(const struct gr_platform *platform)
{
	platform->write(platform->context, 0, MALI_PWR_KEY, MALI_PWR_KEY_UNLOCK);
	platform->write(platform->context, 0, MALI_PWR_OVERRIDE1, MALI_PWR_OVERRIDE1_AMLOGIC);
}

#endif
