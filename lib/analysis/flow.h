/* How bytes pass between a recording's actions, and from one run of an entry to the next. */
#ifndef ANALYSIS_FLOW_H
#define ANALYSIS_FLOW_H

#include "analysis/footprint.h"

struct effects {
	struct ranges reads;    /* at most, and before it writes them */
	struct ranges writes;   /* at most */
	struct ranges replaces; /* for certain, so that what they held is gone */
};

/* `job` is the action's footprint, and is used only if the action starts a job. */
struct effects effects_of(const struct recording *recording, const struct action *action,
			  struct footprint *job);
void effects_free(struct effects *effects);

struct entry_flow {
	struct footprint *first_job;
	struct ranges inherited; /* what it may read of all that was there before it */
	struct ranges by_jobs;   /* what its jobs may write */
	struct ranges by_copies; /* what its copies, and those of its ports, may write */
	struct ranges written;   /* by those, and by its uploads and fills */
	struct ranges replaced;  /* the part of that which it writes for certain */
};

void entry_flow_free(struct entry_flow *flow);

/* One for each entry. Nothing is inherited or written in that of `init`. */
struct entry_flow *flows_find(const struct recording *recording, footprint_array *footprints);
void flows_free(struct entry_flow *flows, size_t count);

#endif
