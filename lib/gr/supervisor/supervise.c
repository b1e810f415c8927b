/* Recovery and preemption: what happens between the attempts at an entry. */
#include "gr/supervisor/supervisor.h"

/* Whatever is still in the caches at a reset is lost. */
static gr_result stop_and_flush(struct gr *gr)
{
	if (!gr->gpu_touched)
		return GR_OK;
	GR_TRY(gr->backend.executor.stop(gr));
	return gr->backend.executor.flush(gr, GR_FLUSH_CACHES);
}

static void rescue(struct gr *gr)
{
	bool is_preempted = gr->fault.status == GR_E_PREEMPTED;

	if (stop_and_flush(gr) || !is_preempted)
		gr->supervisor.run.torn = true;
}

static void lose_memory(struct gr *gr)
{
	gr->initialised = false;
	gr->supervisor.lost = true;
}

/* Returns GR_PENDING if it has started another try. */
static enum gr_status recover(struct gr *gr, gr_result symptom)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	struct gr_run *run = &supervisor->run;
	gr_result stuck = gr_engine_abort(gr, symptom, rescue);
	enum gr_status status = gr->fault.status;

	if (stuck) {
		/* A job may still be writing, so there is nothing to roll back onto. */
		lose_memory(gr);
		return status == GR_E_PREEMPTED ? gr_report(gr, stuck) : status;
	}
	if (status == GR_E_PREEMPTED) {
		gr->statistics.preemptions++;
		supervisor->paused = gr->handed_over = true;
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
	gr_engine_start(gr, run->entry);
	return GR_PENDING;
}

static gr_result start_run(struct gr *gr, uint32_t entry)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	struct gr_run *run = &supervisor->run;

	/* With no init to start afresh from, only a restored checkpoint can help. */
	if (supervisor->lost && !gr_has_init(gr))
		return GR_REASON_MEMORY_LOST;
	if (supervisor->paused)
		gr_abandon(gr);
	supervisor->asked = false;
	gr_zero(run, sizeof(*run));
	run->entry = entry;
	run->jobs_before = gr->statistics.finished_jobs;
	run->from_zeros = gr_in_init(gr) || !gr->memory_used;
	return GR_OK;
}

static gr_result take_up(struct gr *gr)
{
	struct gr_supervisor *supervisor = &gr->supervisor;

	gr_clear_fault(gr);
	if (!supervisor->paused)
		return GR_REASON_NOT_PREEMPTED;
	if (!gr_roll_back(gr)) {
		gr->fault.entry = supervisor->run.entry;
		gr_abandon(gr);
		return GR_REASON_INPUT_OVERWRITTEN;
	}
	supervisor->asked = supervisor->paused = false;
	gr_notice_other_user(gr);
	gr_engine_start(gr, supervisor->run.entry);
	return GR_OK;
}

enum gr_status gr_resume(struct gr *gr)
{
	gr_result refusal = take_up(gr);

	return refusal ? gr_report(gr, refusal) : gr_finish_replay(gr);
}

enum gr_status gr_start_resuming(struct gr *gr)
{
	gr_result refusal = take_up(gr);

	return refusal ? gr_report(gr, refusal) : gr_launch_replay(gr);
}

gr_result gr_hand_over(struct gr *gr)
{
	gr_clear_fault(gr);
	if (!gr->supervisor.start)
		return GR_REASON_NOT_SUPERVISED;
	GR_TRY(gr_begin_call(gr));
	gr_settle_ports(gr, false);
	if (gr->supervisor.paused)
		return GR_OK;
	gr_notice_other_user(gr);
	gr_result unflushed = stop_and_flush(gr), stuck = gr_reset(gr);

	gr->set_up = false;
	gr->handed_over = true;
	/* Between entries there is no copy to mend memory from. */
	if (stuck || unflushed)
		lose_memory(gr);
	return stuck ? stuck : unflushed;
}

enum gr_status gr_yield(struct gr *gr)
{
	return gr_report(gr, gr_hand_over(gr));
}

static gr_result supervise(struct gr *gr, const struct gr_supervision *supervision)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	struct gr_supervision *settings = &supervisor->settings;

	GR_TRY(gr_begin_call(gr));
	if (supervisor->start)
		return GR_REASON_SUPERVISED;
	gr_zero(supervisor, sizeof(*supervisor));
	if (!gr_take_struct(settings, sizeof(*settings), supervision))
		return GR_REASON_STRUCT;
	if (settings->flags & ~(unsigned)GR_CHECKPOINT_ENTRIES ||
	    settings->retry_delay_ns > GR_MAX_DELAY_NS)
		return GR_REASON_SETTING;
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
	/* It may be large, so it comes from where the GPU's pages do, unless those are a kernel's.
	 */
	if (size)
		GR_TRY(gr_allocate(gr, &supervisor->store, size,
				   gr->backend.executor.is_hosted ? GR_ALLOCATE_CPU_ONLY : 0,
				   GR_ACCESS_READ));
	gr->summary.total_bytes += size;
	supervisor->start = start_run;
	supervisor->attempt_entry = gr_attempt;
	supervisor->recover = recover;
	return GR_OK;
}

enum gr_status gr_supervise(struct gr *gr, const struct gr_supervision *supervision)
{
	return gr_report(gr, supervise(gr, supervision));
}
