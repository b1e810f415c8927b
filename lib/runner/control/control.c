#include "runner/control.h"

#include <inttypes.h>

#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "cli/print.h"
#include "recording/describe.h"
#include "recording/file.h"
#include "recording/verify.h"

static struct control *control_of(void *context)
{
	return ((struct model_platform *)context)->owner;
}

static struct model *model_of(const struct control *control)
{
	return control->player->platform.model;
}

static struct gr_statistics statistics_of(const struct control *control)
{
	struct gr_statistics statistics = { .struct_size = sizeof(statistics) };

	gr_get_statistics(control->player->gr, &statistics);
	return statistics;
}

static void trace(const struct control *control, const char *what, const char *detail)
{
	if (control->options->trace)
		diag_print("%12" PRIu64 " ns  %s%s", model_now_ns(model_of(control)), what, detail);
}

static void trace_access(const struct control *control, const char *verb, unsigned group,
			 uint32_t offset, uint32_t value)
{
	const struct gpu_register *reg =
		gpu_register_by_id(control->player->sku->interface, GR_REGISTER_ID(group, offset));
	char *text = xasprintf("%s 0x%" PRIx32, reg ? reg->name : "?", value);

	trace(control, verb, text);
	free(text);
}

static uint32_t traced_read(void *context, unsigned group, uint32_t offset)
{
	uint32_t value = control_of(context)->model.read(context, group, offset);

	trace_access(control_of(context), "    read ", group, offset, value);
	return value;
}

static void traced_write(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	control_of(context)->model.write(context, group, offset, value);
	trace_access(control_of(context), "    write ", group, offset, value);
}

static int check_signature(void *context, const void *message, size_t size,
			   const uint8_t *signature)
{
	return !signature_matches(&control_of(context)->key, message, size, signature);
}

static uint64_t finished_jobs(const struct control *control)
{
	return statistics_of(control).finished_jobs - control->uncounted_jobs;
}

static bool has_reached_last_job(const struct control *control)
{
	return control->options->last_job && !control->preparing &&
	       finished_jobs(control) >= control->options->last_job;
}

static int preempt_requested(void *context)
{
	struct control *control = control_of(context);
	const struct model *model = model_of(control);

	if (control->wanted && model_now_ns(model) >= control->wanted_at)
		return true;
	control->wanted_access = model_counters(model)->register_accesses;
	return has_reached_last_job(control);
}

static void adapt_platform(struct model_platform *platform, void *context)
{
	struct control *control = context;
	const struct control_options *options = control->options;

	platform->owner = control;
	control->model = platform->callbacks;
	ARRAY_FOR_EACH(injection, options->injections)
		model_platform_inject(platform, injection);
	if (options->key)
		platform->callbacks.check_signature = check_signature;
	if (options->requests.count || options->last_job)
		platform->callbacks.preempt_requested = preempt_requested;
	if (options->trace) {
		platform->callbacks.read = traced_read;
		platform->callbacks.write = traced_write;
	}
}

static void observe_action(struct control *control, uint32_t number)
{
	const struct control_options *options = control->options;

	if (options->restore) {
		const struct action *action = recording_action_at(control->recording, number);

		if (action->opcode == GR_OP_COPY_OUT)
			control->delivered[action->port] = true;
	}
	if (options->trace) {
		char *label = xasprintf("action %" PRIu32 ": ", number);
		char *text = action_describe(control->recording,
					     recording_action_at(control->recording, number));

		trace(control, label, text);
		free(text);
		free(label);
	}
	for (size_t i = 0; i < options->requests.count && !control->wanted; i++) {
		if (options->requests.items[i].action != number || control->requested[i])
			continue;
		control->requested[i] = control->wanted = true;
		control->wanted_at =
			model_now_ns(model_of(control)) + options->requests.items[i].after_ns;
		control->wanted_access = model_counters(model_of(control))->register_accesses;
	}
}

