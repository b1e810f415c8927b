/*
 * One try at an entry, from a position in it. The GPU may have been reset since that position, so
 * what readied it runs again, while jobs that have ended and bytes that have moved are left out.
 */
#include "gr/supervisor/supervisor.h"

enum {
	MOST_DELAY_DOUBLINGS = 10
};

struct attempt {
	struct gr_walk walk;
	uint32_t jobs;     /* brackets and run-job actions that the walk has passed */
	uint32_t chains;   /* that it has passed the end of, bracketed or not */
	bool in_job;       /* before the action just read */
	bool by_registers; /* it has started a job that the nano driver did not see to its end */
	bool unbracketed;  /* nothing marks such a job's start, so no later place can be resumed */
};

static bool is_asked(struct gr *gr)
{
	if (gr->platform.preempt_requested && gr->platform.preempt_requested(gr->platform.context))
		gr->supervisor.asked = true;
	return gr->supervisor.asked;
}

static uint64_t limit_wait(struct gr *gr, uint64_t left_ns)
{
	if (!gr->platform.preempt_requested)
		return left_ns;
	return is_asked(gr) ? 0 : gr_min(left_ns, gr->supervisor.settings.look_ns);
}

static enum gr_status delay(struct gr *gr, const struct gr_action *action)
{
	const struct gr_supervisor *supervisor = &gr->supervisor;
	uint64_t left = action->delay_ns, recorded = gr->statistics.delay_ns + left;

	/* A GPU that is slower than the recorded one may need time that no wait gives it. */
	if (supervisor->run.failures > 1 && !gr_is_memory_action(action))
		left += supervisor->settings.retry_delay_ns
			<< gr_min(supervisor->run.failures - 2, MOST_DELAY_DOUBLINGS);
	for (uint64_t part; left && (part = limit_wait(gr, left)); left -= part)
		gr_delay(gr, part);
	gr->statistics.delay_ns = recorded;
	return left ? GR_E_PREEMPTED : GR_OK;
}

static enum gr_status announce(struct gr *gr, const struct gr_action *action)
{
	const struct gr_supervision *settings = &gr->supervisor.settings;

	if (settings->observe)
		settings->observe(settings->observer, &gr->fault);
	return is_asked(gr) ? GR_E_PREEMPTED : delay(gr, action);
}

/* The nano driver's own commands are short, and unsafe to leave half done. */
static enum gr_status act(struct gr *gr, const struct gr_walk *walk)
{
	enum gr_opcode opcode = walk->action.opcode;

	if (opcode == GR_OP_WAIT || opcode == GR_OP_WAIT_INTERRUPT || opcode == GR_OP_RUN_JOB)
		gr->supervisor.limit_wait = limit_wait;
	enum gr_status status = gr_run_action(gr, walk);

	gr->supervisor.limit_wait = NULL;
	return status == GR_E_TIMEOUT && gr->supervisor.asked ? GR_E_PREEMPTED : status;
}

static enum gr_status announce_and_act(struct gr *gr, const struct gr_walk *walk)
{
	GR_TRY(announce(gr, &walk->action));
	return act(gr, walk);
}

static enum gr_status take_gpu(struct gr *gr)
{
	bool follows_init = gr_has_init(gr) && !gr_in_init(gr);

	if (follows_init && gr->set_up)
		return GR_OK;
	/* Whoever had it last may have left anything in it. */
	gr->gpu_touched |= gr->supervisor.handed_over;
	gr->supervisor.handed_over = false;
	GR_TRY(gr_reset(gr));
	return follows_init ? gr_set_up(gr, announce_and_act) : GR_OK;
}

static bool is_done(const struct gr_run *run, const struct attempt *attempt, uint32_t index)
{
	const struct gr_action *action = &attempt->walk.action;

	/* Whatever a stored position claims, no job may start without its page tables. */
	if (index >= run->position.actions || action->opcode == GR_OP_RESET ||
	    action->opcode == GR_OP_SET_PAGE_TABLE)
		return false;
	if (gr_is_memory_action(action))
		return true;
	if (attempt->walk.progress.in_bracket || action->opcode == GR_OP_END_JOB ||
	    action->opcode == GR_OP_RUN_JOB)
		return attempt->jobs < run->position.jobs;
	return action->opcode == GR_OP_READ && !(action->access.flags & GR_SAVED);
}

