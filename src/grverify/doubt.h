/*
 * Which bytes may differ, when a job runs, from what the recording's own actions put there. A
 * finding that rests on such bytes is only a warning. Like grlink, this assumes that a shader stays
 * inside the buffers whose addresses it is given.
 */
#ifndef GRVERIFY_DOUBT_H
#define GRVERIFY_DOUBT_H

#include "recording/walk.h"

/* How much of a stream of uniforms is searched for addresses. Mesa's are far shorter. */
enum {
	LONGEST_STREAM = 4096
};

struct doubt {
	const struct recording *recording;
	region_array buffers;      /* sorted and disjoint */
	struct ranges supplied;    /* by the caller, or copied from bytes that can change */
	struct ranges reached;     /* what earlier chains could write */
	struct ranges reached_now; /* and earlier jobs of this chain */
	struct ranges fresh;       /* written by this entry since its last chain */
	const struct entry *entry;
};

/* The recording must have been verified. */
void doubt_start(struct doubt *doubt, const struct recording *recording);
void doubt_free(struct doubt *doubt);

/* Call these in the walk's order: for each action, each job of a chain, and each chain's end. */
void doubt_after_action(struct doubt *doubt, const struct walk *walk);
void doubt_after_job(struct doubt *doubt, const struct walk *walk, const struct gpu_job *job,
		     const struct gpu_pointer *pointers, size_t pointer_count);
void doubt_after_chain(struct doubt *doubt);

bool doubt_touches(struct doubt *doubt, struct ranges *bytes);

#endif
