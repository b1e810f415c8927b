/* The runs of a capture that lowering takes as evidence. Jobs count from 0. */
#ifndef CAPTURE_LOWER_RUNS_H
#define CAPTURE_LOWER_RUNS_H

#include "capture/trace/capture.h"
#include "gpu/chain.h"

struct runs {
	const struct capture *capture;
	/* These have the same addresses. The real runs come first, and then the probes. */
	const struct trace *items[CAPTURE_MAX_TRACES];
	size_t real_count, count;
	const struct trace *user;
	/* These two runs have one input, at different addresses. Both may be NULL. */
	const struct trace *moved, *unmoved;
};

struct runs runs_choose(const struct capture *capture);

/* Decodes a job of the user's run, which has passed sequence_check(). The caller frees it. */
struct gpu_chain runs_chain(const struct runs *runs, size_t job);
/* Gives the address of the job's last shader. */
uint64_t runs_shader(const struct runs *runs, size_t job);
/* Finds the first moment from `from` on at which any of the first `count` runs changed a buffer. */
moment runs_next_change(const struct runs *runs, size_t count, uint32_t buffer, moment from);
/* Finds a tensor's annotation in the recorded inference, as capture_find_mark() does. */
const struct mark *runs_find_mark(const struct runs *runs, const struct tensor *tensor,
				  uint32_t kind, size_t *calls);

static inline const struct trace_buffer *runs_buffer(const struct runs *runs, uint32_t buffer)
{
	return &runs->user->buffers.items[buffer];
}

static inline bool runs_have_probe(const struct runs *runs)
{
	return runs->count > runs->real_count;
}

static inline struct job_name runs_job_name(const struct runs *runs, size_t job)
{
	return trace_job_name(runs->user, job);
}

#endif
