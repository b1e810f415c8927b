/* Runs an entry's actions, a stage at a time. */
#include "gr/internal.h"

gr_result gr_reset(struct gr *gr)
{
	gr->table_set = gr->unflushed = false;
	if (!gr->gpu_touched)
		return GR_OK;
	GR_TRY(gr->backend.executor.reset(gr));
	gr->gpu_touched = false;
	if (gr->platform.after_reset)
		gr->platform.after_reset(gr->platform.context);
	return GR_OK;
}

void gr_notice_other_user(struct gr *gr)
{
	if ((gr->table_set || gr->backend.executor.is_hosted) &&
	    gr->backend.executor.owner(gr) == GR_OWNER_US)
		return;
	gr->table_set = gr->set_up = false;
	gr->handed_over = true;
}

/* These reads are not among the recording's accesses. */
gr_result gr_look_for_fault(struct gr *gr)
{
	uint64_t accesses = gr->statistics.register_accesses;
	gr_result result = gr->backend.executor.diagnose(gr, GR_OK);

	gr->statistics.register_accesses = accesses;
	return result;
}

gr_result gr_check_jobs_done(struct gr *gr)
{
	if (!gr->engine.by_registers)
		return GR_OK;
	GR_TRY(gr->backend.executor.check_idle(gr));
	return gr_look_for_fault(gr);
}

void gr_engine_start(struct gr *gr, uint32_t entry)
{
	struct gr_engine *engine = &gr->engine;

	gr_zero(engine, offsetof(struct gr_engine, walk));
	gr->running = true;
	engine->stage = GR_STAGE_TAKE_GPU;
	engine->entry = gr->fault.entry = entry;
	engine->clears_memory = gr_is_init(gr, entry);
}

/* Setting up repeats init's actions on the GPU, as far as its first job. */
static gr_result begin_pass(struct gr *gr, bool setting_up)
{
	struct gr_engine *engine = &gr->engine;

	engine->setting_up = setting_up;
	engine->stage = GR_STAGE_READ;
	return gr_walk_begin(gr, &engine->walk, setting_up ? 0 : engine->entry, gr->table_set);
}

/* Init was verified as starting from a reset, and so was every entry of a file that has no init. */
static gr_result take_gpu(struct gr *gr)
{
	bool follows_init = gr->engine.entry && gr_has_init(gr);
	bool is_ready = follows_init && gr->set_up;

	if (!is_ready) {
		gr->gpu_touched |= gr->handed_over;
		gr->handed_over = false;
		GR_TRY(gr_reset(gr));
	}
	if (gr->engine.clears_memory && gr->memory_used)
		gr_clear_memory(gr);
	gr->memory_used = true;
	return begin_pass(gr, follows_init && !is_ready);
}

static gr_result end_entry(struct gr *gr)
{
	bool unflushed = gr->unflushed;

	GR_TRY(gr_check_jobs_done(gr));
	/* Another user's reset would lose whatever is still in the caches. */
	gr->unflushed = false;
	if (unflushed)
		GR_TRY(gr->backend.executor.flush(gr, GR_FLUSH_CACHES));
	gr_finish(gr, gr->engine.entry);
	gr->engine.stage = GR_STAGE_DONE;
	return GR_OK;
}

static gr_result read_action(struct gr *gr)
{
	struct gr_engine *engine = &gr->engine;
	struct gr_walk *walk = &engine->walk;

	if (!gr_walk_has_next(walk)) {
		GR_TRY(gr_walk_end(gr, walk));
		return engine->setting_up ? begin_pass(gr, false) : end_entry(gr);
	}
	GR_TRY(gr_walk_next(gr, walk));
	if (engine->setting_up && walk->starts_job)
		return begin_pass(gr, false);
	if (!engine->setting_up || !gr_is_memory_action(&walk->action))
		engine->stage = GR_STAGE_DELAY;
	return GR_OK;
}

static void delay(struct gr *gr)
{
	struct gr_engine *engine = &gr->engine;
	uint64_t recorded_ns = engine->walk.action.delay_ns;

	engine->stage = GR_STAGE_ISSUE;
	if (!recorded_ns && !engine->extra_delay_ns)
		return;
	gr->statistics.delay_ns += recorded_ns;
	gr_wait_begin(gr, &engine->wait, gr_look_at_clock, recorded_ns + engine->extra_delay_ns);
}

static gr_result issue(struct gr *gr)
{
	struct gr_engine *engine = &gr->engine;
	const struct gr_action *action = &engine->walk.action;

	if (gr_is_memory_action(action)) {
		engine->stage = GR_STAGE_READ;
		return gr_walk_number(&engine->walk) < gr->preloaded
			       ? GR_OK
			       : gr_act_on_memory(gr, &engine->walk);
	}
	if (engine->walk.starts_job) {
		gr->statistics.jobs++;
		engine->ran_job = true;
		if (action->opcode == GR_OP_RUN_JOB)
			gr_batch_job(gr);
		else
			engine->by_registers = gr->unflushed = engine->batch.submits = true;
		gr->statistics.submissions += engine->batch.submits;
		gr->statistics.waits += !engine->batch.is_open;
	}
	engine->stage = engine->batch.is_open ? GR_STAGE_READ : GR_STAGE_COMPLETE;
	return gr->backend.executor.issue(gr, &engine->walk);
}

static gr_result complete(struct gr *gr)
{
	struct gr_engine *engine = &gr->engine;

	engine->stage = GR_STAGE_READ;
	GR_TRY(gr->backend.executor.complete(gr, &engine->walk));
	engine->batch.jobs = engine->batch.submissions = 0;
	engine->batch.timeout_ns = 0;
	return GR_OK;
}

gr_result gr_engine_run(struct gr *gr, uint64_t patience_ns, gr_follower *follower)
{
	struct gr_engine *engine = &gr->engine;

	for (;;) {
		if (follower)
			GR_TRY(follower(gr));
		if (engine->wait.look) {
			GR_TRY(gr_wait_look(gr, &engine->wait, patience_ns));
			continue;
		}
		switch (engine->stage) {
		case GR_STAGE_TAKE_GPU:
			GR_TRY(take_gpu(gr));
			break;
		case GR_STAGE_READ:
			GR_TRY(read_action(gr));
			/* Only a follower needs to see each stage begin. */
			if (!follower && engine->stage == GR_STAGE_DELAY)
				delay(gr);
			break;
		case GR_STAGE_DELAY:
			delay(gr);
			break;
		case GR_STAGE_ISSUE:
			GR_TRY(issue(gr));
			break;
		case GR_STAGE_COMPLETE:
			GR_TRY(complete(gr));
			break;
		case GR_STAGE_DONE:
			return GR_OK;
		}
	}
}

gr_result gr_engine_abort(struct gr *gr, gr_result symptom, void (*rescue)(struct gr *gr))
{
	struct gr_fault cause;

	if (gr_is_gpu_failure(gr_status_of(symptom)) && symptom != GR_REASON_GPU_TAKEN)
		symptom = gr->backend.executor.diagnose(gr, symptom);
	gr_report(gr, symptom);
	gr_copy(&cause, &gr->fault, sizeof(cause));
	if (rescue)
		rescue(gr);
	gr->set_up = false;
	gr_result reset = gr_reset(gr);

	gr_copy(&gr->fault, &cause, sizeof(cause));
	return reset;
}
