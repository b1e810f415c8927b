#include "ports/linux/grclient/options.h"

#include <string.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/tool.h"
#include "ports/linux/gr-service.h"

enum {
	OPTION_ENTRY = 256,
	OPTION_REPEAT,
	OPTION_STATS,
	OPTION_INPUT_DIR,
};

static const struct argp_option option_table[] = {
	{ "service", 's', "PATH", 0,
	  "The device or socket (default: " GR_SERVICE_DEVICE " if it exists, or " GR_SERVICE_SOCKET
	  ")",
	  0 },
	{ "input", 'i', "PORT=FILE", 0, "Supply a port from a raw or .npy file", 0 },
	{ "input-dir", OPTION_INPUT_DIR, "DIR", 0, "Supply others from DIR/PORT.bin or .npy", 0 },
	{ "output", 'O', "PORT=FILE", 0, "Save a port; - is standard output", 0 },
	{ "entry", OPTION_ENTRY, "NAME", 0, "Run this entry, after init; may be repeated", 0 },
	{ "repeat", OPTION_REPEAT, "N", 0, "Run all but init N times", 0 },
	{ "stats", OPTION_STATS, NULL, 0, "Print the service's counts as JSON", 0 },
	{ "json", 0, NULL, OPTION_ALIAS, NULL, 0 },
	{ 0 },
};

static void check_outputs(const struct options *options, const struct argp_state *state)
{
	ARRAY_FOR_EACH(output, options->outputs) {
		tool_refuse_terminal(state, output->path);
		if (file_is_same(output->path, options->container))
			tool_usage_error(state, "%s is the container; name another file for '%s'",
					 output->path, output->port);
		if (options->stats && !strcmp(output->path, "-"))
			tool_usage_error(state, "standard output can take a port or --stats");
		for (const struct named_file *other = options->outputs.items; other < output;
		     other++)
			if (!strcmp(other->path, output->path))
				tool_usage_error(state, "-O names %s twice", output->path);
	}
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == 's')
		options->service = text;
	else if (key == 'i')
		ARRAY_PUSH(options->inputs,
			   (struct named_file){ text, tool_pair(state, "-i", text) });
	else if (key == 'O')
		ARRAY_PUSH(options->outputs,
			   (struct named_file){ text, tool_pair(state, "-O", text) });
	else if (key == OPTION_INPUT_DIR)
		options->input_folder = text;
	else if (key == OPTION_ENTRY)
		ARRAY_PUSH(options->entries, text);
	else if (key == OPTION_REPEAT)
		options->repeat = tool_number(state, "--repeat", text, 1, UINT32_MAX);
	else if (key == OPTION_STATS)
		options->stats = true;
	else if (key == ARGP_KEY_ARG && !options->container)
		options->container = text;
	else if (key == ARGP_KEY_NO_ARGS)
		tool_usage_error(state, "name the container to replay");
	else if (key == ARGP_KEY_END)
		check_outputs(options, state);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "CONTAINER",
		.doc = "Have the gpureplay kernel module, or grserve, replay a container."
	};

	*options =
		(struct options){ .repeat = 1,
				  .service = access(GR_SERVICE_DEVICE, F_OK) ? GR_SERVICE_SOCKET
									     : GR_SERVICE_DEVICE };
	tool_start("grclient", &argp, argc, argv, options);
}

void options_free(struct options *options)
{
	ARRAY_FREE(options->inputs);
	ARRAY_FREE(options->outputs);
	ARRAY_FREE(options->entries);
}
