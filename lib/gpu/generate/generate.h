/* Turns a family's YAML files into C. It runs during the build. */
#ifndef GPU_GENERATE_GENERATE_H
#define GPU_GENERATE_GENERATE_H

#include <inttypes.h>
#include <stdio.h>

#include "cli/alloc.h"
#include "cli/yamldoc.h"

struct symbol {
	char *name;
	uint64_t value;
};

struct reg {
	char *name;
	uint64_t id, stride;
	uint64_t copy; /* which slot or address space it belongs to */
	yaml_node_t *node;
};

struct family {
	struct yamldoc *doc;         /* the file being read */
	struct yamldoc *descriptors; /* or NULL */
	FILE *out;
	const char *name;
	char *prefix;
	ARRAY(struct symbol) symbols;
	ARRAY(struct reg) registers; /* sorted by id */
};

#define FOR_EACH_PAIR(index, doc, mapping)                                                         \
	for (size_t index = 0; (index) < yamldoc_pair_count(doc, mapping); (index)++)

static inline const char *key_at(struct yamldoc *doc, yaml_node_t *mapping, size_t index)
{
	return yamldoc_string(doc, yamldoc_key(doc, mapping, index), "");
}

/* NULL if the family's jobs have descriptors. */
static inline yaml_node_t *job_words(struct family *family)
{
	return yamldoc_get(family->doc,
			   yamldoc_require(family->doc, yamldoc_root(family->doc), "jobs"),
			   "words");
}

/* Takes over `name`. */
void symbol_add(struct family *family, char *name, uint64_t value);
uint64_t symbol_value(struct family *family, const yaml_node_t *place, const char *name);
/* A number, a symbol, or a list of them to be or-ed. */
uint64_t value_of(struct family *family, yaml_node_t *node);
/* NULL, after a failure, if the node names none. */
const struct reg *find_register(struct family *family, struct yamldoc *doc, yaml_node_t *node);
/* The position of the named key in the mapping `section` of the file's top level. */
size_t index_in(struct family *family, struct yamldoc *doc, const char *section, yaml_node_t *name);
uint64_t number_at(struct yamldoc *doc, yaml_node_t *list, size_t index);
char *upper_case(const char *text);

/* Each defines symbols for later ones, and writes their macros. */
void write_constants_and_values(struct family *family);
void write_register_names(struct family *family);
void write_descriptor_names(struct family *family);

void write_runtime_tables(struct family *family, struct yamldoc *skus, size_t sku_count);
void write_host_tables(struct family *family, struct yamldoc *skus, size_t sku_count);

/* A register's value on one GPU. */
uint64_t sku_register(struct family *family, struct yamldoc *skus, size_t sku_count, size_t index,
		      const char *name);
/* What files store to name the GPU. */
uint64_t sku_product(struct family *family, struct yamldoc *skus, size_t sku_count, size_t index);
/* Writes `{ format, config },` for each page table that a GPU lists, after `before`. */
void write_page_tables(struct family *family, struct yamldoc *sku, const char *before,
		       const char *after);

#endif
