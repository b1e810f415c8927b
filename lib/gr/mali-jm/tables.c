/* Mali page tables, built in one pass over the sorted mappings. */
#include "gr/mali-jm/mali.h"

enum {
	LAST_LEVEL = MALI_TABLE_LEVELS - 1,
	ENTRIES_PER_TABLE = 1 << MALI_TABLE_INDEX_BITS
};

static const struct format {
	uint64_t root, attributes, read_only, writable, no_execute;
} formats[] = { MALI_FORMATS };

/* Gives log2 of the bytes that one entry at this level covers. */
static unsigned entry_shift(unsigned level)
{
	return GR_PAGE_SHIFT + (LAST_LEVEL - level) * MALI_TABLE_INDEX_BITS;
}

uint64_t gr_mali_table_bytes(struct gr *gr)
{
	uint64_t tables = 1;
	struct gr_mapping unloaded;

	for (unsigned level = 0; level < LAST_LEVEL; level++) {
		uint64_t previous = UINT64_MAX;

		for (uint32_t i = 0; i < gr->summary.mappings; i++) {
			const struct gr_mapping *mapping = gr_read_mapping(gr, i, &unloaded);
			uint64_t first = mapping->address >> entry_shift(level);
			uint64_t last =
				(mapping->address + mapping->memory.size - 1) >> entry_shift(level);

			tables += last - first + (first != previous);
			previous = last;
		}
	}
	return tables * GR_PAGE_SIZE;
}

struct builder {
	struct gr *gr;
	uint64_t used;                    /* The tables so far take this many bytes. */
	uint64_t open[MALI_TABLE_LEVELS]; /* The tables that lead to the last page are here. */
	uint64_t last_page;
};

static void set_entry(const struct builder *builder, unsigned level, uint64_t address,
		      uint64_t entry)
{
	uint64_t *table = (uint64_t *)(builder->gr->workspace.cpu + builder->open[level]);

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	entry = __builtin_bswap64(entry);
#endif
	table[(address >> entry_shift(level)) % ENTRIES_PER_TABLE] = entry;
}

static void map_page(struct builder *builder, uint64_t address, uint64_t entry)
{
	struct gr *gr = builder->gr;

	for (unsigned level = 0; level < LAST_LEVEL; level++) {
		if (!((address ^ builder->last_page) >> entry_shift(level)))
			continue;
		set_entry(builder, level, address,
			  gr_bus_address(gr, &gr->workspace, builder->used) | MALI_PTE_TYPE_TABLE);
		builder->open[level + 1] = builder->used;
		builder->used += GR_PAGE_SIZE;
	}
	set_entry(builder, LAST_LEVEL, address, entry);
	builder->last_page = address;
}

void gr_mali_build_tables(struct gr *gr, unsigned format_index, uint64_t *root,
			  uint64_t *attributes)
{
	const struct format *format = &formats[format_index];
	struct builder builder;

	gr_zero(&builder, sizeof(builder));
	builder.gr = gr;
	builder.used = GR_PAGE_SIZE;
	builder.last_page = UINT64_MAX;
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		const struct gr_mapping *mapping = &gr->mappings[i];
		uint64_t bits = mapping->memory.access & GR_ACCESS_WRITE ? format->writable
									 : format->read_only;

		if (!(mapping->memory.access & GR_ACCESS_EXECUTE))
			bits |= format->no_execute;
		for (uint64_t offset = 0; offset < mapping->memory.size; offset += GR_PAGE_SIZE)
			map_page(&builder, mapping->address + offset,
				 gr_bus_address(gr, &mapping->memory, offset) | bits);
	}
	gr_sync(gr, gr->workspace.cpu, (size_t)gr->workspace.size, GR_SYNC_FOR_GPU);
	*root = gr_bus_address(gr, &gr->workspace, 0) | format->root;
	*attributes = format->attributes;
}
