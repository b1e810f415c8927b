#include "commands/options.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/tool.h"

enum {
	OPTION_ENTRY = 768,
	OPTION_REPEAT,
	OPTION_STATS,
	OPTION_INPUT_DIR,
	OPTION_MAX_GPU_MEM,
	OPTION_JOB_TIMEOUT,
	OPTION_SEPARATE_JOBS,
	OPTION_PROFILE,
	OPTION_SELF_TEST,
	OPTION_LABELS,
	OPTION_TOP,
	OPTION_EXPECT,
	OPTION_TOLERANCE,
};

enum {
	DEFAULT_TOP = 5
};

static const struct argp_option option_table[] = {
	{ "input", 'i', "PORT=FILE", 0,
	  "Supply a port from a file: raw bytes, .npy, .npz, or a JPEG, PNG or PPM image", 0 },
	{ "input-dir", OPTION_INPUT_DIR, "DIR", 0,
	  "Supply other ports from DIR/PORT.bin, DIR/PORT.npy and the like", 0 },
	{ "output", 'O', "PORT=FILE", 0,
	  "Save a port as raw bytes, .npy, .npz or .png; - is standard output", 0 },
	{ "entry", OPTION_ENTRY, "NAME", 0,
	  "Run this entry; may be repeated (default: all, in order)", 0 },
	{ "repeat", OPTION_REPEAT, "N", 0, "Run the entries other than init N times", 0 },
	{ "self-test", OPTION_SELF_TEST, NULL, 0, "Run the container's test vectors and compare",
	  0 },
	{ "labels", OPTION_LABELS, "[PORT=]FILE", 0,
	  "Print the top classes, named by the lines of FILE", 0 },
	{ "top", OPTION_TOP, "N", 0, "How many classes --labels prints (default 5)", 0 },
	{ "expect", OPTION_EXPECT, "[PORT=]FILE", 0, "Fail unless an output is as in FILE", 0 },
	{ "tolerance", OPTION_TOLERANCE, "T", 0,
	  "Let floats differ by T times the largest expected value", 0 },
	{ "stats", OPTION_STATS, NULL, 0, "Print counts for the whole run as JSON", 0 },
	{ "json", 0, NULL, OPTION_ALIAS, NULL, 0 },
	{ 0 },
};

static const struct argp_option limit_table[] = {
	{ "max-gpu-mem", OPTION_MAX_GPU_MEM, "SIZE", 0,
	  "Refuse a container that needs more (default 4G)", 0 },
	{ "job-timeout", OPTION_JOB_TIMEOUT, "MS", 0,
	  "Allow each job this long, in place of the recorded time", 0 },
	{ "profile", OPTION_PROFILE, NULL, 0,
	  "Print what each layer costs; with --stats, as part of its JSON", 0 },
	{ "separate-jobs", OPTION_SEPARATE_JOBS, NULL, 0, "Submit and wait for each job by itself",
	  0 },
	{ 0 },
};

