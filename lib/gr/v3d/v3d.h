/* The parts of the V3D nano driver. */
#ifndef GR_V3D_V3D_H
#define GR_V3D_V3D_H

#include "gr/internal.h"
#include "gr/v3d/registers.h"

#pragma GCC visibility push(hidden)

/* A `run job` action holds two of its 32-bit words in each operand. */
static inline uint32_t gr_v3d_word(const struct gr_action *action, unsigned index)
{
	return (uint32_t)(action->operands[index / 2] >> index % 2 * 32);
}

static inline uint32_t gr_v3d_word_register(unsigned index)
{
	static const uint32_t registers[V3D_WORD_COUNT] = { V3D_WORD_REGISTERS };

	return registers[index];
}

/* v3d_rules.c */
enum gr_status gr_v3d_check_target(struct gr *gr);
enum gr_status gr_v3d_check_action(struct gr *gr, struct gr_progress *progress,
				   const struct gr_action *action);

#pragma GCC visibility pop

#endif
