/* What grdrm and grclient share: a replay between files, on a GPU that is not a model. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "commands/options.h"
#include "gr-service.h"
#include "runner/files.h"
#include "runner/order.h"

struct command {
	struct replay_options options;
	const char *name; /* of the container, for messages */
	byte_array container;
	struct recording recording; /* an outline, once command_decode() has succeeded */
	struct entry_order order;
	struct port_files files;
	struct diag diag;
};

/*
 * `own` has the tool's description and its own options, whose parser gets `own_input`. `replay` is
 * replay_argp or local_replay_argp.
 */
void command_start(struct command *command, const char *tool, const struct argp *own,
		   void *own_input, const struct argp *replay, int argc, char **argv);
bool command_read(struct command *command);
/* For the names of ports, entries and actions. It inflates nothing, so any size is safe. */
bool command_decode(struct command *command);
/* With no `gr`, the caller moves the ports' data. */
bool command_open_files(struct command *command, struct gr *gr);
bool command_replay(struct command *command, bool (*replay)(void *context, uint32_t entry),
		    void *context);
void command_print_statistics(const struct gr_service_statistics *counts);
/* Frees the command, and returns the exit status. */
int command_finish(struct command *command, bool ok);

#endif
