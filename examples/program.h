/* What the example programs share: options, and running a network from files to files. */
#ifndef EXAMPLES_PROGRAM_H
#define EXAMPLES_PROGRAM_H

#include "base/file.h"
#include "cli/tool.h"
#include "examples/net.h"
#include "examples/times.h"

enum {
	PROGRAM_MAX_FILES = 4
};

enum file_role {
	FILE_INPUT,  /* one tensor for each run */
	FILE_OUTPUT, /* likewise */
	FILE_FINAL   /* the buffer after the last run */
};

struct program_file {
	const char *path;
	enum file_role role;
	size_t buffer;
	byte_array contents;
};

struct program {
	struct net net;
	/* In the order of the command line. */
	struct program_file files[PROGRAM_MAX_FILES];
	size_t file_count, bound_count;
	const char *weights_path, *times_path;
	uint64_t seed;
	struct times times;
};

/* Parses the options and `file_count` paths. A child of `help` gets `child_input`. */
void program_start(struct program *program, const char *name, size_t file_count, struct argp help,
		   void *child_input, int argc, char **argv);
/* Says what the next path of the command line holds. */
void program_bind(struct program *program, enum file_role role, size_t buffer);
/* Runs the network once for each tensor in the input files. Returns the exit status. */
int program_run(struct program *program);

#endif
