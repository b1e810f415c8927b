#include "drm/emulator/panfrost/panfrost.h"
#include "gpu/memory.h"

enum {
	ENTRY_SIZE = sizeof(uint64_t),
	ENTRIES = 1 << MALI_TABLE_INDEX_BITS
};

static const struct {
	uint64_t root, attributes, read_only, writable, no_execute;
} formats[] = { MALI_FORMATS }, *const lpae = &formats[MALI_FORMAT_LPAE];

static uint64_t add_table(struct panfrost_tables *tables)
{
	uint8_t *page = xcalloc(1, GPU_PAGE_SIZE);

	ARRAY_PUSH(tables->pages, page);
	return drm_frames_add(tables->frames, page);
}

void panfrost_tables_start(struct panfrost_tables *tables, struct drm_frames *frames)
{
	*tables = (struct panfrost_tables){ .frames = frames };
	tables->root = add_table(tables);
}

void panfrost_tables_free(struct panfrost_tables *tables)
{
	ARRAY_FOR_EACH(page, tables->pages)
		free(*page);
	ARRAY_FREE(tables->pages);
}

/* Finds an address's last-level entry, and adds any tables that are missing above it. */
static uint8_t *leaf_entry(struct panfrost_tables *tables, uint64_t address)
{
	uint64_t table = tables->root, page = address / GPU_PAGE_SIZE;

	for (unsigned below = MALI_TABLE_LEVELS - 1;; below--) {
		uint8_t *entry = drm_frames_page(tables->frames, table) +
				 (page >> below * MALI_TABLE_INDEX_BITS) % ENTRIES * ENTRY_SIZE;

		if (!below)
			return entry;
		if (!load_le(entry, ENTRY_SIZE))
			store_le(entry, ENTRY_SIZE, add_table(tables) | MALI_PTE_TYPE_TABLE);
		table = load_le(entry, ENTRY_SIZE) & MALI_PTE_ADDRESS;
	}
}

/* Linux lets the GPU write every buffer, even one that it may execute. */
void panfrost_tables_map(struct panfrost_tables *tables, uint64_t address, uint64_t physical,
			 bool executable)
{
	store_le(leaf_entry(tables, address), ENTRY_SIZE,
		 physical | lpae->writable | (executable ? 0 : lpae->no_execute));
}

void panfrost_tables_unmap(struct panfrost_tables *tables, uint64_t address)
{
	store_le(leaf_entry(tables, address), ENTRY_SIZE, 0);
}

uint64_t panfrost_tables_base(const struct panfrost_tables *tables)
{
	return tables->root | lpae->root;
}

uint64_t panfrost_tables_attributes(void)
{
	return lpae->attributes;
}
