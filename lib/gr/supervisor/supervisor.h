/* The parts of the supervisor, which adds recovery, preemption and checkpoints to a replay. */
#ifndef GR_SUPERVISOR_SUPERVISOR_H
#define GR_SUPERVISOR_SUPERVISOR_H

#include "gr/internal.h"

#pragma GCC visibility push(hidden)

/* attempt.c */
/* Runs the entry under way from its position, to its end or to a failure or request. */
enum gr_status gr_attempt(struct gr *gr);

/* rollback.c */
/* Finds what can change after init. Sets GR_CHECKPOINT_ENTRIES if state ports are not enough. */
enum gr_status gr_survey(struct gr *gr);
bool gr_keeps_checkpoints(const struct gr *gr);
/* Moves `changing_bytes`. */
void gr_move_changing(struct gr *gr, enum gr_transfer direction, uint8_t *bytes);
enum gr_status gr_save_start(struct gr *gr);
enum gr_status gr_take_checkpoint(struct gr *gr);
/* With the GPU reset, mends torn memory. False if the entry cannot be run again. */
bool gr_roll_back(struct gr *gr);
/* With the GPU reset, undoes what it can of an entry that will not be finished. */
void gr_abandon(struct gr *gr);

static inline bool gr_in_init(const struct gr *gr)
{
	return gr_has_init(gr) && !gr->supervisor.run.entry;
}

#pragma GCC visibility pop

#endif
