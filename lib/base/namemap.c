#include "base/namemap.h"

#include <search.h>
#include <string.h>

#include "base/alloc.h"

struct node {
	const char *name;
	size_t number;
	char text[];
};

static int compare_nodes(const void *a, const void *b)
{
	return strcmp(((const struct node *)a)->name, ((const struct node *)b)->name);
}

static struct node *find_node(const struct namemap *map, const char *name)
{
	struct node **found = tfind(&(struct node){ .name = name }, &map->tree, compare_nodes);

	return found ? *found : NULL;
}

size_t namemap_find(const struct namemap *map, const char *name)
{
	const struct node *node = find_node(map, name);

	return node ? node->number : 0;
}

size_t *namemap_get(struct namemap *map, const char *name)
{
	struct node *node = find_node(map, name);

	if (!node) {
		size_t size = strlen(name) + 1;

		node = xcalloc(1, sizeof(*node) + size);
		node->name = memcpy(node->text, name, size);
		if (!tsearch(node, &map->tree, compare_nodes))
			out_of_memory();
	}
	return &node->number;
}

void namemap_free(struct namemap *map)
{
	tdestroy(map->tree, free);
	map->tree = NULL;
}
