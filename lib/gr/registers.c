/* The executor on registers. What differs between interfaces is in their nano drivers. */
#include "gr/internal.h"

static uint32_t read_uncounted(const struct gr *gr, uint32_t reg)
{
	return gr->platform.read(gr->platform.context, GR_REGISTER_GROUP(reg),
				 GR_REGISTER_OFFSET(reg));
}

uint32_t gr_read_register(struct gr *gr, uint32_t reg)
{
	gr->statistics.register_accesses++;
	return read_uncounted(gr, reg);
}

void gr_write_register(struct gr *gr, uint32_t reg, uint32_t value)
{
	gr->statistics.register_accesses++;
	gr->gpu_touched = true;
	gr->platform.write(gr->platform.context, GR_REGISTER_GROUP(reg), GR_REGISTER_OFFSET(reg),
			   value);
}

static gr_result look_at_register(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	uint32_t value = read_uncounted(gr, wait->reg);

	if (!((value ^ wait->expected) & wait->mask))
		return GR_OK;
	if (gr_wait_is_late(wait)) {
		gr_expect(gr, wait->reg, wait->mask, wait->expected, value);
		return GR_REASON_REGISTER_WAIT;
	}
	gr_wait_pause(gr, wait, patience_ns);
	return GR_PENDING;
}

static void await_register(struct gr *gr, struct gr_wait *wait, uint32_t reg, uint32_t mask,
			   uint32_t expected, uint64_t timeout_ns)
{
	gr->statistics.register_accesses++;
	wait->reg = reg;
	wait->mask = mask;
	wait->expected = expected;
	gr_wait_begin(gr, wait, look_at_register, timeout_ns);
}

gr_result gr_poll_register(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
			   uint64_t timeout_ns)
{
	struct gr_wait wait;

	await_register(gr, &wait, reg, mask, expected, timeout_ns);
	return gr_wait_out(gr, &wait);
}

static unsigned poll_lines(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	uint64_t accesses = gr->statistics.register_accesses;

	gr_wait_pause(gr, wait, patience_ns);
	unsigned raised = gr->backend.nano_driver.raised_lines(gr);

	gr->statistics.register_accesses = accesses;
	return raised;
}

static gr_result look_at_lines(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	unsigned wanted = 1U << wait->line, faults = gr->backend.rules.interface->fault_lines;
	unsigned raised = gr->platform.wait_interrupt
				  ? gr->platform.wait_interrupt(gr->platform.context,
								wanted | faults, patience_ns)
				  : poll_lines(gr, wait, patience_ns);

	if (raised & wanted)
		return GR_OK;
	if (!(raised & faults) && !gr_wait_is_late(wait))
		return GR_PENDING;
	/* The diagnosis that follows a failure finds what a fault's line means. */
	return gr_fail_value(gr, raised & faults ? GR_REASON_FAULT_LINE : GR_REASON_INTERRUPT_WAIT,
			     wait->timeout_ns, wait->waited_ns);
}

static gr_result await_line(struct gr *gr, unsigned line, uint64_t timeout_ns)
{
	gr->statistics.register_accesses += !gr->platform.wait_interrupt;
	gr->engine.wait.line = line;
	gr_wait_begin(gr, &gr->engine.wait, look_at_lines, timeout_ns);
	return GR_OK;
}

static uint32_t fit(const struct gr *gr, uint64_t reg, uint64_t value)
{
	return gr->backend.nano_driver.fit_value
		       ? gr->backend.nano_driver.fit_value(gr, (uint32_t)reg, (uint32_t)value)
		       : (uint32_t)value;
}

static gr_result run_access(struct gr *gr, const struct gr_action *action)
{
	uint32_t reg = (uint32_t)action->access.reg, mask = fit(gr, reg, action->access.mask);
	uint32_t value = fit(gr, reg, action->access.value);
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

gr_result gr_issue_on_registers(struct gr *gr, const struct gr_walk *walk)
{
	const struct gr_action *action = &walk->action;
	uint64_t timeout_ns = walk->progress.timeout_ns;

	switch (action->opcode) {
	case GR_OP_READ:
	case GR_OP_WRITE:
		return run_access(gr, action);
	case GR_OP_WAIT:
		await_register(gr, &gr->engine.wait, (uint32_t)action->poll.reg,
			       fit(gr, action->poll.reg, action->poll.mask),
			       fit(gr, action->poll.reg, action->poll.value), timeout_ns);
		return GR_OK;
	case GR_OP_WAIT_INTERRUPT:
		return await_line(gr, (unsigned)action->interrupt.line, timeout_ns);
	case GR_OP_RUN_JOB:
		if (!gr->engine.batch.submits)
			return GR_OK;
		gr->backend.nano_driver.submit_job(gr, action);
		return await_line(gr, gr->backend.rules.interface->job_line, timeout_ns);
	case GR_OP_RESET:
		return gr_reset(gr);
	case GR_OP_SET_PAGE_TABLE:
		gr->table_set = true;
		return gr->backend.nano_driver.set_page_table(gr, action);
	case GR_OP_FLUSH:
		return gr->backend.executor.flush(gr, (enum gr_flush_scope)action->scope);
	default:
		return GR_OK;
	}
}

gr_result gr_complete_on_registers(struct gr *gr, const struct gr_walk *walk)
{
	if (!walk->ends_job)
		return GR_OK;
	if (walk->action.opcode == GR_OP_RUN_JOB)
		return gr->backend.nano_driver.complete_job(gr, &walk->action);
	/* The handler that follows a job might clear its failure unread. */
	return gr_look_for_fault(gr);
}
