/* Seeded inputs and weights for the example programs. */
#include "base/file.h"
#include "base/output.h"
#include "base/random.h"
#include "cli/tool.h"

enum {
	MOST_VALUES = 1 << 28
};

struct options {
	uint64_t seed, count;
	const char *path;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;
	char **operands = state->argv + state->next;

	(void)argument;
	if (key != ARGP_KEY_ARGS && key != ARGP_KEY_NO_ARGS)
		return ARGP_ERR_UNKNOWN;
	if (state->argc - state->next != 3)
		tool_usage_error(state, "takes a seed, a count and a file");
	options->seed = tool_number(state, "SEED", operands[0], 0, UINT64_MAX);
	options->count = tool_number(state, "COUNT", operands[1], 1, MOST_VALUES);
	options->path = operands[2];
	tool_refuse_terminal(state, options->path);
	return 0;
}

static const struct argp argp = { .parser = parse_option,
				  .args_doc = "SEED COUNT FILE",
				  .doc = "Write COUNT float32 values between -1 and 1." };

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag;

	tool_start("noise", &argp, argc, argv, &options);
	float *values = xcalloc(options.count, sizeof(*values));

	for (size_t i = 0; i < options.count; i++)
		values[i] = (float)(2 * random_unit(&options.seed) - 1);
	bool ok = file_write(options.path, values, options.count * sizeof(*values), &diag);

	free(values);
	return tool_finish(ok, &diag);
}
