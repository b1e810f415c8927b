/*
 * Checked reading of one YAML document. The first failure is kept, with its line; later calls
 * return empty values, so a reader tests `failed` once, at the end. A NULL node is an absent one.
 * Keys and choices ignore letter case.
 */
#ifndef BASE_YAMLDOC_H
#define BASE_YAMLDOC_H

#include <stdint.h>
#include <yaml.h>

#include "base/diag.h"

struct yamldoc {
	yaml_document_t document;
	const char *name;
	struct diag *diag;
	bool failed;
};

/* Refuses aliases, repeated keys and deep nesting. Free only after success. */
bool yamldoc_load(struct yamldoc *doc, const char *path, struct diag *diag);
bool yamldoc_parse(struct yamldoc *doc, const char *name, const uint8_t *text, size_t size,
		   struct diag *diag);
void yamldoc_free(struct yamldoc *doc);
yaml_node_t *yamldoc_root(struct yamldoc *doc);

unsigned yamldoc_line(const yaml_node_t *node);
void yamldoc_fail(struct yamldoc *doc, const yaml_node_t *node, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Sequences. */
size_t yamldoc_length(struct yamldoc *doc, yaml_node_t *sequence);
yaml_node_t *yamldoc_item(struct yamldoc *doc, yaml_node_t *sequence, size_t index);

/* Mappings. */
size_t yamldoc_pair_count(struct yamldoc *doc, yaml_node_t *mapping);
yaml_node_t *yamldoc_key(struct yamldoc *doc, yaml_node_t *mapping, size_t index);
yaml_node_t *yamldoc_value(struct yamldoc *doc, yaml_node_t *mapping, size_t index);
yaml_node_t *yamldoc_get(struct yamldoc *doc, yaml_node_t *mapping, const char *key);
yaml_node_t *yamldoc_require(struct yamldoc *doc, yaml_node_t *mapping, const char *key);
/* Fails on a key outside the NULL-terminated list. */
void yamldoc_allow_keys(struct yamldoc *doc, yaml_node_t *mapping, const char *const *keys);

/* Scalars. Each gives `fallback` for an absent node. */
const char *yamldoc_string(struct yamldoc *doc, yaml_node_t *node, const char *fallback);
uint64_t yamldoc_number(struct yamldoc *doc, yaml_node_t *node, uint64_t fallback);
double yamldoc_real(struct yamldoc *doc, yaml_node_t *node, double fallback);
bool yamldoc_bool(struct yamldoc *doc, yaml_node_t *node, bool fallback);
/* The index in a NULL-terminated list. */
unsigned yamldoc_choice(struct yamldoc *doc, yaml_node_t *node, const char *const *choices,
			unsigned fallback);

#endif
