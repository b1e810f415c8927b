/* The calls that leave an entry running, and come back to it. */
#include "gr/internal.h"

enum {
	SET_UP_PATIENCE_NS = 1000
};

/*
 * Only its page tables show that the GPU is still ours, so the caller does not get control back
 * without them. The waits before they are set, for a reset and for power, are short.
 */
static enum gr_status advance(struct gr *gr, uint64_t patience_ns)
{
	enum gr_status status = gr_continue_replay(gr, patience_ns);

	while (status == GR_PENDING && !gr->table_set)
		status = gr_continue_replay(gr, SET_UP_PATIENCE_NS);
	return status;
}

enum gr_status gr_launch_replay(struct gr *gr)
{
	return advance(gr, 0);
}

enum gr_status gr_start(struct gr *gr, uint32_t entry)
{
	gr_result refusal = gr_start_replay(gr, entry);

	return refusal ? gr_report(gr, refusal) : gr_launch_replay(gr);
}

/* A refused call may have come in between, and left its own details. */
static void restore_place(struct gr *gr)
{
	gr_clear_fault(gr);
	gr->fault.entry = gr->engine.setting_up ? 0 : gr->engine.entry;
	gr->fault.action = gr_walk_number(&gr->engine.walk);
}

/* The job that the GPU has now is someone else's, and must be neither collected nor stopped. */
static enum gr_status give_up_gpu(struct gr *gr)
{
	gr->gpu_touched = gr->table_set = false;
	gr->handed_over = true;
	gr->supervisor.run.torn = true;
	return gr_fail_replay(gr, gr->supervisor.recover ? (gr_result)GR_E_PREEMPTED
							 : GR_REASON_GPU_TAKEN);
}

enum gr_status gr_poll(struct gr *gr, uint64_t timeout_ns)
{
	if (!gr->running) {
		gr_clear_fault(gr);
		return gr_report(gr, GR_REASON_NOT_RUNNING);
	}
	restore_place(gr);
	enum gr_owner owner = gr->backend.executor.owner(gr);
	uint64_t start_ns = gr_now(gr), waited_ns = 0;

	if (owner == GR_OWNER_OTHER)
		return give_up_gpu(gr);
	if (owner == GR_OWNER_NONE)
		gr->table_set = false;
	enum gr_status status =
		owner == GR_OWNER_NONE ? gr_fail_replay(gr, GR_REASON_GPU_TAKEN) : GR_PENDING;

	for (bool is_first = true; status == GR_PENDING && (is_first || waited_ns < timeout_ns);
	     is_first = false) {
		status = advance(gr, timeout_ns - waited_ns);
		waited_ns = gr_now(gr) - start_ns;
	}
	return status;
}
