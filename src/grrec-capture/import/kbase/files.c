/* Reads a trace folder, and parses its three binary files. */
#include "src/grrec-capture/import/kbase/files.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/progress.h"
#include "gpu/interface/mali-jm/mali.h"
#include "src/grrec-capture/import/common.h"

#define ADDRESS_LIMIT (UINT64_C(1) << MALI_ADDRESS_BITS)
#define END_OF_TABLES UINT64_C(0xffffffffff)
#define COPY_AGAIN "; copy or record the trace again"

enum {
	REGION_GPU_WRITES = 1 << 2,
	REGION_NO_EXECUTE = 1 << 3
};
enum {
	REGION_HEADER_SIZE = 29,
	TABLES_HEADER_SIZE = 32,
	SYNC_SIZE = 24,
	WORD = sizeof(uint64_t),
	DUMPED_PAGE_SIZE = 2 * WORD + GPU_PAGE_SIZE
};

struct cursor {
	const char *path;
	const byte_array *file;
	size_t offset;
	struct diag *diag;
};

static bool has_room(const struct cursor *cursor, size_t size, const char *what)
{
	return range_within(cursor->offset, size, cursor->file->count) ||
	       diag_fail(cursor->diag,
			 "%s: byte %zu: the file ends in %s, which starts at byte %zu; it is "
			 "truncated" COPY_AGAIN,
			 cursor->path, cursor->file->count, what, cursor->offset);
}

static uint64_t take(struct cursor *cursor, size_t size)
{
	cursor->offset += size;
	return load_le(cursor->file->items + cursor->offset - size, size);
}

static bool garbled(const struct cursor *cursor, size_t offset, const char *cause)
{
	return diag_fail(cursor->diag, "%s: byte %zu: %s, so the file is garbled" COPY_AGAIN,
			 cursor->path, offset, cause);
}

static bool parse_page(struct kbase_trace *trace, struct cursor *cursor, uint64_t address)
{
	size_t start = cursor->offset;

	progress_show("reading the dump, page", start / DUMPED_PAGE_SIZE,
		      cursor->file->count / DUMPED_PAGE_SIZE);
	if (!has_room(cursor, DUMPED_PAGE_SIZE, "a dumped page"))
		return false;
	if (take(cursor, WORD) != address)
		return garbled(cursor, start,
			       "this page's address is not the next one of its region");
	cursor->offset += WORD; /* its physical address */
	const uint8_t *bytes = cursor->file->items + cursor->offset;

	if (snapshot_page(&trace->memory, address) || !all_zero(bytes, GPU_PAGE_SIZE))
		snapshot_write(&trace->memory, address, bytes, GPU_PAGE_SIZE);
	cursor->offset += GPU_PAGE_SIZE;
	return true;
}

static bool parse_region(struct kbase_trace *trace, struct cursor *cursor)
{
	size_t offset = cursor->offset;

	if (!has_room(cursor, REGION_HEADER_SIZE, "a region's header"))
		return false;
	uint64_t start = take(cursor, WORD), end = take(cursor, WORD), pages = take(cursor, WORD);
	uint64_t flags = take(cursor, sizeof(uint32_t)), dumped = take(cursor, 1);

	if ((start | end) % GPU_PAGE_SIZE || start > end || end > ADDRESS_LIMIT ||
	    pages > (end - start) / GPU_PAGE_SIZE || dumped > 1)
		return garbled(cursor, offset,
			       "these are not a region's addresses, page count and flags");
	/* A region may reserve more addresses than it has pages. */
	struct region region = { start, pages * GPU_PAGE_SIZE,
				 (flags & REGION_GPU_WRITES ? GR_ACCESS_WRITE : 0U) |
					 (flags & REGION_NO_EXECUTE ? 0U : GR_ACCESS_EXECUTE) };

	if (pages)
		ARRAY_PUSH(trace->regions, region);
	ranges_add(&trace->memory.mapped, region.address, region.size);
	ranges_add(&trace->dumped, region.address, dumped ? region.size : 0);
	for (uint64_t i = 0; dumped && i < pages; i++)
		if (!parse_page(trace, cursor, start + i * GPU_PAGE_SIZE))
			return false;
	return true;
}

static bool parse_memory(struct kbase_trace *trace, struct cursor *cursor)
{
	size_t count = 0;

	do {
		if (++count > LIMIT_TRACE_REGIONS)
			return diag_fail(cursor->diag,
					 "%s: byte %zu: more than the limit of %d regions; record "
					 "a shorter run",
					 cursor->path, cursor->offset, LIMIT_TRACE_REGIONS);
		if (!parse_region(trace, cursor))
			return false;
	} while (cursor->offset < cursor->file->count);
	ranges_merge(&trace->dumped);
	return true;
}

