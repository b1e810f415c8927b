/* What the supervisor keeps in struct gr. */
#ifndef GR_SUPERVISOR_STATE_H
#define GR_SUPERVISOR_STATE_H

#include "gr/memory.h"

#pragma GCC visibility push(hidden)

/* A place in an entry: the jobs that have ended, and the actions that have run. */
struct gr_position {
	uint32_t jobs, actions;
};

/* What the supervisor knows of the entry under way. */
struct gr_run {
	uint32_t entry, failures;
	uint64_t jobs_before;
	struct gr_position position, checkpoint;
	bool from_zeros; /* The entry began on cleared memory. */
	bool saved;      /* Its start can be restored. */
	bool has_checkpoint;
	bool torn;      /* Memory matches no position, since a job was cut short. */
	bool delivered; /* It has written to the caller's buffers since the place to roll back to.
			 */
};

/* What it knows of the present try at that entry. */
struct gr_attempt {
	uint32_t jobs;    /* The walk has passed so many brackets and `run job` actions. */
	uint32_t chains;  /* It has passed the ends of so many chains, bracketed or not. */
	bool issued;      /* An action has been issued, and the position has yet to pass it. */
	bool unbracketed; /* Nothing marked a job's start, so no later place can be resumed. */
};

/* This is all zeros until gr_supervise(). The core calls three pointers, so as not to link the
 * rest.
 */
struct gr_supervisor {
	gr_result (*start)(struct gr *gr, uint32_t entry);
	gr_result (*attempt_entry)(struct gr *gr, uint64_t patience_ns);
	enum gr_status (*recover)(struct gr *gr, gr_result symptom);
	struct gr_memory store; /* It holds the state ports' bytes, and then a checkpoint's. */
	uint64_t state_bytes, changing_bytes;
	struct gr_supervision settings;
	struct gr_run run;
	struct gr_attempt attempt;
	bool paused; /* An entry has been preempted. */
	bool asked;  /* The platform has asked for the GPU during this call. */
	bool lost;   /* GPU memory is in no known state, and no copy can mend it. */
};

#pragma GCC visibility pop

#endif
