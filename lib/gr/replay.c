/* Replays an entry on the engine, through the supervisor if there is one. */
#include "gr/internal.h"

gr_result gr_begin_call(struct gr *gr)
{
	gr_clear_fault(gr);
	if (!gr->loaded)
		return GR_REASON_NOT_LOADED;
	return gr->running ? GR_REASON_RUNNING : GR_OK;
}

gr_result gr_start_replay(struct gr *gr, uint32_t entry)
{
	GR_TRY(gr_begin_call(gr));
	if (entry >= gr->summary.entries)
		return GR_REASON_NO_SUCH_ENTRY;
	if (entry && !gr->initialised && gr_has_init(gr))
		return GR_REASON_INIT_NOT_RUN;
	gr_settle_ports(gr, true);
	GR_TRY(gr_admit(gr, entry));
	if (gr->supervisor.start)
		GR_TRY(gr->supervisor.start(gr, entry));
	if (gr_is_init(gr, entry))
		gr->initialised = false;
	gr_notice_other_user(gr);
	gr_engine_start(gr, entry);
	return GR_OK;
}

enum gr_status gr_fail_replay(struct gr *gr, gr_result symptom)
{
	gr->running = false;
	if (gr->supervisor.recover)
		return gr->supervisor.recover(gr, symptom);
	/* With no supervisor to undo it, state may hold half of an update. */
	if (gr->has_state && (symptom != GR_E_UNBOUND || gr->engine.ran_job))
		gr->initialised = false;
	gr_engine_abort(gr, symptom, NULL);
	return gr->fault.status;
}

enum gr_status gr_continue_replay(struct gr *gr, uint64_t patience_ns)
{
	gr_result result = gr->supervisor.attempt_entry
				   ? gr->supervisor.attempt_entry(gr, patience_ns)
				   : gr_engine_run(gr, patience_ns, NULL);

	gr->running = result == GR_PENDING;
	return result == GR_OK || gr->running ? gr_status_of(result) : gr_fail_replay(gr, result);
}

enum gr_status gr_finish_replay(struct gr *gr)
{
	enum gr_status status;

	do
		status = gr_continue_replay(gr, UINT64_MAX);
	while (status == GR_PENDING);
	return status;
}

enum gr_status gr_replay(struct gr *gr, uint32_t entry)
{
	gr_result refusal = gr_start_replay(gr, entry);

	return refusal ? gr_report(gr, refusal) : gr_finish_replay(gr);
}
