/*
 * Strict caches, for any GPU. Bytes move between the CPU, memory and the GPU only when a flush
 * says so: a cache here holds any amount, and never evicts. Without the option, the GPU uses the
 * bus's pages directly and flushes do nothing.
 */
#ifndef MODEL_CACHES_H
#define MODEL_CACHES_H

#include "base/alloc.h"
#include "model/model.h"

enum model_cache {
	MODEL_CACHE_TABLES, /* of the page-table walker; read-only */
	MODEL_CACHE_DATA,   /* write-back */
	MODEL_CACHE_FRONT,  /* read-only, and filled through the data cache */
	MODEL_CACHES
};

typedef ARRAY(struct model_page *) model_page_list;

struct model_caches {
	struct model_page **table; /* hashed by address; a tree would slow AlexNet several times */
	size_t slots, pages;
	model_page_list held[MODEL_CACHES], written;
};

/* A physical page as the GPU sees it, or NULL. It is valid until that cache is invalidated. */
uint8_t *model_page_to_read(struct model *model, enum model_cache cache, uint64_t physical);
/* Valid until the data cache is cleaned or invalidated. */
uint8_t *model_page_to_write(struct model *model, uint64_t physical);

/* Writes back the lines that the GPU has changed. */
void model_clean_cache(struct model *model);
/* Drops everything, even what was not written back. */
void model_invalidate_cache(struct model *model, enum model_cache cache);
/* As a reset or a loss of power does. */
void model_invalidate_caches(struct model *model);

void model_free_caches(struct model *model);

#endif
