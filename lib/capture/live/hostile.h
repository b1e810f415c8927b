/* Runs a program on values that ordinary data lacks, to see if the CPU still only copies them. */
#ifndef CAPTURE_LIVE_HOSTILE_H
#define CAPTURE_LIVE_HOSTILE_H

#include "capture/live/follow.h"
#include "capture/live/session.h"

enum pattern {
	PATTERN_HIGH, /* each of these has one value throughout */
	PATTERN_LOW,
	PATTERN_ZERO,
	PATTERN_NAN,
	PATTERN_OPPOSED, /* high in some inputs and low in the others */
	PATTERN_VALUE,
	PATTERN_TINY,
	PATTERN_GAPS, /* NaN and the ends of the domain, between ordinary values */
	PATTERN_MIXED /* of the usual marks for missing data, and runs */
};

/* Whom a trial is for, in place of a tensor's index. The rest gets the sample's values. */
#define EVERY_PORT SIZE_MAX
#define EVERYTHING (SIZE_MAX - 1) /* the results that stay on the GPU too */

struct trial {
	enum pattern pattern;
	size_t target;
	double value; /* of PATTERN_VALUE */
	size_t turn;  /* some patterns take several */
};

struct trials {
	struct session *session;
	struct lowered *lowered;
	struct domain *allowed; /* by tensor; each is limited, and no value lies outside it */
	struct domain *seen;    /* likewise: what real runs show to be copied */
	bool runs_jobs;         /* since the program rejects made-up results */

	/* Of the last trial that failed: */
	bool was_rejected; /* by the program, which did not end well */
	struct departure departure;
	struct diag failure;
};

extern const double hostile_marks[];
extern const size_t hostile_mark_count;

/* A tensor's, in a pattern that has one value throughout. */
double trial_value(const struct trial *trial, size_t tensor, const struct domain *domain);
const char *trial_describe(const struct trial *trial);
/* It is 0 for a pattern that would show nothing here. */
size_t trials_count_turns(const struct trials *trials, enum pattern pattern);
bool trial_passes(struct trials *trials, const struct trial *trial);
/* Widens a domain to hold a tensor's values. */
void domain_take_in(struct domain *domain, enum gr_type type, const byte_array *values);

#endif
