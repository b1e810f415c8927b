/* The options of any command that replays a container between files. */
#ifndef COMMANDS_OPTIONS_H
#define COMMANDS_OPTIONS_H

#include <argp.h>

#include "cli/paths.h"
#include "runner/results.h"

enum {
	DEFAULT_RETRIES = 2,
	MOST_RETRIES = 1000
};

struct replay_options {
	struct run_request request;
	struct gr_options limits;
	struct results_options results;
	bool stats, profiles, self_test, top_given, tolerance_given;
};

/* The input of either parser is a struct replay_options. */
extern const struct argp replay_argp;
/* This one adds the limits, which a command can set only if it runs libgr itself. */
extern const struct argp local_replay_argp;

/* `own` holds the files of the command's own options, or is NULL. */
void options_check_paths(const struct replay_options *options, const struct argp_state *state,
			 path_list *own);
/* Refuses a second use of an option that names one file, since the first would be ignored. */
void options_set_once(const struct argp_state *state, const char *option, const char **value,
		      const char *text);
/* Says that the vectors passed, unless --stats has standard output. */
void options_report_self_test(const struct replay_options *options,
			      const struct recording *recording);
void replay_options_free(struct replay_options *options);

#endif
