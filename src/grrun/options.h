#ifndef GRRUN_OPTIONS_H
#define GRRUN_OPTIONS_H

#include "commands/options.h"
#include "runner/control/control.h"

struct options {
	struct replay_options replay;
	struct control_options control;
};

/* This parser's input is a struct control_options. */
extern const struct argp control_argp;

void options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
