#include "runner/control/control.h"

#include <inttypes.h>

#include "analysis/walk.h"
#include "base/limits.h"
#include "recording/file.h"
#include "recording/verify.h"
#include "runner/control/parts.h"

static void adapt_platform(struct model_platform *platform, void *control)
{
	platform->owner = control;
	injections_attach(control, platform);
	signature_attach(control, platform);
	preemption_attach(control, platform);
	trace_attach(control, platform);
}

static void observe_action(struct control *control, uint32_t number)
{
	if (control->options->restore) {
		const struct action *action = recording_action_at(control->recording, number);

		if (action->opcode == GR_OP_COPY_OUT)
			control->delivered[action->port] = true;
	}
	trace_action(control, number);
	preemption_observe_action(control, number);
}

static void note_retry(struct control *control, const struct gr_fault *fault)
{
	struct diag diag;

	fault_explain(control->player->name, control->recording, fault,
		      model_take_fault(model_of(control)), &diag);
	char *message = xstrdup(diag_message(&diag).text);

	trace_event(control, "trying again after ", message);
	ARRAY_PUSH(control->failures, message);
}

static void observe(void *control, const struct gr_fault *event)
{
	if (event->status)
		note_retry(control, event);
	else
		observe_action(control, event->action);
}

static bool supervise(struct control *control, struct diag *diag)
{
	struct gr_supervision supervision = control->options->supervision;
	uint32_t tries = 0;
	enum gr_status status;

	supervision.struct_size = sizeof(supervision);
	control->delivered = xcalloc(control->recording->ports.count, sizeof(bool));
	supervision.observe = observe;
	supervision.observer = control;
	do
		status = gr_supervise(control->player->gr, &supervision);
	while (status == GR_E_NO_MEMORY && tries++ < supervision.retries);
	/* A container that only just fits its cap still runs, though once only. */
	return (status == GR_E_MEMORY_CAP && !control->options->needs_supervisor) ||
	       player_report(control->player, GR_NONE, status, diag);
}

/*
 * The model walks a chain each time that it is started. Finding out how long they are means
 * inflating the uploads, which pays only if there are enough of them to take long.
 */
static bool check_chains(const char *name, const byte_array *container,
			 const struct recording *outline, struct diag *diag)
{
	struct recording whole;
	uint64_t most_jobs = 0;

	ARRAY_FOR_EACH(entry, outline->entries)
		most_jobs += entry_job_count(entry) * outline->sku->decoder->longest_chain;
	if (most_jobs <= LIMIT_UNCOUNTED_JOBS)
		return true;
	bool ok = elf_parse(name, container, &whole, diag) &&
		  recording_check_work(name, &whole, diag);

	recording_free(&whole);
	return ok;
}

bool control_open(struct control *control, const struct control_options *options, const char *name,
		  struct player *player, byte_array container, struct recording *recording,
		  struct diag *diag)
{
	struct player_options chosen = options->player;

	*control = (struct control){
		.options = options, .recording = recording, .player = player, .progress = "job"
	};
	control->preemption.requested = xcalloc(options->requests.count, sizeof(bool));
	if (!signature_check_first(control, name, &container, diag)) {
		store_close_file(&container);
		return false;
	}
	chosen.load_retries = options->supervision.retries;
	/* A trace already shows how far the run is. */
	chosen.progress = options->trace ? NULL : control->progress;
	chosen.adapt = adapt_platform;
	chosen.adapter = control;
	/* Only a trace shows the uploads, which may be most of a large file. */
	if (!player_open(player, name, container, &chosen, diag) ||
	    !(options->trace ? elf_parse : elf_outline)(name, &container, recording, diag))
		return false;
	if (options->profiles)
		player_start_profile(player, recording);
	return check_chains(name, &container, recording, diag) && supervise(control, diag);
}

void control_close(struct control *control)
{
	texts_free(&control->failures);
	free(control->delivered);
	free(control->preemption.requested);
}

void control_name_round(struct control *control, uint64_t round, uint64_t rounds)
{
	if (rounds > 1)
		snprintf(control->progress, sizeof(control->progress),
			 "round %" PRIu32 " of %" PRIu32 ", job", (uint32_t)round + 1,
			 (uint32_t)rounds);
}

static bool finish(struct control *control, uint32_t entry, enum gr_status status,
		   struct diag *diag)
{
	bool ok = player_report(control->player, entry, preemption_carry_on(control, status), diag);

	if (ok)
		ARRAY_FOR_EACH(failure, control->failures)
			diag_notify(control->options->listener, DIAG_WARNING, NULL,
				    "recovered from %s", *failure);
	texts_free(&control->failures);
	return ok;
}

bool control_replay(struct control *control, uint32_t entry, struct diag *diag)
{
	return finish(control, entry, player_run(control->player, entry), diag);
}

bool control_prepare(struct control *control, struct diag *diag)
{
	control->preparing = true;
	bool ok = control_replay(control, 0, diag);

	control->preparing = false;
	control->uncounted_jobs = statistics_of(control).finished_jobs;
	return ok;
}

bool control_resume(struct control *control, uint32_t entry, struct diag *diag)
{
	return finish(control, entry, gr_resume(control->player->gr), diag);
}

void control_warn_of_unused(const struct control *control)
{
	injections_warn_of_unused(control);
	preemption_warn_of_unused(control);
}

void control_write_statistics(const struct control *control, struct json *json)
{
	struct gr_statistics statistics = statistics_of(control);

	json_number(json, "injected_faults", injections_struck(control));
	json_number(json, "retries", statistics.retries);
	json_number(json, "checkpoints", statistics.checkpoints);
	json_number(json, "preemptions", statistics.preemptions);
	json_number(json, "handover_ns", control->preemption.longest_handover_ns);
	json_number(json, "handover_accesses", control->preemption.most_handover_accesses);
}
