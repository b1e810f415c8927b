#include "examples/program.h"

enum {
	OPTION_WEIGHTS = 256,
	OPTION_SEED,
	OPTION_TIMES
};

struct parsing {
	struct program *program;
	size_t wanted_files;
	void *child_input;
};

static const struct argp_option options[] = {
	{ "weights", OPTION_WEIGHTS, "FILE", 0, "Read the weights from FILE", 0 },
	{ "seed", OPTION_SEED, "N", 0, "Without --weights, make them from seed N (default 1)", 0 },
	{ "times", OPTION_TIMES, "FILE", 0, "Write times and peak memory to FILE, as JSON", 0 },
	{ 0 }
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	const struct parsing *parsing = state->input;
	struct program *program = parsing->program;

	switch (key) {
	case ARGP_KEY_INIT:
		if (parsing->child_input)
			state->child_inputs[0] = parsing->child_input;
		return 0;
	case OPTION_WEIGHTS:
		program->weights_path = argument;
		return 0;
	case OPTION_SEED:
		program->seed = tool_number(state, "--seed", argument, 0, UINT64_MAX);
		return 0;
	case OPTION_TIMES:
		program->times_path = argument;
		return 0;
	case ARGP_KEY_ARG:
		if (program->file_count < parsing->wanted_files)
			program->files[program->file_count].path = argument;
		program->file_count++;
		return 0;
	case ARGP_KEY_END:
		if (program->file_count != parsing->wanted_files)
			tool_usage_error(state, "takes %zu files, not %zu", parsing->wanted_files,
					 program->file_count);
		tool_refuse_terminal(state, program->files[program->file_count - 1].path);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

void program_start(struct program *program, const char *name, size_t file_count, struct argp help,
		   void *child_input, int argc, char **argv)
{
	*program = (struct program){ .times = times_start(), .net = net_new(), .seed = 1 };
	help.options = options;
	help.parser = parse_option;
	tool_start(name, &help, argc, argv, &(struct parsing){ program, file_count, child_input });
}
