#ifndef GRRUN_OPTIONS_H
#define GRRUN_OPTIONS_H

#include "ports/model/player.h"

struct port_file {
	const char *port, *path;
};

struct options {
	const char *container;
	const char *input_folder;
	ARRAY(struct port_file) inputs, outputs;
	ARRAY(const char *) entries;
	uint64_t repeat;
	bool stats, self_test;
	double tolerance;
	struct player_options player;
};

void options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
