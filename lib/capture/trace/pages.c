#include "capture/trace/pages.h"

#include <libdeflate.h>
#include <string.h>

#include "base/bytes.h"

enum {
	FIRST_TABLE_SIZE = 256,
	/* Large enough to go back to the system when it is freed. */
	SLAB_PAGES = 8192
};

const uint8_t *pages_get(const struct pages *pages, page_id id)
{
	static const uint8_t zeros[GPU_PAGE_SIZE];

	return id == PAGE_OF_ZEROS ? zeros : pages->stored.items[id - 1].bytes;
}

/* The page's place in the table, or the empty one that it would take. */
static page_id *find(const struct pages *pages, const uint8_t *bytes, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		page_id *place = &pages->table[i & (pages->table_size - 1)];

		if (!*place || (pages->stored.items[*place - 1].hash == hash &&
				!memcmp(pages_get(pages, *place), bytes, GPU_PAGE_SIZE)))
			return place;
	}
}

static void grow(struct pages *pages)
{
	free(pages->table);
	pages->table_size = MAX(FIRST_TABLE_SIZE, 2 * pages->table_size);
	pages->table = xcalloc(pages->table_size, sizeof(*pages->table));
	ARRAY_FOR_EACH(page, pages->stored)
		*find(pages, page->bytes, page->hash) = (page_id)(page - pages->stored.items) + 1;
}

struct store *pages_store(const struct pages *pages, page_id id)
{
	return id == PAGE_OF_ZEROS ? NULL : pages->slabs.items[(id - 1) / SLAB_PAGES];
}

static uint8_t *store(struct pages *pages, const uint8_t *bytes)
{
	const size_t size = (size_t)SLAB_PAGES * GPU_PAGE_SIZE;
	size_t index = pages->stored.count % SLAB_PAGES;

	/* Most programs fill only a little of the first. */
	if (!index)
		ARRAY_PUSH(pages->slabs,
			   store_new((byte_array){ pages->slabs.count ? xcalloc_dense(size)
								      : xcalloc(size, 1),
						   size, size }));
	return memcpy(pages->slabs.items[pages->slabs.count - 1]->bytes.items +
			      index * GPU_PAGE_SIZE,
		      bytes, GPU_PAGE_SIZE);
}

page_id pages_add(struct pages *pages, const uint8_t bytes[GPU_PAGE_SIZE])
{
	if (all_zero(bytes, GPU_PAGE_SIZE))
		return PAGE_OF_ZEROS;
	if (2 * pages->stored.count >= pages->table_size)
		grow(pages);
	uint32_t hash = libdeflate_crc32(0, bytes, GPU_PAGE_SIZE);
	page_id *place = find(pages, bytes, hash);

	if (!*place) {
		ARRAY_PUSH(pages->stored, (struct stored_page){ store(pages, bytes), hash });
		*place = (page_id)pages->stored.count;
	}
	return *place;
}

void pages_free(struct pages *pages)
{
	ARRAY_FOR_EACH(slab, pages->slabs)
		store_release(*slab);
	ARRAY_FREE(pages->slabs);
	ARRAY_FREE(pages->stored);
	free(pages->table);
	*pages = (struct pages){ 0 };
}
