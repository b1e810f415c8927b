/* The names that YAML files give to numbers. */
#include <string.h>

#include "base/number.h"
#include "gpu/generate/description.h"

void description_free(struct description *description)
{
	ARRAY_FOR_EACH(symbol, description->symbols)
		free(symbol->name);
	ARRAY_FOR_EACH(reg, description->registers)
		free(reg->name);
	ARRAY_FREE(description->symbols);
	ARRAY_FREE(description->registers);
	ARRAY_FREE(description->skus);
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

const struct reg *find_register(struct description *interface, struct yamldoc *doc,
				yaml_node_t *node)
{
	const char *name = yamldoc_string(doc, node, "");

	ARRAY_FOR_EACH(reg, interface->registers)
		if (!strcmp(reg->name, name))
			return reg;
	yamldoc_fail(doc, node, "'%s' is not a register", name);
	return NULL;
}

size_t index_in(struct description *interface, yaml_node_t *mapping, struct yamldoc *doc,
		yaml_node_t *name)
{
	const char *wanted = yamldoc_string(doc, name, "");

	FOR_EACH_PAIR(i, interface->doc, mapping)
		if (!strcmp(key_at(interface->doc, mapping, i), wanted))
			return i;
	yamldoc_fail(doc, name, "the interface %s does not list '%s'", interface->name, wanted);
	return 0;
}
