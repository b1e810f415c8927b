/* What each job of a recording reads and writes. docs/internals/footprints.md explains how it is
 * found. */
#ifndef ANALYSIS_FOOTPRINT_H
#define ANALYSIS_FOOTPRINT_H

#include "recording/regions.h"

/* The bytes that a job touches on every input, no more and no fewer. */
struct exact_bytes {
	struct ranges ranges;
};

/*
 * Bytes outside which a job stays on every input. It may touch any of them, or none, and they
 * need not all be mapped.
 */
struct bound_bytes {
	struct ranges ranges;
};

struct touched {
	bool is_exact;
	union {
		struct exact_bytes exact;
		struct bound_bytes bound;
	};
};

struct footprint {
	/* By its shaders. A read counts only if the job has not written the byte before. */
	struct touched reads, writes;
	/* Its descriptors, uniforms and code, each whole, since a chip may read more than a model.
	 */
	struct ranges control;
	/* What the GPU writes into those descriptors. */
	struct ranges status;
	/* The part of `writes` whose values may depend on a port or on state. */
	struct ranges dependent;
	/* The replay found an address that depends on a port or on state. */
	bool is_steered;
};

/* One for each job, in order, through all entries. */
typedef ARRAY(struct footprint) footprint_array;

struct footprint_options {
	const char *progress; /* as for a player; may be NULL */
	/* Jobs that are not reached in this many steps of a few nanoseconds keep their bounds. */
	uint64_t most_work; /* 0 allows minutes */
};

/*
 * Replays the recording on the model. A job that the model can't run gets its bound. It fails
 * only if some job does not decode, so that not even a bound is known; that job's footprint then
 * has only the part that did. Free the result either way.
 */
bool footprints_find(const struct recording *recording, const struct footprint_options *options,
		     footprint_array *footprints, struct diag *diag);
/* The same with bounds alone, which takes no replay. */
bool footprints_bound(const struct recording *recording, footprint_array *footprints,
		      struct diag *diag);
/* Narrows what footprints_bound() gave, by the replay. */
void footprints_observe(const struct recording *recording, const struct footprint_options *options,
			footprint_array *footprints);
/* The bytes that some job's shaders may write, and that no job has as control. The caller frees. */
struct ranges footprints_written_data(footprint_array *footprints);
/* Moves the part of a footprint that lies in a range. */
void footprint_move(struct footprint *footprint, struct range from, uint64_t distance);
void footprints_free(footprint_array *footprints);

static inline struct ranges *touched_at_most(struct touched *touched)
{
	return touched->is_exact ? &touched->exact.ranges : &touched->bound.ranges;
}

/* NULL if only a bound is known. */
static inline struct ranges *touched_exactly(struct touched *touched)
{
	return touched->is_exact ? &touched->exact.ranges : NULL;
}

#endif
