/* Decodes the jobs of a trace, and compares those of two traces. */
#ifndef CAPTURE_TRACE_JOBS_H
#define CAPTURE_TRACE_JOBS_H

#include "capture/trace/capture.h"
#include "gpu/chain.h"

/* The caller frees the chain, even after a failure. */
bool trace_read_chain(const struct trace *trace, const struct gpu_sku *gpu, size_t job,
		      struct gpu_chain *chain, struct diag *diag);
/* With `moved`, the two chains may be at different addresses. */
bool same_chain(const struct gpu_chain *ours, const struct gpu_chain *theirs, bool moved);
bool has_shader_in(const struct gpu_chain *chain, const struct trace_buffer *buffer);
/* Fails unless `b` has the jobs of `a`, on the same buffers. */
bool capture_compare_jobs(const struct capture *capture, const struct trace *a,
			  const struct trace *b, struct diag *diag);

#endif