static void observe(void *context, const struct gr_fault *event)
{
	struct control *control = context;
	struct diag diag;

	if (!event->status) {
		observe_action(control, event->action);
		return;
	}
	fault_explain(control->player->name, control->recording, event,
		      model_take_fault(model_of(control)), &diag);
	trace(control, "trying again after ", diag.text);
	ARRAY_PUSH(control->failures, xstrdup(diag.text));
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

bool control_open(struct control *control, const struct options *options, struct player *player,
		  byte_array container, struct recording *recording, struct diag *diag)
{
	const char *name = file_display_name(options->container), *key = options->control.key;
	struct player_options chosen = options->player;

	*control = (struct control){ .options = &options->control,
				     .recording = recording,
				     .player = player,
				     .progress = "job",
				     .requested = xcalloc(options->control.requests.count,
							  sizeof(bool)) };
	/* libgr checks again. This comes first, so that nothing parses a stranger's file. */
	if (key && !(public_key_read(key, &control->key, diag) &&
		     signature_check(name, &container, &control->key, diag))) {
		ARRAY_FREE(container);
		return false;
	}
	chosen.load_retries = options->control.supervision.retries;
	/* A trace shows its own. */
	chosen.progress = options->control.trace ? NULL : control->progress;
	chosen.adapt = adapt_platform;
	chosen.adapter = control;
	/* Only a trace shows the uploads, which may be most of a large file. */
	return player_open(player, name, container, &chosen, diag) &&
	       (options->control.trace ? elf_parse : elf_outline)(name, &container, recording,
								  diag) &&
	       check_chains(name, &container, recording, diag) && supervise(control, diag);
}

void control_close(struct control *control)
{
	texts_free(&control->failures);
	free(control->delivered);
	free(control->requested);
}

void control_name_round(struct control *control, uint64_t round, uint64_t rounds)
{
	if (rounds > 1)
		snprintf(control->progress, sizeof(control->progress),
			 "round %" PRIu32 " of %" PRIu32 ", job", (uint32_t)round + 1,
			 (uint32_t)rounds);
}

static void note_handover(struct control *control)
{
	const struct model *model = model_of(control);

	trace(control, "handed over", "");
	if (!control->wanted || model_now_ns(model) < control->wanted_at)
		return;
	control->wanted = false;
	control->longest_handover_ns =
		MAX(control->longest_handover_ns, model_now_ns(model) - control->wanted_at);
	control->most_handover_accesses =
		MAX(control->most_handover_accesses,
		    model_counters(model)->register_accesses - control->wanted_access);
}

static bool finish(struct control *control, uint32_t entry, enum gr_status status,
		   struct diag *diag)
{
	while (status == GR_E_PREEMPTED) {
		note_handover(control);
		control->stopped = has_reached_last_job(control);
		status = control->stopped ? GR_OK : gr_resume(control->player->gr);
	}
	/* The request came too late for libgr to see, so the GPU is idle. */
	if (!status && control->wanted && model_now_ns(model_of(control)) >= control->wanted_at) {
		status = gr_yield(control->player->gr);
		note_handover(control);
	}
	bool ok = player_report(control->player, entry, status, diag);

	if (ok)
		ARRAY_FOR_EACH(failure, control->failures)
			diag_print("warning: recovered from %s", *failure);
	texts_free(&control->failures);
	return ok;
}

bool control_replay(struct control *control, uint32_t entry, struct diag *diag)
{
	return finish(control, entry, gr_replay(control->player->gr, entry), diag);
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

static uint64_t strikes(const struct control *control)
{
	return model_counters(model_of(control))->injections + control->player->platform.refusals;
}

void control_warn_of_unused(const struct control *control)
{
	const struct control_options *options = control->options;
	const char *name = control->player->name;
	uint64_t jobs = finished_jobs(control);

	if (options->injections.count && !strikes(control))
		diag_print("%s: warning: the run ended before an injected fault struck", name);
	if (options->last_job > jobs)
		diag_print("%s: warning: --stop-after-job: the run ended after %" PRIu64 " jobs",
			   name, jobs);
	for (size_t i = 0; i < options->requests.count; i++)
		if (!control->requested[i])
			diag_print("%s: warning: --preempt-at: action %" PRIu32 " was not reached",
				   name, options->requests.items[i].action);
}

void control_print_statistics(const struct control *control, struct json *json)
{
	struct gr_statistics statistics = statistics_of(control);

	json_number(json, "injected_faults", strikes(control));
	json_number(json, "retries", statistics.retries);
	json_number(json, "checkpoints", statistics.checkpoints);
	json_number(json, "preemptions", statistics.preemptions);
	json_number(json, "handover_ns", control->longest_handover_ns);
	json_number(json, "handover_accesses", control->most_handover_accesses);
}
