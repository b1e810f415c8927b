/* What the generators of GPU tables and of both instruction sets share. They run in the build. */
#ifndef GPU_GENERATE_COMMON_H
#define GPU_GENERATE_COMMON_H

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/yamldoc.h"

enum {
	GENERATOR_MAX_OUTPUTS = 2,
	GENERATOR_MAX_NAME = 64
};

struct generator {
	struct yamldoc *docs;
	size_t doc_count;
	FILE *outputs[GENERATOR_MAX_OUTPUTS];
	const char *mode;
};

struct generator_call {
	char **inputs, **outputs;
	size_t input_count, output_count;
	const char *mode; /* passed on */
};

/* Loads the inputs, and keeps what `write` writes unless it fails one. Returns the exit status. */
int generator_run(const struct generator_call *call, void (*write)(const struct generator *));
int generator_usage(const char *arguments);

#define FOR_EACH_PAIR(index, doc, mapping)                                                         \
	for (size_t index = 0; (index) < yamldoc_pair_count(doc, mapping); (index)++)

/* The value of a key that the file's top level must have. */
yaml_node_t *section(struct yamldoc *doc, const char *name);
const char *key_at(struct yamldoc *doc, yaml_node_t *mapping, size_t index);
/* Empty for YAML's null, `~`. */
const char *word_at(struct yamldoc *doc, yaml_node_t *list, size_t index);
uint64_t number_at(struct yamldoc *doc, yaml_node_t *list, size_t index);

struct macro_name {
	char text[GENERATOR_MAX_NAME];
};

/* In capitals, with underscores for hyphens. */
struct macro_name macro_name(const char *name);

#endif
