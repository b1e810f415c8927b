/* grdrm: replays a container through Linux's own GPU driver. */
#include "cli/tool.h"
#include "commands/command.h"

enum {
	OPTION_RETRIES = 256
};

struct run {
	struct command command;
	const char *node;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct run *run = state->input;

	if (key == OPTION_RETRIES)
		run->command.retries =
			(uint32_t)tool_number(state, "--retries", text, 0, MOST_RETRIES);
	else if (key == 'd')
		options_set_once(state, "--node", &run->node, text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ "node", 'd', "PATH", 0, "The render node (default: the first with such a driver)",
		  0 },
		{ "retries", OPTION_RETRIES, "N", 0,
		  "Try a failed entry again up to N times (default 2)", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.doc = "Replay a container through Linux's panfrost, panthor or v3d driver."
	};
	struct run run = { .command.retries = DEFAULT_RETRIES };

	command_start(&run.command, "grdrm", &argp, &run, &local_replay_argp, argc, argv);
	return command_run(&run.command, "drm", run.node);
}
