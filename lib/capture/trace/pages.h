/* Pages of bytes, each kept once. Runs share most of theirs, and equal pages have equal ids. */
#ifndef CAPTURE_TRACE_PAGES_H
#define CAPTURE_TRACE_PAGES_H

#include "base/store.h"
#include "gpu/memory.h"

typedef uint32_t page_id;

enum {
	PAGE_OF_ZEROS = 0
};

struct stored_page {
	uint8_t *bytes;
	uint32_t hash;
};

/* A zeroed one is ready. Ids count from 1. */
struct pages {
	ARRAY(struct stored_page) stored;
	ARRAY(struct store *) slabs;
	page_id *table; /* open addressing; its size is a power of two */
	size_t table_size;
};

page_id pages_add(struct pages *pages, const uint8_t bytes[GPU_PAGE_SIZE]);
const uint8_t *pages_get(const struct pages *pages, page_id id);
/* Gives the store that has the page, so that an upload can share it. The page of zeros has none. */
struct store *pages_store(const struct pages *pages, page_id id);
void pages_free(struct pages *pages);

#endif
