#ifndef GRCLIENT_OPTIONS_H
#define GRCLIENT_OPTIONS_H

#include <stdbool.h>

#include "cli/alloc.h"

struct named_file {
	const char *port, *path;
};

struct options {
	const char *service, *container, *input_folder;
	ARRAY(struct named_file) inputs, outputs;
	ARRAY(const char *) entries;
	uint64_t repeat;
	bool stats;
};

void options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
