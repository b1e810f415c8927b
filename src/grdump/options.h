#ifndef GRDUMP_OPTIONS_H
#define GRDUMP_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum form {
	FORM_PARTS,
	FORM_XML,
	FORM_TIMELINE,
	FORM_HTML,
	FORM_DIFF
};

enum part {
	PART_SUMMARY = 1 << 0,
	PART_PORTS = 1 << 1,
	PART_MEMORY = 1 << 2,
	PART_ACTIONS = 1 << 3,
	PART_JOBS = 1 << 4,
	PART_SHADERS = 1 << 5,
	PART_FOOTPRINTS = 1 << 6,
	ALL_BUT_SHADERS = PART_SHADERS - 1,
};

enum {
	MOST_FILES = 2
};

struct options {
	char **paths;
	size_t path_count;
	const char *output;
	enum form form;
	unsigned parts;
	bool json;
};

void options_parse(struct options *options, int argc, char **argv);

#endif
