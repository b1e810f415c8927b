/* Asks for the GPU as another user would, and times each handover. A stop is one such request. */
#include <inttypes.h>

#include "base/bytes.h"
#include "runner/control/parts.h"

static uint64_t finished_jobs(const struct control *control)
{
	return statistics_of(control).finished_jobs - control->uncounted_jobs;
}

static bool has_reached_last_job(const struct control *control)
{
	return control->options->last_job && !control->preparing &&
	       finished_jobs(control) >= control->options->last_job;
}

static uint64_t register_accesses(const struct control *control)
{
	return model_counters(model_of(control))->register_accesses;
}

static bool request_is_due(const struct control *control)
{
	return control->preemption.is_pending &&
	       model_now_ns(model_of(control)) >= control->preemption.due_ns;
}

static int preempt_requested(void *context)
{
	struct control *control = control_of(context);

	if (request_is_due(control))
		return true;
	control->preemption.due_accesses = register_accesses(control);
	return has_reached_last_job(control);
}

void preemption_attach(const struct control *control, struct model_platform *platform)
{
	if (control->options->requests.count || control->options->last_job)
		platform->callbacks.preempt_requested = preempt_requested;
}

void preemption_observe_action(struct control *control, uint32_t number)
{
	const struct control_options *options = control->options;
	struct preemption *preemption = &control->preemption;

	for (size_t i = 0; i < options->requests.count && !preemption->is_pending; i++) {
		if (options->requests.items[i].action != number || preemption->requested[i])
			continue;
		preemption->requested[i] = preemption->is_pending = true;
		preemption->due_ns =
			model_now_ns(model_of(control)) + options->requests.items[i].after_ns;
		preemption->due_accesses = register_accesses(control);
	}
}

static void note_handover(struct control *control)
{
	struct preemption *preemption = &control->preemption;

	trace_event(control, "handed over", "");
	if (!request_is_due(control))
		return;
	preemption->is_pending = false;
	preemption->longest_handover_ns = MAX(preemption->longest_handover_ns,
					      model_now_ns(model_of(control)) - preemption->due_ns);
	preemption->most_handover_accesses =
		MAX(preemption->most_handover_accesses,
		    register_accesses(control) - preemption->due_accesses);
}

enum gr_status preemption_carry_on(struct control *control, enum gr_status status)
{
	while (status == GR_E_PREEMPTED) {
		note_handover(control);
		control->stopped = has_reached_last_job(control);
		status = control->stopped ? GR_OK : gr_resume(control->player->gr);
	}
	/* The request came too late for libgr to see, so the GPU is idle. */
	if (!status && request_is_due(control)) {
		status = gr_yield(control->player->gr);
		note_handover(control);
	}
	return status;
}

void preemption_warn_of_unused(const struct control *control)
{
	const struct control_options *options = control->options;
	const char *name = control->player->name;
	uint64_t jobs = finished_jobs(control);

	if (options->last_job > jobs)
		diag_notify(options->listener, DIAG_WARNING, name,
			    "--stop-after-job: the run ended after %" PRIu64 " jobs", jobs);
	for (size_t i = 0; i < options->requests.count; i++)
		if (!control->preemption.requested[i])
			diag_notify(options->listener, DIAG_WARNING, name,
				    "--preempt-at: action %" PRIu32 " was not reached",
				    options->requests.items[i].action);
}
