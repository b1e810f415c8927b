/* Runs an interface's state machine over actions, to tell when the GPU is provably idle. */
#ifndef ANALYSIS_ACTIVITY_H
#define ANALYSIS_ACTIVITY_H

#include "recording/recording.h"

/* Zeroed apart from `interface`, it is an idle GPU. */
struct activity {
	const struct gpu_interface *interface;
	/* Each operation's bits; 0 if it is not under way. */
	uint32_t awaited[GPU_MAX_OPERATIONS];
};

/* True for a write to a register that starts a job. */
bool action_starts_job(const struct gpu_interface *interface, const struct action *action);

void activity_apply(struct activity *activity, const struct action *action);
/* `units` is a set of enum gpu_unit. */
bool activity_is_busy(const struct activity *activity, unsigned units);
/* If this value of a register shows that an operation is over, the bits that show it; else 0. */
uint32_t activity_finished_bits(const struct activity *activity, uint64_t reg, uint64_t value);
/* The units whose operations end with this interrupt, of those that are busy. */
unsigned activity_units_awaiting(const struct activity *activity, uint64_t line);

#endif
