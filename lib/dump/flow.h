/* Which ports and buffers each job is given the address of. */
#ifndef DUMP_FLOW_H
#define DUMP_FLOW_H

#include "recording/recording.h"

struct flow_place {
	struct region region;
	const struct port *port; /* NULL for a buffer */
	ARRAY(size_t) jobs;      /* ascending */
};

struct flow {
	ARRAY(const char *) labels;      /* one for each job; NULL if it has none */
	ARRAY(struct flow_place) places; /* in the order of their first use */
	bool is_cut_short;               /* by the limit on work, so later jobs lack marks */
};

void flow_find(struct flow *flow, const struct recording *recording);
void flow_free(struct flow *flow);

#endif
