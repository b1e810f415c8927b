/* What grdrm and grclient share: a replay between files, on a GPU that is not a model. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "commands/options.h"
#include "runner/network.h"
#include "runner/order.h"

struct command {
	struct replay_options options;
	uint32_t retries;
	const char *name; /* This is the container's, for messages. */
	byte_array container;
	struct entry_order order;
	struct port_files files;
	struct gr_device *device;
	struct timed_network timed;
	struct results results;
	struct recording whole; /* These two are only for a profile. */
	struct player profiler;
	struct diag diag;
};

/*
 * `own` has the tool's description and its own options, whose parser gets `own_input`. `replay` is
 * replay_argp or local_replay_argp.
 */
void command_start(struct command *command, const char *tool, const struct argp *own,
		   void *own_input, const struct argp *replay, int argc, char **argv);
/* Replays on a kind of device, at `path` unless that is NULL. It frees the command, and returns the
 * exit status. */
int command_run(struct command *command, const char *kind, const char *path);

#endif
