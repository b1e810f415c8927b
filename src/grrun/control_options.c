/* The options for recovery, preemption, checkpoints, injected faults and debugging. */
#include <string.h>

#include "base/number.h"
#include "cli/tool.h"
#include "src/grrun/options.h"

enum {
	OPTION_KEY = 512,
	OPTION_RETRIES,
	OPTION_RETRY_DELAY,
	OPTION_CHECKPOINT_EVERY,
	OPTION_CHECKPOINT_ENTRIES,
	OPTION_SAVE_CHECKPOINT,
	OPTION_RESTORE,
	OPTION_INJECT,
	OPTION_PREEMPT_AT,
	OPTION_STOP_AFTER_JOB,
	OPTION_DUMP_MEMORY,
	OPTION_TRACE,
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Trust and recovery:", 2 },
	{ "key", OPTION_KEY, "PUB", 0, "Load only a container that this public key has signed", 2 },
	{ "retries", OPTION_RETRIES, "N", 0, "Retry a failed entry up to N times (default 2)", 2 },
	{ "retry-delay", OPTION_RETRY_DELAY, "TIME", 0,
	  "Wait this long before each access of the second retry (default 100us)", 2 },
	{ "checkpoint-every", OPTION_CHECKPOINT_EVERY, "N", 0,
	  "Take a checkpoint to go back to every N jobs", 2 },
	{ "checkpoint-entries", OPTION_CHECKPOINT_ENTRIES, NULL, 0,
	  "Take a checkpoint at the start of every entry", 2 },
	{ "save-checkpoint", OPTION_SAVE_CHECKPOINT, "FILE", 0,
	  "Store a checkpoint where the run ends or stops", 2 },
	{ "restore", OPTION_RESTORE, "FILE", 0, "Run init, then carry on from a stored checkpoint",
	  2 },
	{ NULL, 0, NULL, 0, "Debugging:", 3 },
	{ "inject", OPTION_INJECT, "FAULT", 0,
	  "KIND[:at=JOB][:count=N|always][:time=TIME], where KIND is cores-offline, page-invalid, "
	  "interrupt-lost, interrupt-late, hang, clock-jump or out-of-pages",
	  3 },
	{ "preempt-at", OPTION_PREEMPT_AT, "ACTION[+TIME]", 0,
	  "Ask for the GPU at this action, or that long into it, then resume; may be repeated", 3 },
	{ "stop-after-job", OPTION_STOP_AFTER_JOB, "N", 0, "Stop once N jobs have ended", 3 },
	{ "dump-memory", OPTION_DUMP_MEMORY, "FILE", 0,
	  "Write GPU memory, where the run ends or stops, as an ELF core file", 3 },
	{ "trace", OPTION_TRACE, NULL, 0, "Print each action and register access on standard error",
	  3 },
	{ 0 },
};

static uint64_t parse_time(const struct argp_state *state, const char *option, const char *text)
{
	uint64_t time_ns;

	if (!number_parse_time(text, &time_ns) || !time_ns || time_ns > GR_MAX_DELAY_NS)
		tool_usage_error(state, "%s takes a time of up to an hour, such as 20us, not '%s'",
				 option, text);
	return time_ns;
}

static void add_injection(struct control_options *options, const struct argp_state *state,
			  const char *text)
{
	struct model_injection injection;
	struct diag diag;

	if (!model_injection_parse(text, &injection, &diag))
		tool_usage_error(state, "--inject: %s", diag_message(&diag).text);
	ARRAY_FOR_EACH(earlier, options->injections)
		if (earlier->kind == injection.kind)
			tool_usage_error(state,
					 "--inject names %s twice; use its count to repeat it",
					 model_fault_name(injection.kind));
	ARRAY_PUSH(options->injections, injection);
}

static void add_request(struct control_options *options, const struct argp_state *state, char *text)
{
	const char *action = strsep(&text, "+");

	ARRAY_PUSH(options->requests,
		   (struct gpu_request){
			   (uint32_t)tool_number(state, "--preempt-at", action, 0, INT32_MAX),
			   text ? parse_time(state, "--preempt-at", text) : 0 });
}

static void print_trace(const char *line)
{
	diag_print("%s", line);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct control_options *options = state->input;
	struct gr_supervision *supervision = &options->supervision;

	switch (key) {
	case ARGP_KEY_INIT:
		supervision->retries = DEFAULT_RETRIES;
		return 0;
	case OPTION_KEY:
		options_set_once(state, "--key", &options->key, text);
		return 0;
	case OPTION_INJECT:
		add_injection(options, state, text);
		return 0;
	case OPTION_DUMP_MEMORY:
		options_set_once(state, "--dump-memory", &options->dump, text);
		return 0;
	case OPTION_RETRIES:
		supervision->retries =
			(uint32_t)tool_number(state, "--retries", text, 0, MOST_RETRIES);
		if (!supervision->retries)
			return 0;
		break;
	case OPTION_RETRY_DELAY:
		supervision->retry_delay_ns = parse_time(state, "--retry-delay", text);
		break;
	case OPTION_CHECKPOINT_EVERY:
		supervision->checkpoint_jobs =
			(uint32_t)tool_number(state, "--checkpoint-every", text, 1, UINT32_MAX);
		break;
	case OPTION_CHECKPOINT_ENTRIES:
		supervision->flags |= GR_CHECKPOINT_ENTRIES;
		break;
	case OPTION_SAVE_CHECKPOINT:
		options_set_once(state, "--save-checkpoint", &options->save, text);
		break;
	case OPTION_RESTORE:
		options_set_once(state, "--restore", &options->restore, text);
		break;
	case OPTION_PREEMPT_AT:
		add_request(options, state, text);
		break;
	case OPTION_STOP_AFTER_JOB:
		options->last_job = tool_number(state, "--stop-after-job", text, 1, UINT64_MAX);
		break;
	case OPTION_TRACE:
		options->trace = print_trace;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	options->needs_supervisor = true;
	return 0;
}

const struct argp control_argp = { .options = option_table, .parser = parse_option };