static bool wants_checkpoint(const struct gr *gr, const struct attempt *attempt)
{
	const struct gr_run *run = &gr->supervisor.run;
	uint32_t interval = gr->supervisor.settings.checkpoint_jobs;
	enum gr_opcode opcode = attempt->walk.action.opcode;

	if ((opcode != GR_OP_BEGIN_JOB && opcode != GR_OP_RUN_JOB) || run->torn || gr_in_init(gr) ||
	    !gr_keeps_checkpoints(gr))
		return false;
	/* An output may have replaced an input that running again from further back would need. */
	return run->delivered || (interval && attempt->jobs - run->checkpoint.jobs >= interval);
}

/* Comes before the jobs so far are taken as done: at a checkpoint, a handover and the end. */
static enum gr_status check_jobs_done(struct gr *gr, const struct attempt *attempt)
{
	return attempt->by_registers ? gr_check_jobs_done(gr) : GR_OK;
}

static enum gr_status run_step(struct gr *gr, struct attempt *attempt)
{
	struct gr_run *run = &gr->supervisor.run;
	const struct gr_walk *walk = &attempt->walk;
	enum gr_opcode opcode = walk->action.opcode;
	bool starts_job = walk->progress.job_running && !attempt->in_job;

	GR_TRY(announce(gr, &walk->action));
	if (wants_checkpoint(gr, attempt)) {
		GR_TRY(check_jobs_done(gr, attempt));
		GR_TRY(gr_take_checkpoint(gr));
	}
	gr->statistics.jobs += starts_job;
	attempt->by_registers |= starts_job;
	gr->unflushed |= starts_job;
	attempt->unbracketed |= starts_job && !walk->progress.in_bracket;
	run->torn |= starts_job || opcode == GR_OP_RUN_JOB;
	run->delivered |= opcode == GR_OP_COPY_OUT;
	GR_TRY(act(gr, walk));
	/* The handler that follows a job might clear its failure unread. */
	return attempt->in_job && !walk->progress.job_running ? gr_look_for_fault(gr) : GR_OK;
}

static void advance(struct gr *gr, struct attempt *attempt, uint32_t index)
{
	struct gr_run *run = &gr->supervisor.run;
	const struct gr_progress *progress = &attempt->walk.progress;
	enum gr_opcode opcode = attempt->walk.action.opcode;
	bool ends_job = opcode == GR_OP_END_JOB || opcode == GR_OP_RUN_JOB;

	attempt->jobs += ends_job;
	attempt->chains += opcode == GR_OP_RUN_JOB || (attempt->in_job && !progress->job_running);
	attempt->in_job = progress->job_running;
	if (index < run->position.actions)
		return;
	if (!progress->in_bracket)
		gr->statistics.finished_jobs = run->jobs_before + attempt->chains;
	if (ends_job && !attempt->unbracketed)
		run->torn = false;
	if (!run->torn) {
		run->position.jobs = attempt->jobs;
		run->position.actions = index + 1;
	}
}

static enum gr_status run_entry(struct gr *gr, struct attempt *attempt)
{
	const struct gr_run *run = &gr->supervisor.run;

	GR_TRY(gr_walk_begin(gr, &attempt->walk, run->entry, gr->table_set));
	for (uint32_t i = 0; i < attempt->walk.entry.action_count; i++) {
		GR_TRY(gr_walk_next(gr, &attempt->walk, i));
		if (!is_done(run, attempt, i))
			GR_TRY(run_step(gr, attempt));
		advance(gr, attempt, i);
	}
	return gr_check_entry_end(gr, &attempt->walk.progress);
}

enum gr_status gr_attempt(struct gr *gr)
{
	struct gr_run *run = &gr->supervisor.run;
	struct attempt attempt;

	gr_zero(&attempt, sizeof(attempt));
	gr->fault.entry = run->entry;
	if (!run->saved)
		GR_TRY(gr_save_start(gr));
	if (is_asked(gr))
		return GR_E_PREEMPTED;
	GR_TRY(take_gpu(gr));
	if (run->from_zeros && !run->position.actions && gr->memory_used)
		gr_clear_memory(gr);
	gr->memory_used = true;
	enum gr_status status = run_entry(gr, &attempt);

	/* Torn memory is rolled back anyway, so how its jobs went does not matter. */
	if (!status || (status == GR_E_PREEMPTED && !run->torn))
		GR_TRY(check_jobs_done(gr, &attempt));
	return status ? status : gr_write_back(gr);
}
