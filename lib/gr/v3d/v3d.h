/* The parts of the V3D nano driver. */
#ifndef GR_V3D_V3D_H
#define GR_V3D_V3D_H

#include "gr/internal.h"
#include "gr/v3d/registers.h"

#pragma GCC visibility push(hidden)

static inline uint32_t gr_v3d_word(const struct gr_action *action, unsigned index)
{
	return (uint32_t)gr_job_word(action, V3D_JOB_WORD_SIZE, index);
}

static inline uint32_t gr_v3d_word_register(unsigned index)
{
	static const uint32_t registers[V3D_WORD_COUNT] = { V3D_WORD_REGISTERS };

	return registers[index];
}

/* rules.c */
void gr_v3d_rules(struct gr_rules *rules);

#pragma GCC visibility pop

#endif
