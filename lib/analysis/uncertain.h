/*
 * Which bytes may differ, when a job runs, from what the recording's own actions put there. A
 * finding that rests on such bytes is only a warning.
 */
#ifndef ANALYSIS_UNCERTAIN_H
#define ANALYSIS_UNCERTAIN_H

#include "analysis/footprint.h"
#include "analysis/walk.h"

struct uncertain_bytes {
	const struct recording *recording;
	footprint_array footprints; /* found only once a file has a finding */
	struct ranges supplied;     /* by the caller, or copied from bytes that can change */
	struct ranges reached;      /* what the first `chains_reached` chains could write */
	size_t chains_reached;
	struct ranges fresh; /* written by this entry since its last chain */
	const struct entry *entry;
};

/* The recording must have been verified. */
void uncertain_bytes_start(struct uncertain_bytes *uncertain, const struct recording *recording);
void uncertain_bytes_free(struct uncertain_bytes *uncertain);

/* Call these in the walk's order: for each action, and at each chain's end. */
void uncertain_bytes_after_action(struct uncertain_bytes *uncertain, const struct walk *walk);
void uncertain_bytes_after_chain(struct uncertain_bytes *uncertain);

/* Whether any of the bytes is uncertain when a job of the walk's current chain starts. */
bool uncertain_bytes_touch(struct uncertain_bytes *uncertain, const struct walk *walk, size_t job,
			   struct ranges *bytes);

#endif
