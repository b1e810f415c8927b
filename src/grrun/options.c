#include "src/grrun/options.h"

#include <string.h>

#include "cli/file.h"
#include "cli/text.h"
#include "cli/tool.h"
#include "gpu/option.h"

enum {
	OPTION_GPU = 256,
	OPTION_ENTRY,
	OPTION_REPEAT,
	OPTION_STATS,
	OPTION_INPUT_DIR,
	OPTION_SELF_TEST,
	OPTION_LABELS,
	OPTION_TOP,
	OPTION_EXPECT,
	OPTION_TOLERANCE,
	OPTION_MAX_GPU_MEM,
	OPTION_JOB_TIMEOUT,
	OPTION_TIMING_SEED,
	OPTION_PAGE_SEED,
	OPTION_THREADS,
	OPTION_REFERENCE,
	OPTION_STRICT_CACHES,
};

enum {
	DEFAULT_TOP = 5,
	MOST_THREADS = 256,
	US_PER_MS = 1000
};

static const struct argp_option option_table[] = {
	{ "input", 'i', "PORT=FILE", 0,
	  "Supply a port from a file: raw bytes, a PNG or PPM image, or NumPy if it ends in .npy",
	  0 },
	{ "input-dir", OPTION_INPUT_DIR, "DIR", 0,
	  "Supply other ports from DIR/PORT.bin or DIR/PORT.npy", 0 },
	{ "output", 'O', "PORT=FILE", 0, "Save a port; - is standard output", 0 },
	{ "entry", OPTION_ENTRY, "NAME", 0,
	  "Run this entry; may be repeated (default: all, in order)", 0 },
	{ "repeat", OPTION_REPEAT, "N", 0, "Run the entries other than init N times", 0 },
	{ "stats", OPTION_STATS, NULL, 0, "Print counts for the whole run as JSON", 0 },
	{ "json", 0, NULL, OPTION_ALIAS, NULL, 0 },
	{ "self-test", OPTION_SELF_TEST, NULL, 0, "Run the container's test vectors and compare",
	  0 },
	{ "labels", OPTION_LABELS, "[PORT=]FILE", 0,
	  "Print the top classes, named by the lines of FILE", 0 },
	{ "top", OPTION_TOP, "N", 0, "How many of them (default 5)", 0 },
	{ "expect", OPTION_EXPECT, "[PORT=]FILE", 0, "Fail unless an output is as in FILE", 0 },
	{ "tolerance", OPTION_TOLERANCE, "T", 0,
	  "Let floats differ by T times the largest expected value", 0 },
	{ "max-gpu-mem", OPTION_MAX_GPU_MEM, "SIZE", 0,
	  "Refuse a container that needs more (default 4G)", 0 },
	{ "job-timeout", OPTION_JOB_TIMEOUT, "MS", 0,
	  "Allow each job this long, in place of the recorded time", 0 },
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

static bool is_standard(const char *path)
{
	return path && !strcmp(path, "-");
}

static bool names_standard(const char *argument)
{
	return is_standard(argument) || (argument && text_ends_with(argument, "=-"));
}

static void check_output(const struct options *options, const struct argp_state *state,
			 const char *path, const char *other)
{
	if (!path)
		return;
	bool taken = other && !strcmp(path, other);

	ARRAY_FOR_EACH(output, options->outputs)
		taken |= !strcmp(path, output->path);
	if (taken || file_is_same(path, options->container))
		tool_usage_error(state, "%s is named twice; give each output its own file", path);
	tool_refuse_terminal(state, path);
}

static void check_options(const struct options *options, const struct argp_state *state)
{
	const struct control_options *control = &options->control;
	int readers = is_standard(options->container) + is_standard(control->key) +
		      is_standard(control->restore) + names_standard(options->labels);
	int writers = (options->stats || options->labels) + is_standard(control->dump) +
		      is_standard(control->save);

	if (!options->container)
		tool_usage_error(state, "name the container to replay");
	ARRAY_FOR_EACH(input, options->inputs)
		readers += is_standard(input->path);
	ARRAY_FOR_EACH(output, options->outputs)
		writers += is_standard(output->path);
	ARRAY_FOR_EACH(expected, options->expected)
		readers += names_standard(*expected);
	if (readers > 1)
		tool_usage_error(state, "standard input can supply only one file");
	if (writers > 1)
		tool_usage_error(state,
				 "standard output can take only one port, or --stats and --labels");
	if (options->self_test && (control->save || control->restore || control->dump ||
				   control->last_job || control->requests.count))
		tool_usage_error(state, "--self-test runs each vector whole; drop the options that "
					"stop, preempt, save or restore");
	if ((options->labels || options->expected.count) &&
	    (options->self_test || control->last_job))
		tool_usage_error(state,
				 "--labels and --expect need a whole run on your own inputs");
	check_output(options, state, control->dump, control->save);
	check_output(options, state, control->save, NULL);
	if (options->self_test && (options->inputs.count || options->outputs.count ||
				   options->input_folder || options->entries.count))
		tool_usage_error(state, "--self-test brings its own inputs and runs every entry; "
					"drop -i, -O, --input-dir and --entry");
	ARRAY_FOR_EACH(output, options->outputs)
		tool_refuse_terminal(state, output->path);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	struct player_options *player = &options->player;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->control;
		break;
	case 'i':
		ARRAY_PUSH(options->inputs,
			   (struct port_file){ text, tool_pair(state, "-i", text) });
		break;
	case 'O':
		ARRAY_PUSH(options->outputs,
			   (struct port_file){ text, tool_pair(state, "-O", text) });
		break;
	case OPTION_INPUT_DIR:
		options->input_folder = text;
		break;
	case OPTION_ENTRY:
		ARRAY_PUSH(options->entries, text);
		break;
	case OPTION_REPEAT:
		options->repeat = tool_number(state, "--repeat", text, 1, UINT32_MAX);
		break;
	case OPTION_STATS:
		options->stats = true;
		break;
	case OPTION_SELF_TEST:
		options->self_test = true;
		break;
	case OPTION_LABELS:
		options->labels = text;
		break;
	case OPTION_TOP:
		options->top = tool_number(state, "--top", text, 1, UINT32_MAX);
		break;
	case OPTION_EXPECT:
		ARRAY_PUSH(options->expected, text);
		break;
	case OPTION_TOLERANCE:
		options->tolerance = tool_real(state, "--tolerance", text);
		break;
	case OPTION_MAX_GPU_MEM:
		player->runtime.memory_cap = tool_size(state, "--max-gpu-mem", text);
		/* To libgr, 0 means the default. */
		player->runtime.memory_cap += !player->runtime.memory_cap;
		break;
	case OPTION_JOB_TIMEOUT:
		player->runtime.job_timeout_us = tool_number(state, "--job-timeout", text, 1,
							     GR_MAX_TIMEOUT_US / US_PER_MS) *
						 US_PER_MS;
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
	case ARGP_KEY_ARG:
		if (options->container)
			tool_usage_error(state, "replays one container, but '%s' is a second",
					 text);
		options->container = text;
		break;
	case ARGP_KEY_END:
		check_options(options, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &control_argp }, { 0 } };
	static const struct argp argp = {
		.children = children,
		.options = option_table,
		.parser = parse_option,
		.args_doc = "CONTAINER",
		.doc = "Replay a container through libgr on a software GPU."
	};

	*options = (struct options){ .repeat = 1, .top = DEFAULT_TOP };
	tool_start("grrun", &argp, argc, argv, options);
}

void options_free(struct options *options)
{
	ARRAY_FREE(options->inputs);
	ARRAY_FREE(options->outputs);
	ARRAY_FREE(options->entries);
	ARRAY_FREE(options->expected);
	ARRAY_FREE(options->control.injections);
	ARRAY_FREE(options->control.requests);
}
