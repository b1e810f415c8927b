/* The calls that leave an entry running, and come back to it. */
#include "gr/internal.h"

/*
 * Only its page tables show that the GPU is still ours, so the caller does not get control back
 * without them. The waits before they are set, for a reset and for power, are short.
 */
static enum gr_status advance(struct gr *gr, uint64_t patience_ns)
{
	enum gr_status status = gr_continue_replay(gr, patience_ns);

	while (status == GR_PENDING && !gr->table_set)
		status = gr_continue_replay(gr, gr->engine.wait.look ? UINT64_MAX : 0);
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
	if (!gr->backend.executor.is_ours(gr))
		return give_up_gpu(gr);
	uint64_t start_ns = gr_now(gr), waited_ns = 0;
	enum gr_status status;

	do {
		status = advance(gr, timeout_ns - waited_ns);
		waited_ns = gr_now(gr) - start_ns;
	} while (status == GR_PENDING && waited_ns < timeout_ns);
	return status;
}
