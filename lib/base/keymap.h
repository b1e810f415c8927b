/* A map from 64-bit keys to zeroed records that never move. A zeroed one is empty. */
#ifndef BASE_KEYMAP_H
#define BASE_KEYMAP_H

#include "base/alloc.h"

struct keymap {
	void *tree;
	ARRAY(uint64_t) keys; /* in the order that they were added */
};

/* NULL if there is none. */
void *keymap_find(const struct keymap *map, uint64_t key);
/* Adds a record of `size` bytes if there is none. */
void *keymap_get(struct keymap *map, uint64_t key, size_t size) __attribute__((returns_nonnull));
void keymap_free(struct keymap *map);

#endif
