/* Runs an entry's actions. */
#include "gr/internal.h"

enum pass {
	PASS_EVERYTHING,
	PASS_SET_UP /* no memory actions, and nothing from the first job on */
};

enum gr_status gr_reset(struct gr *gr)
{
	gr->table_set = gr->unflushed = false;
	if (!gr->gpu_touched)
		return GR_OK;
	GR_TRY(gr->backend.reset(gr));
	gr->gpu_touched = false;
	return GR_OK;
}

bool gr_still_has_gpu(struct gr *gr)
{
	if (gr->backend.is_ours(gr))
		return true;
	gr->table_set = gr->set_up = false;
	return false;
}

enum gr_status gr_write_back(struct gr *gr)
{
	bool unflushed = gr->unflushed;

	gr->unflushed = false;
	return unflushed ? gr->backend.flush(gr, GR_FLUSH_CACHES) : GR_OK;
}

/* This is not among the recording's accesses. */
enum gr_status gr_look_for_fault(struct gr *gr)
{
	uint64_t accesses = gr->statistics.register_accesses;
	enum gr_status status = gr->backend.diagnose(gr, GR_OK);

	gr->statistics.register_accesses = accesses;
	return status;
}

enum gr_status gr_check_jobs_done(struct gr *gr)
{
	GR_TRY(gr->backend.check_idle(gr));
	return gr_look_for_fault(gr);
}

static enum gr_status run_access(struct gr *gr, const struct gr_action *action)
{
	uint32_t reg = (uint32_t)action->access.reg, mask = (uint32_t)action->access.mask;
	uint32_t value = (uint32_t)action->access.value;
	bool saved = action->access.flags & GR_SAVED;

	if (action->opcode == GR_OP_READ) {
		uint32_t actual = gr_read_register(gr, reg);

		if (saved)
			gr->saved_value = actual;
		return gr_expect(gr, reg, mask, value, actual);
	}
	value = (saved ? gr->saved_value : value) & mask;
	gr_write_register(gr, reg,
			  mask == UINT32_MAX ? value : (gr_read_register(gr, reg) & ~mask) | value);
	return GR_OK;
}

enum gr_status gr_run_action(struct gr *gr, const struct gr_walk *walk)
{
	const struct gr_action *action = &walk->action;
	uint64_t timeout_ns = walk->progress.timeout_ns;

	if (gr_is_hosted(gr) && action->opcode <= GR_OP_UPLOAD)
		return gr->hosting.run_action(gr, walk);
	switch (action->opcode) {
	case GR_OP_READ:
	case GR_OP_WRITE:
		return run_access(gr, action);
	case GR_OP_WAIT:
		return gr_poll(gr, (uint32_t)action->poll.reg, (uint32_t)action->poll.mask,
			       (uint32_t)action->poll.value, timeout_ns);
	case GR_OP_WAIT_INTERRUPT:
		return gr_wait_interrupt(gr, (unsigned)action->interrupt.line, timeout_ns);
	case GR_OP_RUN_JOB:
		gr->statistics.jobs++;
		return gr->backend.run_job(gr, action, timeout_ns);
	case GR_OP_RESET:
		return gr_reset(gr);
	case GR_OP_SET_PAGE_TABLE:
		gr->table_set = true;
		return gr->backend.set_page_table(gr, action);
	case GR_OP_FLUSH:
		return gr->backend.flush(gr, (enum gr_flush_scope)action->scope);
	case GR_OP_UPLOAD:
		return gr_upload(gr, action);
	case GR_OP_FILL:
		gr_move(gr, GR_ZEROS, action->fill.address, NULL, action->fill.size);
		return GR_OK;
	case GR_OP_COPY:
		gr_copy_within(gr, action->copy.target, action->copy.source, action->copy.size);
		return GR_OK;
	case GR_OP_COPY_IN:
	case GR_OP_COPY_OUT:
		return gr_copy_port(gr, (uint32_t)action->port, action->opcode == GR_OP_COPY_IN);
	default:
		return GR_OK;
	}
}

static enum gr_status run_entry(struct gr *gr, uint32_t index, enum pass pass,
				gr_step_function *step)
{
	struct gr_walk walk;
	bool wrote_job_registers = false;

	GR_TRY(gr_walk_begin(gr, &walk, index, gr->table_set));
	for (uint32_t i = 0; i < walk.entry.action_count; i++) {
		bool in_job = walk.progress.job_running;

		GR_TRY(gr_walk_next(gr, &walk, i));
		if (pass == PASS_SET_UP && gr_is_in_job(&walk))
			return GR_OK;
		if (pass == PASS_SET_UP && gr_is_memory_action(&walk.action))
			continue;
		if (walk.progress.job_running && !in_job) {
			gr->statistics.jobs++;
			wrote_job_registers = gr->unflushed = true;
		}
		if (!step && walk.action.delay_ns)
			gr_delay(gr, walk.action.delay_ns);
		GR_TRY(step ? step(gr, &walk) : gr_run_action(gr, &walk));
		/* The handler that follows a job might clear its failure unread. */
		if (in_job && !walk.progress.job_running)
			GR_TRY(gr_look_for_fault(gr));
	}
	GR_TRY(gr_check_entry_end(gr, &walk.progress));
	return wrote_job_registers ? gr_check_jobs_done(gr) : GR_OK;
}

enum gr_status gr_set_up(struct gr *gr, gr_step_function *step)
{
	return run_entry(gr, 0, PASS_SET_UP, step);
}

static enum gr_status prepare_and_run(struct gr *gr, uint32_t index)
{
	bool has_init = gr_has_init(gr);

	gr->gpu_touched |= !gr_still_has_gpu(gr);
	if (has_init && !index) {
		gr->initialised = false;
		GR_TRY(gr_reset(gr));
		if (gr->memory_used)
			gr_clear_memory(gr);
	} else if (!has_init || !gr->set_up) {
		/* Without an init, every entry was verified as starting from a reset. */
		GR_TRY(gr_reset(gr));
		if (has_init)
			GR_TRY(gr_set_up(gr, NULL));
	}
	gr->memory_used = true;
	GR_TRY(run_entry(gr, index, PASS_EVERYTHING, NULL));
	GR_TRY(gr_write_back(gr));
	gr_finish(gr, index);
	return GR_OK;
}

enum gr_status gr_replay(struct gr *gr, uint32_t entry)
{
	gr_clear_fault(gr);
	if (!gr->loaded || entry >= gr->summary.entries)
		return gr->fault.status = GR_E_ARGUMENT;
	if (entry && !gr->initialised && gr_has_init(gr))
		return gr->fault.status = GR_E_NEEDS_INIT;
	gr->fault.status = gr_admit(gr, entry);
	if (gr->fault.status)
		return gr->fault.status;
	if (gr->supervisor.replay)
		return gr->supervisor.replay(gr, entry);
	uint64_t jobs = gr->statistics.jobs;
	enum gr_status status = prepare_and_run(gr, entry);

	if (!status)
		return GR_OK;
	if (gr_is_gpu_failure(status))
		status = gr->backend.diagnose(gr, status);
	/* With no supervisor to undo it, state may hold half of an update. */
	if (gr->has_state && (status != GR_E_UNBOUND || gr->statistics.jobs != jobs))
		gr->initialised = false;
	struct gr_fault first;

	/* The reset may fail too, but the first failure is the one to report. */
	gr_copy(&first, &gr->fault, sizeof(first));
	gr->set_up = false;
	gr_reset(gr);
	gr_copy(&gr->fault, &first, sizeof(first));
	return gr->fault.status = status;
}
