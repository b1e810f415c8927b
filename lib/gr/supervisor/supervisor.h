/* The parts of the supervisor, which adds recovery, preemption and checkpoints to a replay. */
#ifndef GR_SUPERVISOR_SUPERVISOR_H
#define GR_SUPERVISOR_SUPERVISOR_H

#include "gr/internal.h"

#pragma GCC visibility push(hidden)

/* attempt.c */
/* Takes the entry under way from its position, as far as gr_engine_run() goes or to a request. */
gr_result gr_attempt(struct gr *gr, uint64_t patience_ns);

/* supervise.c */
gr_result gr_hand_over(struct gr *gr);

/* rollback.c */
/* Finds what can change after init. Sets GR_CHECKPOINT_ENTRIES if state ports are not enough. */
gr_result gr_survey(struct gr *gr);
bool gr_keeps_checkpoints(const struct gr *gr);
/* Moves the mappings that can change, which have `changing_bytes` together. Only a move to the GPU
 * may leave out mapped inputs. */
void gr_move_changing(struct gr *gr, enum gr_transfer direction, uint8_t *bytes, bool with_inputs);
gr_result gr_save_start(struct gr *gr);
gr_result gr_take_checkpoint(struct gr *gr);
/* With the GPU reset, mends torn memory. False if the entry cannot be run again. */
bool gr_roll_back(struct gr *gr);
/* With the GPU reset, undoes what it can of an entry that will not be finished. */
void gr_abandon(struct gr *gr);

static inline bool gr_in_init(const struct gr *gr)
{
	return gr_is_init(gr, gr->supervisor.run.entry);
}

#pragma GCC visibility pop

#endif
