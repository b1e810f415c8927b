/* grrec-capture's command line. */
#ifndef CAPTURE_OPTIONS_H
#define CAPTURE_OPTIONS_H

#include "base/alloc.h"
#include "gpu/gpu.h"
#include "model/injection.h"

enum source {
	SOURCE_PROGRAM,
	SOURCE_KBASE,
	SOURCE_FTRACE,
	SOURCE_RAW
};

struct named_file {
	const char *port, *path;
};

typedef ARRAY(struct named_file) named_files;

struct options {
	enum source source;
	const char *folder;   /* of a trace */
	char *const *command; /* of a program */
	const struct gpu_sku *gpu;
	const char *output, *manifest, *raw_folder;
	named_files inputs, outputs;
	uint64_t warm_up, skip;
	bool has_warm_up, accept_twice, trusts_copies, run_only, injects;
	struct model_injection injection;
};

/* A wrong call ends the program. */
void options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
