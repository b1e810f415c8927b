/* Turns a family's registers, descriptors and GPUs into C. */
#ifndef GPU_GENERATE_GENERATE_H
#define GPU_GENERATE_GENERATE_H

#include "gpu/field.h"
#include "gpu/generate/common.h"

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

struct description {
	struct yamldoc *doc;         /* the file being read */
	struct yamldoc *descriptors; /* or NULL */
	FILE *out;
	const char *name;
	struct macro_name prefix;
	ARRAY(struct symbol) symbols;
	ARRAY(struct reg) registers; /* sorted by id */
};

/* NULL if the family's jobs have descriptors. */
static inline yaml_node_t *job_words(struct description *description)
{
	return yamldoc_get(description->doc, section(description->doc, "jobs"), "words");
}

void description_free(struct description *description);

/* Takes over `name`. */
void symbol_add(struct description *description, char *name, uint64_t value);
uint64_t symbol_value(struct description *description, const yaml_node_t *place, const char *name);
/* A number, a symbol, or a list of them to be or-ed. */
uint64_t value_of(struct description *description, yaml_node_t *node);
/* NULL, after a failure, if the node names none. */
const struct reg *find_register(struct description *description, struct yamldoc *doc,
				yaml_node_t *node);
/* The position of a name in the section `key` of the family's file. */
size_t index_in(struct description *description, struct yamldoc *doc, const char *key,
		yaml_node_t *name);
/* From [32-bit word, lowest bit, width]. */
struct gpu_field descriptor_field(struct yamldoc *doc, yaml_node_t *node);

/* Each defines symbols for later ones, and writes their macros. */
void write_constants_and_values(struct description *description);
void write_register_names(struct description *description);
void write_descriptor_names(struct description *description);

void write_runtime_tables(struct description *description, struct yamldoc *skus, size_t sku_count);
void write_host_tables(struct description *description, struct yamldoc *skus, size_t sku_count);

/* A register's value on one GPU. */
uint64_t sku_register(struct description *description, struct yamldoc *skus, size_t sku_count,
		      size_t index, const char *name);
/* What files store to name the GPU. */
uint64_t sku_product(struct description *description, struct yamldoc *skus, size_t sku_count,
		     size_t index);
/* Writes `{ format, config },` for each page table that a GPU lists, after `before`. */
void write_page_tables(struct description *description, struct yamldoc *sku, const char *before,
		       const char *after);

#endif
