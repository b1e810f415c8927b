/* grclient: has a service replay a container. The service alone judges it. */
#include <unistd.h>

#include "cli/tool.h"
#include "commands/command.h"
#include "gr-service.h"

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct command *command = state->input;

	if (key != 's')
		return ARGP_ERR_UNKNOWN;
	options_set_once(state, "--service", &command->timed.service, text);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ "service", 's', "PATH", 0,
		  "The device or socket (default: " GR_SERVICE_DEVICE
		  " if it exists, or " GR_SERVICE_SOCKET ")",
		  0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.doc = "Have the gpureplay kernel module, grserve or OP-TEE replay a container. "
		       "The service sets the limits on memory and time."
	};
	struct command command = { 0 };

	command_start(&command, "grclient", &argp, &command, &replay_argp, argc, argv);
	if (!command.timed.service)
		command.timed.service =
			access(GR_SERVICE_DEVICE, F_OK) ? GR_SERVICE_SOCKET : GR_SERVICE_DEVICE;
	return command_run(&command, "daemon", command.timed.service);
}
