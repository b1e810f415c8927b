/*
 * Follows unknown bytes through a recording. They are harmless if no job reads them. A job of the
 * warm-up that does is tainted, and so are its results. Any other job that does is refused.
 */
#ifndef CAPTURE_LOWER_TAINT_H
#define CAPTURE_LOWER_TAINT_H

#include "analysis/flow.h"
#include "capture/lower/unknown.h"

struct taint_inputs {
	const struct runs *runs;
	const struct partition *partition;
	const unknown_array *unknowns;
	const size_t *actions_before; /* This is as in struct assembly. */
	const struct recording *recording;
	const footprint_array *footprints;
	struct ranges *state;         /* This is as in struct lowered. */
	const struct ranges *carried; /* An inference inherits these bytes, and may write them. */
};

/* `tainted` has a zeroed flag for each job of `init`. */
bool taint_follow(const struct taint_inputs *inputs, bool *tainted, struct refusal *refusal);

#endif
