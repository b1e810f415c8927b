#include "capture/trace/jobs.h"

#include <string.h>

#include "base/progress.h"

struct job_memory {
	const struct trace *trace;
	size_t job;
};

static bool read_listed(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct job_memory *memory = context;
	uint32_t id = trace_buffer_at(memory->trace, memory->job, address);

	if (id == NO_BUFFER)
		return false;
	const struct trace_buffer *buffer = &memory->trace->buffers.items[id];

	if (size > buffer->size - (address - buffer->address))
		return false;
	trace_read(memory->trace, id, BEFORE_JOB(memory->job), address - buffer->address, bytes,
		   size);
	return true;
}

bool trace_read_chain(const struct trace *trace, const struct gpu_sku *gpu, size_t job,
		      struct gpu_chain *chain, struct diag *diag)
{
	struct job_memory listed = { trace, job };

	*chain = (struct gpu_chain){ 0 };
	if (trace_head_buffer(trace, gpu, job) == NO_BUFFER)
		return diag_fail(diag, "%s: it is not in any buffer that it lists",
				 trace_job_name(trace, job).text);
	return gpu->decoder->read_chain(&(struct gpu_memory){ read_listed, &listed },
					trace->jobs.items[job].job.words, chain, diag) ||
	       diag_wrap(diag, "%s can't be recorded: ", trace_job_name(trace, job).text);
}

bool has_shader_in(const struct gpu_chain *chain, const struct trace_buffer *buffer)
{
	ARRAY_FOR_EACH(job, chain->jobs)
		if (job->shader - buffer->address < buffer->size)
			return true;
	return false;
}

static bool same_buffers(const struct trace *a, const struct trace *b, size_t job)
{
	const struct trace_job *ours = &a->jobs.items[job], *theirs = &b->jobs.items[job];

	if (ours->buffers.count != theirs->buffers.count)
		return false;
	for (size_t i = 0; i < ours->buffers.count; i++) {
		uint32_t id = ours->buffers.items[i];

		if (theirs->buffers.items[i] != id)
			return false;
		const struct trace_buffer *one = &a->buffers.items[id],
					  *other = &b->buffers.items[id];

		if (one->size != other->size || one->flags != other->flags ||
		    (b->kind != TRACE_MOVED && one->address != other->address))
			return false;
	}
	return true;
}

bool same_chain(const struct gpu_chain *ours, const struct gpu_chain *theirs, bool moved)
{
	if (ours->jobs.count != theirs->jobs.count)
		return false;
	for (size_t i = 0; i < ours->jobs.count; i++) {
		const struct gpu_job *one = &ours->jobs.items[i], *other = &theirs->jobs.items[i];

		if (memcmp(one->groups, other->groups, sizeof(one->groups)) != 0 ||
		    (!moved && (one->shader != other->shader || one->address != other->address)))
			return false;
	}
	return true;
}

static bool same_job(const struct capture *capture, const struct trace *a, const struct trace *b,
		     size_t job)
{
	struct gpu_chain ours = { 0 }, theirs = { 0 };
	struct diag unused;
	bool same = job < a->jobs.count && job < b->jobs.count && same_buffers(a, b, job) &&
		    trace_read_chain(a, capture->gpu, job, &ours, &unused) &&
		    trace_read_chain(b, capture->gpu, job, &theirs, &unused) &&
		    same_chain(&ours, &theirs, b->kind == TRACE_MOVED);

	gpu_chain_free(&ours);
	gpu_chain_free(&theirs);
	return same;
}

bool capture_compare_jobs(const struct capture *capture, const struct trace *a,
			  const struct trace *b, struct diag *diag)
{
	size_t job = 0;

	while (same_job(capture, a, b, job)) {
		job++;
		progress_show("comparing runs, job", job, a->jobs.count);
	}
	if (job == a->jobs.count && job == b->jobs.count)
		return true;
	const char *how = job < a->jobs.count && job < b->jobs.count
				  ? "has other buffers, shaders or sizes"
				  : "is not there";

	if (b->kind == TRACE_MOVED)
		return diag_fail(diag,
				 "%s %s in a second run on the same input; make the program "
				 "repeatable: no clock or random numbers, and no threads that race "
				 "to submit jobs",
				 trace_job_name(capture->traces, job).text, how);
	return diag_fail(diag,
			 "%s: the sequence of jobs depends on the input, by a branch on the CPU: "
			 "this job %s in a run on other values. Record each branch as an entry; "
			 "see grrec-capture(1)",
			 trace_job_name(capture->traces, job).text, how);
}
