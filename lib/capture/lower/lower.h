/* Turns the runs of a program into a recording. docs/guide/capture.md explains how. */
#ifndef CAPTURE_LOWER_LOWER_H
#define CAPTURE_LOWER_LOWER_H

#include "analysis/footprint.h"
#include "capture/trace/capture.h"

/* All but the first are refusals. The later ones say what might mend them. */
enum lower_result {
	LOWER_OK,
	LOWER_REFUSED,
	LOWER_AMBIGUOUS,     /* more runs may tell true matches from false */
	LOWER_BRANCHES,      /* the jobs differ from those of the first run */
	LOWER_UNREPEATABLE,  /* two runs on one input differ, so nothing will */
	LOWER_FIRST_DIFFERS, /* the next inference is not like the recorded one */
};

struct lowered {
	/*
	 * It has a port for each tensor, in order. So that it can be checked, the caller may supply
	 * even those that are by value. A job's origin is its number in the runs.
	 */
	struct recording recording;
	footprint_array footprints;
	size_t first_job, end_job; /* of all that follows `init` */
	struct ranges state;       /* what one inference leaves for the next, outside any port */
	struct ranges written;     /* all that the jobs of an inference may write */
	bool dropped_warm_up;      /* so the state starts as it did before the warm-up */
	struct diag why_fixed;     /* if there is a moved run, but it is not relocatable */
};

/* Starts from a zeroed one. Free it whatever the result. */
enum lower_result lower_capture(const struct capture *capture, struct lowered *lowered,
				struct diag *diag);
void lowered_free(struct lowered *lowered);
/* With that of the ports. The caller frees it. */
struct ranges lowered_all_state(const struct lowered *lowered);

/* Of a job after `init`. */
static inline struct footprint *lowered_footprint(const struct lowered *lowered, size_t job)
{
	return &lowered->footprints.items[lowered->footprints.count - (lowered->end_job - job)];
}

/* Narrows the domains of the tensors that feed addresses. */
bool lower_find_index_domains(struct capture *capture, struct lowered *lowered, struct diag *diag);
/* Once it has been checked, gives the ports their final form and hands over the recording. */
bool lower_finish(const struct capture *capture, struct lowered *lowered,
		  struct recording *recording, struct diag *diag);

/* The first job whose results may depend on a port. */
enum lower_result lower_first_live_job(const struct capture *capture, size_t *job,
				       struct diag *diag);
/* Fails unless `b` has the jobs of `a`, on the same buffers. */
bool lower_compare_jobs(const struct capture *capture, const struct trace *a, const struct trace *b,
			struct diag *diag);

#endif
