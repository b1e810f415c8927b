/* grrec-capture's command line. */
#ifndef CAPTURE_OPTIONS_H
#define CAPTURE_OPTIONS_H

#include "capture/live/live.h"
#include "model/injection.h"

enum source {
	SOURCE_PROGRAM,
	SOURCE_KBASE,
	SOURCE_FTRACE,
	SOURCE_RAW
};

struct options {
	enum source source;
	const char *folder; /* This holds the trace to import. */
	const char *output, *manifest;
	struct live_settings live; /* An import uses only `common`. */
	bool run_only, injects;
	struct model_injection injection;
};

/* A usage error ends the program. */
void options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
