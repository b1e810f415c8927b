/* Recovery and preemption: what happens between the attempts at an entry. */
#include "gr/supervisor/supervisor.h"

/* Whatever is still in the caches at a reset is lost. */
static enum gr_status stop_and_flush(struct gr *gr)
{
	if (!gr->gpu_touched)
		return GR_OK;
	GR_TRY(gr->backend.stop(gr));
	return gr->backend.flush(gr, GR_FLUSH_CACHES);
}

static enum gr_status reset(struct gr *gr)
{
	gr->set_up = false;
	return gr_reset(gr);
}

/* Fails only if the GPU ignores its reset. The fault stays the one that led here. */
static enum gr_status end_attempt(struct gr *gr)
{
	struct gr_fault cause;

	gr_copy(&cause, &gr->fault, sizeof(cause));
	if (stop_and_flush(gr) || cause.status != GR_E_PREEMPTED)
		gr->supervisor.run.torn = true;
	enum gr_status status = reset(gr);

	gr_copy(&gr->fault, &cause, sizeof(cause));
	return status;
}

static void lose_memory(struct gr *gr)
{
	gr->initialised = false;
	gr->supervisor.lost = true;
}

static enum gr_status run_to_end(struct gr *gr)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	struct gr_run *run = &supervisor->run;
	enum gr_status status;

	supervisor->asked = supervisor->paused = false;
	supervisor->handed_over |= !gr_still_has_gpu(gr);
	while ((status = gr_attempt(gr))) {
		if (gr_is_gpu_failure(status))
			status = gr->backend.diagnose(gr, status);
		gr->fault.status = status;
		enum gr_status stuck = end_attempt(gr);

		if (stuck) {
			/* A job may still be writing, so there is nothing to roll back onto. */
			lose_memory(gr);
			return gr->fault.status = status == GR_E_PREEMPTED ? stuck : status;
		}
		if (status == GR_E_PREEMPTED) {
			gr->statistics.preemptions++;
			supervisor->paused = supervisor->handed_over = true;
			return status;
		}
		if (!gr_is_gpu_failure(status) || run->failures >= supervisor->settings.retries ||
		    !gr_roll_back(gr)) {
			gr_abandon(gr);
			return status;
		}
		if (supervisor->settings.observe)
			supervisor->settings.observe(supervisor->settings.observer, &gr->fault);
		run->failures++;
		gr->statistics.retries++;
		gr_clear_fault(gr);
	}
	gr_finish(gr, run->entry);
	return GR_OK;
}

static enum gr_status replay(struct gr *gr, uint32_t entry)
{
	struct gr_run *run = &gr->supervisor.run;

	/* With no init to start afresh from, only a restored checkpoint can help. */
	if (gr->supervisor.lost && !gr_has_init(gr))
		return gr->fault.status = GR_E_NEEDS_INIT;
	if (gr->supervisor.paused)
		gr_abandon(gr);
	gr_zero(run, sizeof(*run));
	run->entry = entry;
	run->jobs_before = gr->statistics.finished_jobs;
	run->from_zeros = gr_in_init(gr) || !gr->memory_used;
	if (gr_in_init(gr))
		gr->initialised = false;
	return run_to_end(gr);
}

enum gr_status gr_resume(struct gr *gr)
{
	gr_clear_fault(gr);
	if (!gr->supervisor.paused)
		return gr->fault.status = GR_E_ARGUMENT;
	if (gr_roll_back(gr))
		return run_to_end(gr);
	gr->fault.entry = gr->supervisor.run.entry;
	gr_abandon(gr);
	return gr->fault.status = GR_E_CHECKPOINT;
}

enum gr_status gr_yield(struct gr *gr)
{
	struct gr_supervisor *supervisor = &gr->supervisor;

	gr_clear_fault(gr);
	if (!supervisor->replay)
		return gr->fault.status = GR_E_ARGUMENT;
	if (supervisor->paused)
		return GR_OK;
	gr_still_has_gpu(gr);
	enum gr_status unflushed = stop_and_flush(gr), stuck = reset(gr);

	supervisor->handed_over = true;
	gr->fault.status = stuck ? stuck : unflushed;
	/* Between entries there is no copy to mend memory from. */
	if (gr->fault.status)
		lose_memory(gr);
	return gr->fault.status;
}

static enum gr_status supervise(struct gr *gr, const struct gr_supervision *supervision)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	struct gr_supervision *settings = &supervisor->settings;

	gr_zero(supervisor, sizeof(*supervisor));
	gr_copy_struct(settings, supervision, supervision->struct_size, sizeof(*settings));
	if (settings->flags & ~(unsigned)GR_CHECKPOINT_ENTRIES ||
	    settings->retry_delay_ns > GR_MAX_DELAY_NS)
		return GR_E_ARGUMENT;
	if (!settings->retry_delay_ns)
		settings->retry_delay_ns = GR_DEFAULT_RETRY_DELAY_NS;
	if (!settings->look_ns)
		settings->look_ns = GR_DEFAULT_LOOK_NS;
	GR_TRY(gr_survey(gr));
	gr_clear_fault(gr);
	uint64_t size = supervisor->state_bytes +
			(gr_keeps_checkpoints(gr) ? supervisor->changing_bytes : 0);

	size += -size % GR_PAGE_SIZE;
	if (gr->summary.total_bytes + size > gr_min(gr_memory_cap(gr), SIZE_MAX))
		return gr_fail_value(gr, GR_E_MEMORY_CAP, gr_memory_cap(gr),
				     gr->summary.total_bytes + size);
	supervisor->store.size = size;
	if (size)
		GR_TRY(gr_allocate(gr, &supervisor->store,
				   gr_is_hosted(gr) ? GR_ALLOCATE_CPU_ONLY : 0));
	gr->summary.total_bytes += size;
	supervisor->replay = replay;
	return GR_OK;
}

enum gr_status gr_supervise(struct gr *gr, const struct gr_supervision *supervision)
{
	gr_clear_fault(gr);
	if (!gr->loaded || gr->supervisor.replay || !supervision || !supervision->struct_size)
		return gr->fault.status = GR_E_ARGUMENT;
	return gr->fault.status = supervise(gr, supervision);
}

enum gr_status gr_read_memory(struct gr *gr, uint64_t address, void *data, size_t size)
{
	gr_clear_fault(gr);
	gr->fault.status =
		gr->loaded ? gr_check_mapped(gr, address, size, GR_E_DATA_UNMAPPED) : GR_E_ARGUMENT;
	if (!gr->fault.status)
		gr_move(gr, GR_FROM_GPU, address, data, size);
	return gr->fault.status;
}
