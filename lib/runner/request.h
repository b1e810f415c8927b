#ifndef RUNNER_OPTIONS_H
#define RUNNER_OPTIONS_H

#include <argp.h>

#include "cli/paths.h"
#include "replay/player.h"

struct port_file {
	const char *port, *path;
};

/* Another user's wish for the GPU. */
struct gpu_request {
	uint32_t action;
	uint64_t after_ns;
};

struct control_options {
	const char *key, *dump, *save, *restore;
	struct gr_supervision supervision;
	ARRAY(struct model_injection) injections;
	ARRAY(struct gpu_request) requests;
	uint64_t last_job; /* 0 for no stop */
	bool trace;
	bool needs_supervisor; /* an option cannot be met without it */
};

enum {
	DEFAULT_RETRIES = 2,
	MOST_RETRIES = 1000
};

extern const struct argp control_argp;

struct options {
	const char *container;
	const char *input_folder;
	ARRAY(struct port_file) inputs, outputs;
	ARRAY(const char *) entries;
	ARRAY(const char *) expected; /* these two are [PORT=]FILE */
	const char *labels;
	uint64_t repeat, top;
	bool stats, self_test;
	bool repeat_given, top_given, tolerance_given;
	double tolerance;
	struct player_options player;
	struct control_options control;
};

void options_parse(struct options *options, int argc, char **argv);

/* replay_options.c, which grdrm shares. The parser's input is a struct options. */
extern const struct argp replay_argp;
/* Those, and the limits that a command can set only if it runs libgr itself. */
extern const struct argp local_replay_argp;
/* `own` holds the files of the command's own options, or is NULL. */
void options_check_paths(const struct options *options, const struct argp_state *state,
			 path_list *own);
/* For an option that names one file, of which the first would be ignored. */
void options_set_once(const struct argp_state *state, const char *option, const char **value,
		      const char *text);
const struct port *options_find_port(const struct options *options,
				     const struct recording *recording, const char *name,
				     struct diag *diag);
void options_free(struct options *options);

#endif
