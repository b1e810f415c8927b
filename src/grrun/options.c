#include "src/grrun/options.h"

#include <string.h>

#include "cli/file.h"
#include "cli/text.h"
#include "cli/tool.h"
#include "gpu/option.h"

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
	{ "top", OPTION_TOP, "N", 0, "How many of them (default 5)", 0 },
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

static bool names_standard(const char *argument)
{
	return is_standard(argument) || (argument && text_ends_with(argument, "=-"));
}

static void check_output(const struct options *options, const struct argp_state *state,
			 const char *path, const char *other)
{
	if (!path)
		return;
	const char *read[] = { options->container, options->control.key, options->labels };
	bool taken = other && output_is_same(path, other);

	ARRAY_FOR_EACH(output, options->outputs)
		taken |= output_is_same(path, output->path);
	ARRAY_FOR_EACH(input, options->inputs)
		taken |= file_is_same(path, input->path);
	for (size_t i = 0; i < COUNT_OF(read); i++)
		taken |= read[i] && file_is_same(path, read[i]);
	/* A checkpoint may replace the one that it carries on from. */
	taken |= path == options->control.dump && options->control.restore &&
		 file_is_same(path, options->control.restore);
	if (taken)
		tool_usage_error(state, "%s is named twice; give each output its own file", path);
	tool_refuse_terminal(state, path);
}

static void check_options(const struct options *options, const struct argp_state *state)
{
	const struct control_options *control = &options->control;
	int readers = is_standard(control->key) + is_standard(control->restore) +
		      names_standard(options->labels);
	int writers = (options->labels && !options->stats) + is_standard(control->dump) +
		      is_standard(control->save);

	ARRAY_FOR_EACH(expected, options->expected)
		readers += names_standard(*expected);
	options_check_streams(options, state, readers, writers);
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
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	struct player_options *player = &options->player;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = options;
		state->child_inputs[1] = &options->control;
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

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &replay_argp },
						      { .argp = &control_argp },
						      { 0 } };
	static const struct argp argp = {
		.children = children,
		.options = option_table,
		.parser = parse_option,
		.args_doc = "CONTAINER",
		.doc = "Replay a container through libgr on a software GPU."
	};

	*options = (struct options){ .top = DEFAULT_TOP };
	tool_start("grrun", &argp, argc, argv, options);
}
