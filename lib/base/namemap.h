/* A map from names to numbers, which start at 0. A zeroed one is empty. */
#ifndef BASE_NAMEMAP_H
#define BASE_NAMEMAP_H

#include <stddef.h>

struct namemap {
	void *tree;
};

/* 0 if there is none. */
size_t namemap_find(const struct namemap *map, const char *name);
/* Adds a copy of the name if there is none. The number never moves. */
size_t *namemap_get(struct namemap *map, const char *name) __attribute__((returns_nonnull));
void namemap_free(struct namemap *map);

#endif
