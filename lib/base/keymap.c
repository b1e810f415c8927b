#include "base/keymap.h"

#include <search.h>

/* A node is its key, followed by its record. */
static int compare_keys(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void *keymap_find(const struct keymap *map, uint64_t key)
{
	uint64_t **found = tfind(&key, &map->tree, compare_keys);

	return found ? *found + 1 : NULL;
}

void *keymap_get(struct keymap *map, uint64_t key, size_t size)
{
	void *record = keymap_find(map, key);

	if (record)
		return record;
	uint64_t *node = xcalloc(1, sizeof(key) + size);

	*node = key;
	ARRAY_PUSH(map->keys, key);
	if (!tsearch(node, &map->tree, compare_keys))
		out_of_memory();
	return node + 1;
}

void keymap_free(struct keymap *map)
{
	tdestroy(map->tree, free);
	map->tree = NULL;
	ARRAY_FREE(map->keys);
}