/* Tables come depth first, each after the entry that points at it. */
static bool parse_table(struct kbase_trace *trace, struct cursor *cursor, struct kbase_table table)
{
	unsigned shift =
		GR_PAGE_SHIFT + (MALI_TABLE_LEVELS - 1 - table.level) * MALI_TABLE_INDEX_BITS;
	size_t start = cursor->offset;

	if (!has_room(cursor, WORD + GPU_PAGE_SIZE, "a page table"))
		return false;
	if (take(cursor, WORD) != (table.physical | table.level))
		return garbled(cursor, start,
			       "this is not the table that the one above it points at");
	table.entries = cursor->file->items + cursor->offset;
	cursor->offset += GPU_PAGE_SIZE;
	ARRAY_PUSH(trace->tables, table);
	for (uint64_t i = 0; i < GPU_PAGE_SIZE / WORD; i++) {
		uint64_t entry = load_le(table.entries + i * WORD, WORD),
			 type = entry & MALI_PTE_TYPE;
		struct kbase_table child = { entry & MALI_PTE_ADDRESS, table.level + 1,
					     table.address + (i << shift), NULL };

		if (type == MALI_PTE_TYPE_TABLE && child.level < MALI_TABLE_LEVELS) {
			if (!parse_table(trace, cursor, child))
				return false;
		} else if (type == MALI_PTE_TYPE_BLOCK || type == MALI_PTE_TYPE_AARCH64_PAGE) {
			ranges_add(&trace->translated, child.address, UINT64_C(1) << shift);
		}
	}
	return true;
}

static bool parse_tables(struct kbase_trace *trace, struct cursor *cursor)
{
	if (!has_room(cursor, TABLES_HEADER_SIZE, "its header"))
		return false;
	uint64_t size = take(cursor, WORD);

	trace->table_root = take(cursor, WORD) & MALI_PTE_ADDRESS;
	cursor->offset = TABLES_HEADER_SIZE;
	if (!parse_table(trace, cursor, (struct kbase_table){ .physical = trace->table_root }) ||
	    !has_room(cursor, WORD, "its end mark"))
		return false;
	if (take(cursor, WORD) != END_OF_TABLES)
		return garbled(cursor, cursor->offset - WORD,
			       "the end mark should follow the last table");
	return size == cursor->file->count ||
	       garbled(cursor, 0, "the size in the header is not the file's");
}

static bool parse_syncs(struct kbase_trace *trace, struct cursor *cursor)
{
	if (!has_room(cursor, sizeof(uint32_t), "its count of ranges"))
		return false;
	uint64_t count = take(cursor, sizeof(uint32_t));

	if (count > GR_MAX_PORTS)
		return garbled(cursor, 0, "the count of ranges is over the limit on ports");
	for (uint64_t i = 0; i < count; i++) {
		size_t offset = cursor->offset;

		if (!has_room(cursor, SYNC_SIZE, "a sync range"))
			return false;
		uint64_t start = take(cursor, WORD), end = take(cursor, WORD),
			 size = take(cursor, WORD);

		if (start >= end || end > ADDRESS_LIMIT || end - start != size ||
		    size > GR_MAX_PORT_SIZE)
			return garbled(cursor, offset, "this range's start, end and size disagree");
		if (!ranges_cover(&trace->memory.mapped, start, size))
			return diag_fail(cursor->diag,
					 "%s: byte %zu: range %" PRIu64 ", at 0x%" PRIx64
					 ", is in no region of %s, so one of the two is truncated "
					 "or garbled" COPY_AGAIN,
					 cursor->path, offset, i, start,
					 trace->paths[KBASE_FILE_MEMORY]);
		ARRAY_PUSH(trace->syncs, (struct kbase_sync){ start, size });
	}
	return cursor->offset == cursor->file->count ||
	       garbled(cursor, cursor->offset, "bytes follow the last range");
}

static bool parse_file(struct kbase_trace *trace, enum kbase_file which, byte_array *file,
		       struct diag *diag)
{
	struct cursor cursor = { trace->paths[which], file, 0, diag };

	switch (which) {
	case KBASE_FILE_HISTORY:
		return kbase_parse_history(trace, file, diag);
	case KBASE_FILE_MEMORY:
		return parse_memory(trace, &cursor);
	case KBASE_FILE_TABLES:
		return parse_tables(trace, &cursor);
	default:
		return parse_syncs(trace, &cursor);
	}
}

bool kbase_trace_read(const char *folder, struct kbase_trace *trace, struct diag *diag)
{
	static const char *const names[KBASE_FILES] = { KBASE_HISTORY, "gr_mem_contents", "gr_pgt",
							"gr_sync_as" };
	static const uint64_t limits[KBASE_FILES] = { LIMIT_TRACE_TEXT_SIZE, LIMIT_DUMP_SIZE,
						      LIMIT_TABLES_SIZE, LIMIT_TABLES_SIZE };
	bool ok = true;

	*trace = (struct kbase_trace){ 0 };
	for (enum kbase_file i = 0; i < KBASE_FILES && ok; i++) {
		byte_array file;

		trace->paths[i] = path_join(folder, names[i]);
		if (!file_read(trace->paths[i], limits[i], &file, diag))
			return diag_fail(
				diag, "%s; a kbase trace is a folder that holds %s, %s, %s and %s",
				diag_message(diag).text, names[0], names[1], names[2], names[3]);
		ok = parse_file(trace, i, &file, diag);
		if (i == KBASE_FILE_TABLES)
			trace->table_file = file;
		else
			ARRAY_FREE(file);
	}
	return ok;
}

void kbase_trace_free(struct kbase_trace *trace)
{
	for (size_t i = 0; i < KBASE_FILES; i++)
		free(trace->paths[i]);
	ARRAY_FREE(trace->history);
	ARRAY_FREE(trace->regions);
	ARRAY_FREE(trace->table_file);
	ARRAY_FREE(trace->tables);
	ARRAY_FREE(trace->syncs);
	ranges_free(&trace->dumped);
	ranges_free(&trace->translated);
	snapshot_free(&trace->memory);
}
