/* What the parts of the generator of isa_tables.[ch] share. */
#ifndef GPU_GENERATE_BIFROST_H
#define GPU_GENERATE_BIFROST_H

#include "gpu/generate/common.h"

enum {
	ISAGEN_SOURCES = 4
};

struct isagen_modifier {
	const char *name;
	yaml_node_t *values; /* NULL for an immediate */
	unsigned slot;
	bool per_source;
};

struct isagen {
	struct yamldoc *doc;
	FILE *header, *source;
	ARRAY(struct isagen_modifier) modifiers;
};

/* The index of a word in a sequence, or -1. */
int isagen_find(struct isagen *gen, yaml_node_t *sequence, const char *word);
unsigned isagen_number(struct isagen *gen, yaml_node_t *place, const char *text, unsigned limit);

void isagen_forms(struct isagen *gen);

#endif
