#include <stdlib.h>

#include "cli/tool.h"
#include "tests/model/conformance/shader.h"

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key == ARGP_KEY_NO_ARGS)
		tool_usage_error(state, "needs a seed");
	if (key != ARGP_KEY_ARG || state->arg_num)
		return ARGP_ERR_UNKNOWN;
	*(uint64_t *)state->input = tool_number(state, "SEED", argument, 0, UINT32_MAX);
	return 0;
}

static const struct argp argp = { .parser = parse_option,
				  .args_doc = "SEED",
				  .doc = "Print the OpenGL ES 3.1 compute shader of a seed." };

int main(int argc, char **argv)
{
	uint64_t seed;

	tool_start("shadergen", &argp, argc, argv, &seed);
	struct shader shader = shader_generate(seed);

	fputs(shader.source, stdout);
	free(shader.source);
	return EXIT_SUCCESS;
}
