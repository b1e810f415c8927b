#include "src/grrun/options.h"

#include <string.h>

#include "cli/gpu_option.h"
#include "cli/tool.h"

enum {
	OPTION_GPU = 256,
	OPTION_SELF_TEST,
	OPTION_LABELS,
	OPTION_TOP,
	OPTION_EXPECT,
	OPTION_TOLERANCE,
	OPTION_TIMING_SEED,
	OPTION_PAGE_SEED,
	OPTION_THREADS,
	OPTION_REFERENCE,
	OPTION_STRICT_CACHES,
};

enum {
	DEFAULT_TOP = 5,
	MOST_THREADS = 256
};

static const struct argp_option option_table[] = {
	{ "self-test", OPTION_SELF_TEST, NULL, 0, "Run the container's test vectors and compare",
	  0 },
	{ "labels", OPTION_LABELS, "[PORT=]FILE", 0,
	  "Print the top classes, named by the lines of FILE", 0 },
	{ "top", OPTION_TOP, "N", 0, "How many classes --labels prints (default 5)", 0 },
	{ "expect", OPTION_EXPECT, "[PORT=]FILE", 0, "Fail unless an output is as in FILE", 0 },
	{ "tolerance", OPTION_TOLERANCE, "T", 0,
	  "Let floats differ by T times the largest expected value", 0 },
	{ NULL, 0, NULL, 0, "The model:", 1 },
	{ "gpu", OPTION_GPU, "GPU", 0, "Which GPU to model (default: the container's target)", 1 },
	{ "timing-seed", OPTION_TIMING_SEED, "N", 0, "Seed for how long the GPU's steps take", 1 },
	{ "page-seed", OPTION_PAGE_SEED, "N", 0, "Seed for the order of physical pages", 1 },
	{ "threads", OPTION_THREADS, "N", 0, "Host threads (default: one per processor)", 1 },
	{ "strict-caches", OPTION_STRICT_CACHES, NULL, 0,
	  "Keep stale bytes until both the CPU and the GPU have flushed", 1 },
	{ "reference", OPTION_REFERENCE, NULL, 0, "Use the simple, slow shader interpreter", 1 },
	{ 0 },
};

/* Only the container can tell whether an argument starts with PORT=, so both readings count. */
static void add_port_file(path_list *paths, const char *option, const char *argument)
{
	const char *equals = strchr(argument, '=');

	paths_add(paths, option, argument, PATH_INPUT, 0);
	paths_add(paths, option, equals ? equals + 1 : NULL, PATH_INPUT, 0);
}

static void check_paths(const struct options *options, const struct argp_state *state)
{
	const struct control_options *control = &options->control;
	path_list paths = { 0 };

	ARRAY_FOR_EACH(expected, options->results.expected)
		add_port_file(&paths, "--expect", *expected);
	if (options->results.labels)
		add_port_file(&paths, "--labels", options->results.labels);
	if (options->results.labels && !options->replay.stats)
		paths_add(&paths, "--labels", "-", PATH_TEXT_OUTPUT, 0);
	paths_add(&paths, "--key", control->key, PATH_INPUT, 0);
	/* A checkpoint may replace the one that it carries on from. No port has this name. */
	paths_add(&paths, "--restore", control->restore, PATH_INPUT, "=checkpoint");
	paths_add(&paths, "--save-checkpoint", control->save, PATH_BINARY_OUTPUT, "=checkpoint");
	paths_add(&paths, "--dump-memory", control->dump, PATH_BINARY_OUTPUT, 0);
	options_check_paths(&options->replay, state, &paths);
}

