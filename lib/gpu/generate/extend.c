/* A version of an interface lists only what differs from the one that it extends. */
#include <string.h>

#include "gpu/generate/description.h"

struct merge {
	struct yamldoc *base, *changes;
	yaml_document_t result;
};

/* Keeps the node's line for messages, and returns the number of its copy. */
static int with_line(struct merge *merge, int copy, const yaml_node_t *node)
{
	yaml_document_get_node(&merge->result, copy)->start_mark = node->start_mark;
	return copy;
}

static int add_mapping(struct merge *merge, const yaml_node_t *node)
{
	return with_line(merge,
			 yaml_document_add_mapping(&merge->result, NULL, YAML_ANY_MAPPING_STYLE),
			 node);
}

static int copy_node(struct merge *merge, struct yamldoc *doc, yaml_node_t *node)
{
	yaml_document_t *result = &merge->result;
	int copy;

	if (node->type == YAML_SCALAR_NODE)
		return with_line(merge,
				 yaml_document_add_scalar(result, NULL, node->data.scalar.value, -1,
							  node->data.scalar.style),
				 node);
	if (node->type == YAML_SEQUENCE_NODE) {
		copy = with_line(merge,
				 yaml_document_add_sequence(result, NULL, YAML_ANY_SEQUENCE_STYLE),
				 node);
		for (size_t i = 0; i < yamldoc_length(doc, node); i++)
			yaml_document_append_sequence_item(
				result, copy, copy_node(merge, doc, yamldoc_item(doc, node, i)));
		return copy;
	}
	copy = add_mapping(merge, node);
	FOR_EACH_PAIR(i, doc, node)
		yaml_document_append_mapping_pair(
			result, copy, copy_node(merge, doc, yamldoc_key(doc, node, i)),
			copy_node(merge, doc, yamldoc_value(doc, node, i)));
	return copy;
}

static bool is_null(const yaml_node_t *node)
{
	return node->type == YAML_SCALAR_NODE && !strcmp((char *)node->data.scalar.value, "~");
}

/* The base's keys keep their order, because files number some things by their positions. */
static int merge_nodes(struct merge *merge, yaml_node_t *old, yaml_node_t *new)
{
	struct yamldoc *base = merge->base, *changes = merge->changes;

	if (!new)
		return copy_node(merge, base, old);
	if (old->type != YAML_MAPPING_NODE || new->type != YAML_MAPPING_NODE)
		return copy_node(merge, changes, new);
	int merged = add_mapping(merge, new);

	FOR_EACH_PAIR(i, base, old) {
		yaml_node_t *change = yamldoc_get(changes, new, key_at(base, old, i));

		if (!change || !is_null(change))
			yaml_document_append_mapping_pair(
				&merge->result, merged,
				copy_node(merge, base, yamldoc_key(base, old, i)),
				merge_nodes(merge, yamldoc_value(base, old, i), change));
	}
	FOR_EACH_PAIR(i, changes, new)
		if (!yamldoc_get(base, old, key_at(changes, new, i)))
			yaml_document_append_mapping_pair(
				&merge->result, merged,
				copy_node(merge, changes, yamldoc_key(changes, new, i)),
				copy_node(merge, changes, yamldoc_value(changes, new, i)));
	return merged;
}

void extend_interface(struct generator *generator, struct yamldoc *doc)
{
	yaml_node_t *name = yamldoc_get(doc, yamldoc_root(doc), "extends");

	if (!name)
		return;
	struct merge merge = { .base = generator_find(generator, "interface/%s/registers.yaml",
						      yamldoc_string(doc, name, "")),
			       .changes = doc };

	if (!merge.base || yamldoc_get(merge.base, yamldoc_root(merge.base), "extends")) {
		yamldoc_fail(doc, name, "'extends' must name an interface that extends no other");
		return;
	}
	yaml_document_initialize(&merge.result, NULL, NULL, NULL, true, true);
	merge_nodes(&merge, yamldoc_root(merge.base), yamldoc_root(doc));
	yaml_document_delete(&doc->document);
	doc->document = merge.result;
}
