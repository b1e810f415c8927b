/* The result of lowering: a recording that can be replayed, and what is known of its jobs. */
#ifndef CAPTURE_LOWER_LOWERED_H
#define CAPTURE_LOWER_LOWERED_H

#include "analysis/footprint.h"

struct lowered {
	/*
	 * The recording has a port for each tensor, in order. So that it can be checked, the caller
	 * may supply even those that are by value. A job's origin is its number in the runs.
	 */
	struct recording recording;
	footprint_array footprints;
	size_t first_job, end_job; /* These are the jobs that follow `init`. */
	struct ranges state;       /* One inference leaves these bytes for the next, in no port. */
	struct ranges written;     /* The jobs of an inference may write these bytes. */
	bool dropped_warm_up;      /* The state starts as it did before the warm-up. */
	/* If there is a moved run, this says why the recording is fixed-address, or is empty. */
	struct diag why_fixed;
};

/* Leaves it zeroed, and does nothing to one that is zeroed. */
void lowered_free(struct lowered *lowered);
/* Gives `state` together with the bytes of the state ports. The caller frees them. */
struct ranges lowered_all_state(const struct lowered *lowered);

/* The job must be one that follows `init`. */
static inline struct footprint *lowered_footprint(const struct lowered *lowered, size_t job)
{
	return &lowered->footprints.items[lowered->footprints.count - (lowered->end_job - job)];
}

#endif
