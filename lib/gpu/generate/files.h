/* The generator's inputs and outputs. No file is written unless every input is sound. */
#ifndef GPU_GENERATE_FILES_H
#define GPU_GENERATE_FILES_H

#include <stdio.h>

#include "base/text.h"
#include "base/yamldoc.h"

typedef ARRAY(struct yamldoc *) yamldoc_list;

struct generated_file {
	char *path;
	struct text_stream text;
};

struct generator {
	const char *source; /* This is the folder lib/gpu. */
	const char *target; /* This is the build's folder lib. */
	struct diag diag;
	yamldoc_list inputs;
	text_array input_paths;
	ARRAY(struct generated_file *) outputs;
};

/* Loads each file that matches a pattern below `source`. The caller frees the list. */
yamldoc_list generator_load_all(struct generator *generator, const char *pattern);
/* Loads a file below `source`, or gives NULL if there is none. */
struct yamldoc *generator_find(struct generator *generator, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Starts a file below `target`. */
FILE *generator_output(struct generator *generator, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Ends the program, with the message, if an input has failed. */
void generator_check(struct generator *generator);
/* Writes the outputs, and frees everything. */
void generator_finish(struct generator *generator);

#endif
