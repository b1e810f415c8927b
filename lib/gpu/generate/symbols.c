/* The names that YAML files give to numbers. */
#include <string.h>

#include "base/number.h"
#include "gpu/generate/generate.h"

void description_free(struct description *description)
{
	ARRAY_FOR_EACH(symbol, description->symbols)
		free(symbol->name);
	ARRAY_FOR_EACH(reg, description->registers)
		free(reg->name);
	ARRAY_FREE(description->symbols);
	ARRAY_FREE(description->registers);
}

void symbol_add(struct description *description, char *name, uint64_t value)
{
	ARRAY_PUSH(description->symbols, (struct symbol){ name, value });
}

uint64_t symbol_value(struct description *description, const yaml_node_t *place, const char *name)
{
	uint64_t value;

	if (number_parse(name, &value))
		return value;
	ARRAY_FOR_EACH(symbol, description->symbols)
		if (!strcmp(symbol->name, name))
			return symbol->value;
	yamldoc_fail(description->doc, place, "'%s' is not defined", name);
	return 0;
}

uint64_t value_of(struct description *description, yaml_node_t *node)
{
	uint64_t value = 0;

	if (!node || node->type != YAML_SEQUENCE_NODE)
		return symbol_value(description, node, yamldoc_string(description->doc, node, "0"));
	for (size_t i = 0; i < yamldoc_length(description->doc, node); i++)
		value |= value_of(description, yamldoc_item(description->doc, node, i));
	return value;
}

const struct reg *find_register(struct description *description, struct yamldoc *doc,
				yaml_node_t *node)
{
	const char *name = yamldoc_string(doc, node, "");

	ARRAY_FOR_EACH(reg, description->registers)
		if (!strcmp(reg->name, name))
			return reg;
	yamldoc_fail(doc, node, "'%s' is not a register", name);
	return NULL;
}

size_t index_in(struct description *description, struct yamldoc *doc, const char *key,
		yaml_node_t *name)
{
	yaml_node_t *mapping = section(description->doc, key);
	const char *wanted = yamldoc_string(doc, name, "");

	FOR_EACH_PAIR(i, description->doc, mapping)
		if (!strcmp(key_at(description->doc, mapping, i), wanted))
			return i;
	yamldoc_fail(doc, name, "'%s' is not among the %s", wanted, key);
	return 0;
}

uint64_t sku_register(struct description *description, struct yamldoc *skus, size_t sku_count,
		      size_t index, const char *name)
{
	struct yamldoc *doc = &skus[index];
	yaml_node_t *root = yamldoc_root(doc), *like = yamldoc_get(doc, root, "like");
	yaml_node_t *value = yamldoc_get(doc, yamldoc_require(doc, root, "registers"), name);

	if (value || !like)
		return yamldoc_number(doc, value, 0);
	for (size_t i = 0; i < sku_count; i++) {
		yaml_node_t *other = yamldoc_root(&skus[i]);

		if (!yamldoc_get(&skus[i], other, "like") &&
		    !strcmp(yamldoc_string(&skus[i], yamldoc_get(&skus[i], other, "name"), ""),
			    yamldoc_string(doc, like, "")))
			return sku_register(description, skus, sku_count, i, name);
	}
	yamldoc_fail(doc, like, "'like' must name a GPU that has no 'like' itself");
	return 0;
}

uint64_t sku_product(struct description *description, struct yamldoc *skus, size_t sku_count,
		     size_t index)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *product = section(doc, "product");
	const char *name = yamldoc_string(doc, yamldoc_require(doc, product, "register"), "");
	uint64_t field = value_of(description, yamldoc_require(doc, product, "field"));

	return field ? (sku_register(description, skus, sku_count, index, name) & field) >>
			       __builtin_ctzll(field)
		     : 0;
}

void write_page_tables(struct description *description, struct yamldoc *sku, const char *before,
		       const char *after)
{
	yaml_node_t *list = section(sku, "page_tables");

	for (size_t i = 0; i < yamldoc_length(sku, list); i++) {
		yaml_node_t *table = yamldoc_item(sku, list, i);

		fprintf(description->out, "\t{ %s%zu, 0x%" PRIx64 " },%s\n", before,
			index_in(description, sku, "page_table_formats",
				 yamldoc_require(sku, table, "format")),
			yamldoc_number(sku, yamldoc_require(sku, table, "config"), 0), after);
	}
}
