#include "src/grrun/options.h"

#include "cli/gpu_option.h"
#include "cli/tool.h"

enum {
	OPTION_GPU = 256,
	OPTION_TIMING_SEED,
	OPTION_PAGE_SEED,
	OPTION_THREADS,
	OPTION_REFERENCE,
	OPTION_STRICT_CACHES,
};

enum {
	MOST_THREADS = 256
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "The software GPU:", 1 },
	{ "gpu", OPTION_GPU, "GPU", 0,
	  "Which GPU or board to simulate (default: the container's target)", 1 },
	{ "timing-seed", OPTION_TIMING_SEED, "N", 0, "Seed for how long the GPU's steps take", 1 },
	{ "page-seed", OPTION_PAGE_SEED, "N", 0, "Seed for the order of physical pages", 1 },
	{ "threads", OPTION_THREADS, "N", 0, "Host threads (default: one per processor)", 1 },
	{ "strict-caches", OPTION_STRICT_CACHES, NULL, 0,
	  "Keep stale bytes until both the CPU and the GPU have flushed", 1 },
	{ "reference", OPTION_REFERENCE, NULL, 0, "Use the simple, slow shader interpreter", 1 },
	{ 0 },
};

static void check_paths(const struct options *options, const struct argp_state *state)
{
	const struct control_options *control = &options->control;
	path_list paths = { 0 };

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
	if (options->replay.self_test && (control->save || control->restore || control->dump ||
					  control->last_job || control->requests.count))
		tool_usage_error(state, "--self-test runs each vector whole; drop the options that "
					"stop, preempt, save or restore");
	if ((options->replay.results.labels || options->replay.results.expected.count) &&
	    control->last_job)
		tool_usage_error(state,
				 "--labels and --expect need a whole run on your own inputs");
	if (options->replay.profiles && (control->injections.count || control->requests.count ||
					 control->restore || control->last_job))
		tool_usage_error(state, "--profile needs an undisturbed run; drop the options that "
					"inject, stop, preempt or restore");
	if (options->replay.request.outputs.count && control->last_job)
		tool_usage_error(state, "a run that --stop-after-job stops saves no port; drop -O");
	if (control->supervision.retry_delay_ns && control->supervision.retries < 2)
		tool_usage_error(state, "--retry-delay is for the second retry; allow one");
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
	const char *const files[] = { control->key, control->dump, control->save,
				      control->restore };

	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (files[i])
			ARRAY_PUSH(request->other_files, files[i]);
	request->restores_checkpoint = control->restore;
	control->profiles = options->replay.profiles;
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

	*options = (struct options){ .control.listener = diag_report };
	tool_start("grrun", &argp, argc, argv, options);
	connect_options(options);
}

void options_free(struct options *options)
{
	replay_options_free(&options->replay);
	ARRAY_FREE(options->control.injections);
	ARRAY_FREE(options->control.requests);
}
