#include "capture/lower/sequence.h"

#include "capture/trace/jobs.h"

static bool check_job(const struct runs *runs, size_t job, struct refusal *refusal)
{
	struct gpu_chain chain;
	bool ok = trace_read_chain(runs->user, runs->capture->gpu, job, &chain, refusal->diag);

	gpu_chain_free(&chain);
	ARRAY_FOR_EACH(id, runs->user->jobs.items[job].buffers)
		if (ok && runs_buffer(runs, *id)->flags & DRM_BUFFER_HEAP)
			ok = diag_fail(refusal->diag,
				       "%s can't be recorded: it uses a growing heap, as only "
				       "graphics jobs do",
				       runs_job_name(runs, job).text);
	return ok;
}

bool sequence_check(const struct runs *runs, struct refusal *refusal)
{
	for (size_t job = 0; job < runs->user->jobs.count; job++)
		if (!check_job(runs, job, refusal))
			return false;
	if (runs->moved &&
	    !capture_compare_jobs(runs->capture, runs->unmoved, runs->moved, refusal->diag)) {
		refusal->result = LOWER_UNREPEATABLE;
		return false;
	}
	for (size_t run = 1; run < runs->count; run++)
		if (!capture_compare_jobs(runs->capture, runs->user, runs->items[run],
					  refusal->diag)) {
			refusal->result = LOWER_BRANCHES;
			return false;
		}
	return true;
}
