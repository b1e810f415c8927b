#include "model/interface/mali-jm/driver_memory.h"

#include "gr/mali-jm/registers.h"

#define FIRST_PHYSICAL (UINT64_C(1) << 31)

enum {
	ENTRY_SIZE = sizeof(uint64_t),
	ENTRIES = 1 << MALI_TABLE_INDEX_BITS
};

struct mali_driver_page {
	uint8_t bytes[GPU_PAGE_SIZE];
	uint8_t entries[GPU_PAGE_SIZE]; /* This has what was set, and zeros elsewhere. */
	bool has_changed;
};

static uint64_t index_of(uint64_t physical)
{
	return (physical - FIRST_PHYSICAL) / GPU_PAGE_SIZE;
}

static struct mali_driver_page *page_at(const struct mali_driver_memory *memory, uint64_t physical)
{
	return memory->pages.items[index_of(physical)];
}

static uint8_t *bus_page(void *context, uint64_t physical)
{
	const struct mali_driver_memory *memory = context;

	return index_of(physical) < memory->pages.count
		       ? page_at(memory, physical)->bytes
		       : memory->others.page(memory->others.context, physical);
}

void mali_memory_open(struct mali_driver_memory *memory, struct model *model)
{
	*memory = (struct mali_driver_memory){ .model = model, .others = model->bus };
	model->bus = (struct model_bus){ bus_page, memory };
}

void mali_memory_close(struct mali_driver_memory *memory)
{
	ARRAY_FOR_EACH(page, memory->pages)
		free(*page);
	ARRAY_FREE(memory->pages);
}

uint64_t mali_memory_add_page(struct mali_driver_memory *memory)
{
	struct mali_driver_page *page = xcalloc(1, sizeof(*page));

	ARRAY_PUSH(memory->pages, page);
	page->has_changed = memory->has_changed = true;
	return FIRST_PHYSICAL + (memory->pages.count - 1) * GPU_PAGE_SIZE;
}

static uint64_t get_entry(const struct mali_driver_memory *memory, uint64_t place)
{
	return load_le(page_at(memory, place)->entries + place % GPU_PAGE_SIZE, ENTRY_SIZE);
}

static void put_entry(struct mali_driver_memory *memory, uint64_t place, uint64_t entry)
{
	struct mali_driver_page *page = page_at(memory, place);

	store_le(page->entries + place % GPU_PAGE_SIZE, ENTRY_SIZE, entry);
	store_le(page->bytes + place % GPU_PAGE_SIZE, ENTRY_SIZE, entry);
	page->has_changed = memory->has_changed = true;
}

/* Gives the physical address of the last-level entry, and adds the tables that lead to it. */
static uint64_t find_entry(struct mali_driver_memory *memory, uint64_t table, uint64_t address)
{
	for (unsigned below = MALI_TABLE_LEVELS - 1;; below--) {
		uint64_t place =
			table + (address / GPU_PAGE_SIZE >> below * MALI_TABLE_INDEX_BITS) %
					ENTRIES * ENTRY_SIZE;

		if (!below)
			return place;
		if (!get_entry(memory, place))
			put_entry(memory, place,
				  mali_memory_add_page(memory) | MALI_PTE_TYPE_TABLE);
		table = get_entry(memory, place) & MALI_PTE_ADDRESS;
	}
}

void mali_memory_set_entry(struct mali_driver_memory *memory, uint64_t root, uint64_t address,
			   uint64_t entry)
{
	put_entry(memory, find_entry(memory, root, address), entry);
}

uint8_t *mali_memory_at(struct mali_driver_memory *memory, uint64_t root, uint64_t address)
{
	uint64_t entry = get_entry(memory, find_entry(memory, root, address));

	return page_at(memory, entry & MALI_PTE_ADDRESS)->bytes + address % GPU_PAGE_SIZE;
}

void mali_memory_publish(struct mali_driver_memory *memory)
{
	for (size_t i = 0; i < memory->pages.count; i++) {
		if (memory->pages.items[i]->has_changed)
			model_sync(memory->model, FIRST_PHYSICAL + i * GPU_PAGE_SIZE, GPU_PAGE_SIZE,
				   MODEL_SYNC_FOR_GPU);
		memory->pages.items[i]->has_changed = false;
	}
	memory->has_changed = false;
}

void mali_memory_restore(struct mali_driver_memory *memory)
{
	ARRAY_FOR_EACH(page, memory->pages) {
		memcpy((*page)->bytes, (*page)->entries, GPU_PAGE_SIZE);
		(*page)->has_changed = true;
	}
	mali_memory_publish(memory);
}