static void check_results(const struct replay_options *options, const struct argp_state *state)
{
	if ((options->results.labels || options->results.expected.count) && options->self_test)
		tool_usage_error(state,
				 "--labels and --expect need a whole run on your own inputs");
	if (options->top_given && !options->results.labels)
		tool_usage_error(state, "--top needs --labels");
	if (options->tolerance_given && !options->results.expected.count && !options->self_test)
		tool_usage_error(state, "--tolerance needs --expect or --self-test");
	if (options->self_test &&
	    (options->request.inputs.count || options->request.outputs.count ||
	     options->request.input_folder || options->request.entries.count))
		tool_usage_error(state, "--self-test brings its own inputs and runs every entry; "
					"drop -i, -O, --input-dir and --entry");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct replay_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		options->request.repeat = 1;
		options->request.listener = options->results.listener = diag_report;
		options->results.top = DEFAULT_TOP;
		options->limits.struct_size = sizeof(options->limits);
		break;
	case 'i':
		ARRAY_PUSH(options->request.inputs,
			   (struct port_file){ text, tool_pair(state, "-i", text) });
		break;
	case 'O':
		ARRAY_PUSH(options->request.outputs,
			   (struct port_file){ text, tool_pair(state, "-O", text) });
		break;
	case OPTION_INPUT_DIR:
		options_set_once(state, "--input-dir", &options->request.input_folder, text);
		break;
	case OPTION_ENTRY:
		ARRAY_PUSH(options->request.entries, text);
		break;
	case OPTION_REPEAT:
		options->request.repeat = tool_number(state, "--repeat", text, 1, UINT32_MAX);
		options->request.repeat_given = true;
		break;
	case OPTION_STATS:
		options->stats = true;
		break;
	case OPTION_SELF_TEST:
		options->self_test = true;
		break;
	case OPTION_LABELS:
		options_set_once(state, "--labels", &options->results.labels, text);
		ARRAY_PUSH(options->request.other_files, text);
		break;
	case OPTION_TOP:
		options->results.top = tool_number(state, "--top", text, 1, UINT32_MAX);
		options->top_given = true;
		break;
	case OPTION_EXPECT:
		ARRAY_PUSH(options->results.expected, text);
		ARRAY_PUSH(options->request.other_files, text);
		break;
	case OPTION_TOLERANCE:
		options->results.tolerance = tool_real(state, "--tolerance", text);
		options->tolerance_given = true;
		break;
	case ARGP_KEY_END:
		check_results(options, state);
		break;
	case ARGP_KEY_ARG:
		if (options->request.container)
			tool_usage_error(state, "replays one container, but '%s' is a second",
					 text);
		options->request.container = text;
		break;
	case ARGP_KEY_NO_ARGS:
		tool_usage_error(state, "name the container to replay");
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static error_t parse_limit(int key, char *text, struct argp_state *state)
{
	struct replay_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = options;
		break;
	case OPTION_MAX_GPU_MEM:
		options->limits.memory_cap = tool_memory_cap(state, "--max-gpu-mem", text);
		break;
	case OPTION_PROFILE:
		options->profiles = true;
		break;
	case OPTION_SEPARATE_JOBS:
		options->limits.separate_jobs = true;
		break;
	case OPTION_JOB_TIMEOUT:
		options->limits.job_timeout_us = tool_number(state, "--job-timeout", text, 1,
							     GR_MAX_TIMEOUT_US / US_PER_MS) *
						 US_PER_MS;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp replay_argp = { .options = option_table, .parser = parse_option };

static const struct argp_child limit_children[] = { { .argp = &replay_argp }, { 0 } };

const struct argp local_replay_argp = { .options = limit_table,
					.parser = parse_limit,
					.children = limit_children };

/* The file of --input-dir that would supply this output's port, if it has the output's name. */
static char *namesake_in_folder(const char *folder, const struct port_file *output)
{
	const char *name = basename(output->path), *dot = strrchr(name, '.');
	size_t length = strlen(output->port);

	return folder && dot == name + length && !strncmp(name, output->port, length)
		       ? xasprintf("%s/%s", folder, name)
		       : NULL;
}

/* Only the container can tell whether an argument starts with PORT=, so both readings count. */
static void add_port_file(path_list *paths, const char *option, const char *argument)
{
	const char *equals = strchr(argument, '=');

	paths_add(paths, option, argument, PATH_INPUT, 0);
	paths_add(paths, option, equals ? equals + 1 : NULL, PATH_INPUT, 0);
}

/* Each port is a group, so that state may be saved to the file that it was read from. */
void options_check_paths(const struct replay_options *options, const struct argp_state *state,
			 path_list *own)
{
	path_list none = { 0 }, *paths = own ? own : &none;
	text_array namesakes = { 0 };

	ARRAY_FOR_EACH(expected, options->results.expected)
		add_port_file(paths, "--expect", *expected);
	if (options->results.labels)
		add_port_file(paths, "--labels", options->results.labels);
	if (options->results.labels && !options->stats)
		paths_add(paths, "--labels", "-", PATH_TEXT_OUTPUT, 0);
	else if (options->profiles && !options->stats)
		paths_add(paths, "--profile", "-", PATH_TEXT_OUTPUT, 0);
	paths_add(paths, "the container", options->request.container, PATH_INPUT, 0);
	ARRAY_FOR_EACH(input, options->request.inputs)
		paths_add(paths, "-i", input->path, PATH_INPUT, input->port);
	ARRAY_FOR_EACH(output, options->request.outputs) {
		char *namesake = namesake_in_folder(options->request.input_folder, output);

		ARRAY_PUSH(namesakes, namesake);
		paths_add(paths, "--input-dir", namesake, PATH_INPUT, output->port);
		paths_add(paths, "-O", output->path, PATH_BINARY_OUTPUT, output->port);
	}
	paths_add(paths, "--stats", options->stats ? "-" : NULL, PATH_TEXT_OUTPUT, 0);
	paths_check(state, paths);
	texts_free(&namesakes);
}

void options_set_once(const struct argp_state *state, const char *option, const char **value,
		      const char *text)
{
	if (*value)
		tool_usage_error(state, "%s is given twice; give it once", option);
	*value = text;
}

void options_report_self_test(const struct replay_options *options,
			      const struct recording *recording)
{
	size_t count = recording->vectors.count;

	if (!options->stats)
		printf("%zu test vector%s passed\n", count, count == 1 ? "" : "s");
}

void replay_options_free(struct replay_options *options)
{
	request_free(&options->request);
	ARRAY_FREE(options->results.expected);
}
