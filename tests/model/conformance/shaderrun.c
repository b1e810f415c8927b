#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "gles/gles.h"
#include "tests/model/conformance/execute.h"
#include "tests/model/conformance/results.h"

enum {
	OPTION_SHADER = 256,
	SOURCE_LIMIT = 1 << 20
};

struct options {
	uint32_t first, count;
	const char *results_path, *shader_path;
	bool verbose;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case OPTION_SHADER:
		options->shader_path = argument;
		return 0;
	case 'v':
		options->verbose = true;
		return 0;
	case ARGP_KEY_ARGS:
	case ARGP_KEY_NO_ARGS:
		if (state->argc - state->next != 3)
			tool_usage_error(state, "takes a first seed, a count and a file");
		char **words = state->argv + state->next;

		options->first = (uint32_t)tool_number(state, "FIRST", words[0], 0, INT32_MAX);
		options->count = (uint32_t)tool_number(state, "COUNT", words[1], 1, INT32_MAX);
		options->results_path = words[2];
		tool_refuse_terminal(state, words[2]);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ "shader", OPTION_SHADER, "FILE", 0,
	  "Run FILE, an edited copy of the seed's shader, on the seed's inputs", 0 },
	{ "verbose", 'v', NULL, 0, "Name each seed before it runs, to find one that crashes", 0 },
	{ 0 }
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "FIRST COUNT RESULTS",
	.doc = "Run the shaders of COUNT seeds on the OpenGL ES driver that the environment picks."
};

static bool replace_source(struct shader *shader, const char *path, struct diag *diag)
{
	byte_array text;

	if (!file_read(path, SOURCE_LIMIT, &text, diag))
		return false;
	free(shader->source);
	shader->source = (char *)text.items;
	return true;
}

static bool run_seed(const struct options *options, uint32_t seed, FILE *stream, struct diag *diag)
{
	struct shader shader = shader_generate(seed);
	struct result result = { .seed = seed, .invocations = shader.invocations };

	if (options->verbose)
		diag_print("seed %u", seed);
	memcpy(result.tolerances, shader.tolerances, sizeof(result.tolerances));
	bool ok = (!options->shader_path || replace_source(&shader, options->shader_path, diag)) &&
		  shader_execute(&shader, seed, NULL, &result.outputs, diag);

	free(shader.source);
	if (!ok)
		return diag_wrap(diag, "seed %u: ", seed);
	fwrite(&result, offsetof(struct result, outputs) + outputs_size(result.invocations), 1,
	       stream);
	return true;
}

int main(int argc, char **argv)
{
	struct options options = { 0 };
	struct output output = { 0 };
	struct diag diag;

	tool_start("shaderrun", &argp, argc, argv, &options);
	bool ok = gles_start(&diag) && output_open(&output, options.results_path, &diag);

	if (ok) {
		diag_print("running on %s", gles_renderer());
		fputs(RESULTS_MAGIC, output.stream);
	}
	for (uint32_t i = 0; ok && i < options.count; i++)
		ok = run_seed(&options, options.first + i, output.stream, &diag);
	ok = ok && output_commit(&output, &diag);
	output_discard(&output);
	return tool_finish(ok, &diag);
}