static void check_options(const struct options *options, const struct argp_state *state)
{
	const struct control_options *control = &options->control;

	check_paths(options, state);
	if (options->self_test && (control->save || control->restore || control->dump ||
				   control->last_job || control->requests.count))
		tool_usage_error(state, "--self-test runs each vector whole; drop the options that "
					"stop, preempt, save or restore");
	if ((options->results.labels || options->results.expected.count) &&
	    (options->self_test || control->last_job))
		tool_usage_error(state,
				 "--labels and --expect need a whole run on your own inputs");
	if (options->replay.request.outputs.count && control->last_job)
		tool_usage_error(state, "a run that --stop-after-job stops saves no port; drop -O");
	if (options->top_given && !options->results.labels)
		tool_usage_error(state, "--top needs --labels");
	if (options->tolerance_given && !options->results.expected.count && !options->self_test)
		tool_usage_error(state, "--tolerance needs --expect or --self-test");
	if (control->supervision.retry_delay_ns && control->supervision.retries < 2)
		tool_usage_error(state, "--retry-delay is for the second retry; allow one");
	if (options->self_test &&
	    (options->replay.request.inputs.count || options->replay.request.outputs.count ||
	     options->replay.request.input_folder || options->replay.request.entries.count))
		tool_usage_error(state, "--self-test brings its own inputs and runs every entry; "
					"drop -i, -O, --input-dir and --entry");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	struct player_options *player = &options->control.player;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->replay;
		state->child_inputs[1] = &options->control;
		break;
	case OPTION_SELF_TEST:
		options->self_test = true;
		break;
	case OPTION_LABELS:
		options_set_once(state, "--labels", &options->results.labels, text);
		break;
	case OPTION_TOP:
		options->results.top = tool_number(state, "--top", text, 1, UINT32_MAX);
		options->top_given = true;
		break;
	case OPTION_EXPECT:
		ARRAY_PUSH(options->results.expected, text);
		break;
	case OPTION_TOLERANCE:
		options->results.tolerance = tool_real(state, "--tolerance", text);
		options->tolerance_given = true;
		break;
	case OPTION_GPU:
		player->sku = gpu_option(state, "--gpu", text);
		break;
	case OPTION_TIMING_SEED:
		player->platform.model.timing_seed =
			tool_number(state, "--timing-seed", text, 0, UINT64_MAX);
		break;
	case OPTION_PAGE_SEED:
		player->platform.page_seed = tool_number(state, "--page-seed", text, 0, UINT64_MAX);
		break;
	case OPTION_THREADS:
		player->platform.model.host_threads =
			(unsigned)tool_number(state, "--threads", text, 1, MOST_THREADS);
		break;
	case OPTION_STRICT_CACHES:
		player->platform.model.strict_caches = true;
		break;
	case OPTION_REFERENCE:
		player->platform.model.reference_engine = true;
		break;
	case ARGP_KEY_END:
		check_options(options, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* Tells the shared code what it must know of grrun's own options, and the other way round. */
static void connect_options(struct options *options)
{
	struct run_request *request = &options->replay.request;
	struct control_options *control = &options->control;
	const char *const files[] = { options->results.labels, control->key, control->dump,
				      control->save, control->restore };

	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (files[i])
			ARRAY_PUSH(request->other_files, files[i]);
	ARRAY_FOR_EACH(expected, options->results.expected)
		ARRAY_PUSH(request->other_files, *expected);
	request->restores_checkpoint = control->restore;
	control->player.runtime = options->replay.limits;
	control->player.runtime.separate_jobs |= control->last_job != 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &local_replay_argp },
						      { .argp = &control_argp },
						      { 0 } };
	static const struct argp argp = {
		.children = children,
		.options = option_table,
		.parser = parse_option,
		.args_doc = "CONTAINER",
		.doc = "Replay a container through libgr on a software GPU."
	};

	*options = (struct options){ .results = { .top = DEFAULT_TOP, .listener = diag_report },
				     .control.listener = diag_report };
	tool_start("grrun", &argp, argc, argv, options);
	connect_options(options);
}

void options_free(struct options *options)
{
	request_free(&options->replay.request);
	ARRAY_FREE(options->results.expected);
	ARRAY_FREE(options->control.injections);
	ARRAY_FREE(options->control.requests);
}
