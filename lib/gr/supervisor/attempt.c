/*
 * One try at an entry, from a position in it. The GPU may have been reset since that position, so
 * what readied it runs again, while jobs that have ended and bytes that have moved are left out.
 */
#include "gr/supervisor/supervisor.h"

enum {
	MOST_DELAY_DOUBLINGS = 10
};

static bool is_asked(struct gr *gr)
{
	if (gr->platform.preempt_requested && gr->platform.preempt_requested(gr->platform.context))
		gr->supervisor.asked = true;
	return gr->supervisor.asked;
}

/* Says whether an earlier try has done the action that was just read. */
static bool is_done(const struct gr *gr)
{
	const struct gr_walk *walk = &gr->engine.walk;
	const struct gr_position *position = &gr->supervisor.run.position;
	enum gr_opcode opcode = walk->action.opcode;

	/* Whatever a stored position claims, no job may start without its page tables. */
	if (gr->engine.setting_up || walk->actions_read > position->actions ||
	    opcode == GR_OP_RESET || opcode == GR_OP_SET_PAGE_TABLE)
		return false;
	if (gr_is_memory_action(&walk->action))
		return true;
	if (walk->progress.in_bracket || opcode == GR_OP_END_JOB || opcode == GR_OP_RUN_JOB)
		return gr->supervisor.attempt.jobs < position->jobs;
	return opcode == GR_OP_READ && !(walk->action.access.flags & GR_SAVED);
}

/* Moves the position past an action that has been completed or skipped. */
static void pass_action(struct gr *gr)
{
	const struct gr_walk *walk = &gr->engine.walk;
	struct gr_attempt *attempt = &gr->supervisor.attempt;
	struct gr_run *run = &gr->supervisor.run;
	bool closes_job =
		walk->action.opcode == GR_OP_END_JOB || walk->action.opcode == GR_OP_RUN_JOB;

	attempt->issued = false;
	attempt->jobs += closes_job;
	attempt->chains += walk->ends_job;
	if (walk->actions_read <= run->position.actions || gr->engine.batch.is_open)
		return;
	if (!walk->progress.in_bracket)
		gr->statistics.finished_jobs = run->jobs_before + attempt->chains;
	if (closes_job && !attempt->unbracketed)
		run->torn = false;
	if (!run->torn) {
		run->position.jobs = attempt->jobs;
		run->position.actions = walk->actions_read;
	}
}

static gr_result before_taking_gpu(struct gr *gr)
{
	struct gr_run *run = &gr->supervisor.run;

	gr_zero(&gr->supervisor.attempt, sizeof(gr->supervisor.attempt));
	gr->engine.clears_memory = run->from_zeros && !run->position.actions;
	if (!run->saved)
		GR_TRY(gr_save_start(gr));
	return is_asked(gr) ? GR_E_PREEMPTED : GR_OK;
}

static gr_result before_delay(struct gr *gr)
{
	const struct gr_supervision *settings = &gr->supervisor.settings;
	struct gr_engine *engine = &gr->engine;
	uint32_t failures = gr->supervisor.run.failures;

	if (is_done(gr)) {
		pass_action(gr);
		engine->stage = GR_STAGE_READ;
		return GR_OK;
	}
	if (settings->observe)
		settings->observe(settings->observer, &gr->fault);
	/* A GPU that is slower than the recorded one may need time that no wait gives it. */
	engine->extra_delay_ns = 0;
	if (failures > 1 && !gr_is_memory_action(&engine->walk.action))
		engine->extra_delay_ns = settings->retry_delay_ns
					 << gr_min(failures - 2, MOST_DELAY_DOUBLINGS);
	return is_asked(gr) ? GR_E_PREEMPTED : GR_OK;
}

static bool is_checkpoint_due(const struct gr *gr, uint32_t jobs)
{
	uint32_t interval = gr->supervisor.settings.checkpoint_jobs;

	return interval && !gr_in_init(gr) && jobs - gr->supervisor.run.checkpoint.jobs >= interval;
}

static bool wants_checkpoint(const struct gr *gr)
{
	const struct gr_run *run = &gr->supervisor.run;
	enum gr_opcode opcode = gr->engine.walk.action.opcode;

	if ((opcode != GR_OP_BEGIN_JOB && opcode != GR_OP_RUN_JOB) || run->torn || gr_in_init(gr) ||
	    !gr_keeps_checkpoints(gr))
		return false;
	/* An output may have replaced an input that running again from further back would need. */
	return run->delivered || is_checkpoint_due(gr, gr->supervisor.attempt.jobs);
}

static gr_result before_issue(struct gr *gr)
{
	const struct gr_walk *walk = &gr->engine.walk;
	struct gr_attempt *attempt = &gr->supervisor.attempt;
	struct gr_run *run = &gr->supervisor.run;

	if (wants_checkpoint(gr)) {
		GR_TRY(gr_check_jobs_done(gr));
		GR_TRY(gr_take_checkpoint(gr));
	}
	/* A retry takes its jobs one by one, so that its delays come between them. */
	gr->engine.ends_batch = run->failures || is_checkpoint_due(gr, attempt->jobs + 1);
	attempt->issued = true;
	attempt->unbracketed |= walk->starts_job && !walk->ends_job && !walk->progress.in_bracket;
	run->torn |= walk->starts_job;
	run->delivered |= walk->action.opcode == GR_OP_COPY_OUT;
	return GR_OK;
}

static gr_result follow(struct gr *gr)
{
	if (gr->engine.wait.look) {
		if (!is_asked(gr))
			return GR_OK;
		/* One more look keeps a job that has already ended from being lost. */
		gr_result result = gr_wait_look(gr, &gr->engine.wait, 0);

		if (result)
			return result == GR_PENDING ? GR_E_PREEMPTED : result;
	}
	switch (gr->engine.stage) {
	case GR_STAGE_TAKE_GPU:
		return before_taking_gpu(gr);
	case GR_STAGE_READ:
		if (gr->supervisor.attempt.issued)
			pass_action(gr);
		return GR_OK;
	case GR_STAGE_DELAY:
		return before_delay(gr);
	case GR_STAGE_ISSUE:
		return gr->engine.setting_up ? GR_OK : before_issue(gr);
	default:
		return GR_OK;
	}
}

gr_result gr_attempt(struct gr *gr, uint64_t patience_ns)
{
	if (gr->platform.preempt_requested)
		patience_ns = gr_min(patience_ns, gr->supervisor.settings.look_ns);
	gr_result result = gr_engine_run(gr, patience_ns, follow);

	/* A chain that was never submitted has changed nothing. */
	if (result == GR_E_PREEMPTED && gr->engine.batch.is_open && !gr->engine.batch.submissions)
		gr->supervisor.run.torn = gr->supervisor.attempt.unbracketed;
	/* Torn memory is rolled back anyway, so how its jobs went does not matter. */
	if (result == GR_E_PREEMPTED && !gr->supervisor.run.torn)
		GR_TRY(gr_check_jobs_done(gr));
	return result;
}
