#include "recording/snapshot.h"

#include <string.h>

#include "base/bytes.h"

/* It has one or the other. */
struct page {
	uint8_t *own;
	const uint8_t *borrowed;
	uint64_t loan; /* the last under which the borrowed bytes were lent on */
};

static const uint8_t zeros[GPU_PAGE_SIZE];

void snapshot_start(struct snapshot *snapshot, const struct recording *recording)
{
	region_array mappings = regions_ever_mapped(recording);

	*snapshot = (struct snapshot){ 0 };
	ARRAY_FOR_EACH(mapping, mappings)
		ranges_add(&snapshot->mapped, mapping->address, mapping->size);
	ARRAY_FREE(mappings);
}

void snapshot_free(struct snapshot *snapshot)
{
	ARRAY_FOR_EACH(address, snapshot->pages.keys)
		free(((struct page *)keymap_find(&snapshot->pages, *address))->own);
	keymap_free(&snapshot->pages);
	ranges_free(&snapshot->mapped);
}

static struct page *find_page(const struct snapshot *snapshot, uint64_t address)
{
	return keymap_find(&snapshot->pages, address - address % GPU_PAGE_SIZE);
}

const uint8_t *snapshot_page(const struct snapshot *snapshot, uint64_t address)
{
	const struct page *page = find_page(snapshot, address);

	return !page ? NULL : page->own ? page->own : page->borrowed;
}

uint8_t *snapshot_make_page(struct snapshot *snapshot, uint64_t address)
{
	struct page *page =
		keymap_get(&snapshot->pages, address - address % GPU_PAGE_SIZE, sizeof(*page));

	snapshot->page_writes++;
	if (!page->own) {
		page->own = page->borrowed ? xmemdup(page->borrowed, GPU_PAGE_SIZE)
					   : xcalloc(GPU_PAGE_SIZE, 1);
		page->borrowed = NULL;
		snapshot->own_pages++;
	}
	return page->own;
}

const uint8_t *snapshot_lend_page(struct snapshot *snapshot, uint64_t address, uint64_t loan)
{
	struct page *page = find_page(snapshot, address);

	if (!page || !page->borrowed || page->borrowed == zeros)
		return NULL;
	page->loan = loan;
	return page->borrowed;
}

bool snapshot_has_lent(const struct snapshot *snapshot, uint64_t address, uint64_t loan)
{
	const struct page *page = find_page(snapshot, address);

	return page && page->loan == loan;
}

static void borrow_page(struct snapshot *snapshot, uint64_t address, const uint8_t *bytes)
{
	struct page *page = keymap_get(&snapshot->pages, address, sizeof(*page));

	snapshot->page_writes++;
	if (page->own)
		memcpy(page->own, bytes, GPU_PAGE_SIZE);
	else
		page->borrowed = bytes;
}

static uint64_t part_in_page(uint64_t address, uint64_t size)
{
	return MIN(size, GPU_PAGE_SIZE - address % GPU_PAGE_SIZE);
}

void snapshot_write(struct snapshot *snapshot, uint64_t address, const void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		memcpy(snapshot_make_page(snapshot, address + done) +
			       (address + done) % GPU_PAGE_SIZE,
		       (const uint8_t *)bytes + done, part);
	}
}

void snapshot_read(const struct snapshot *snapshot, uint64_t address, void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		const uint8_t *page = snapshot_page(snapshot, address + done);

		part = part_in_page(address + done, size - done);
		if (page)
			memcpy((uint8_t *)bytes + done, page + (address + done) % GPU_PAGE_SIZE,
			       part);
		else
			memset((uint8_t *)bytes + done, 0, part);
	}
}

/* Lists the written pages of a range, in time that does not grow with a huge empty one. */
static void find_pages(const struct snapshot *snapshot, uint64_t address, uint64_t size,
		       struct ranges *found)
{
	if (size / GPU_PAGE_SIZE > snapshot->pages.keys.count) {
		ARRAY_FOR_EACH(page, snapshot->pages.keys)
			ranges_add(found, *page, GPU_PAGE_SIZE);
		return;
	}
	for (uint64_t done = 0; done < size; done += part_in_page(address + done, size - done))
		if (snapshot_page(snapshot, address + done))
			ranges_add(found, address + done,
				   part_in_page(address + done, size - done));
}

void snapshot_to_upload(const struct snapshot *snapshot, uint64_t address, uint64_t size,
			struct action *upload)
{
	uint8_t *bytes = xcalloc(size, 1);

	snapshot_read(snapshot, address, bytes, size);
	upload_append(upload, address, bytes, size);
	free(bytes);
}

void snapshot_set(struct snapshot *snapshot, uint64_t address, uint8_t value, uint64_t size)
{
	for (uint64_t at = address, end = address + size; at < end;
	     at += part_in_page(at, end - at))
		memset(snapshot_make_page(snapshot, at) + at % GPU_PAGE_SIZE, value,
		       part_in_page(at, end - at));
}

bool snapshot_holds(const struct snapshot *snapshot, uint64_t address, const byte_array *bytes)
{
	for (uint64_t done = 0, part; done < bytes->count; done += part) {
		const uint8_t *page = snapshot_page(snapshot, address + done);

		part = part_in_page(address + done, bytes->count - done);
		if (page ? memcmp(page + (address + done) % GPU_PAGE_SIZE, bytes->items + done,
				  part) != 0
			 : !all_zero(bytes->items + done, part))
			return false;
	}
	return true;
}

bool snapshot_is_zero(const struct snapshot *snapshot, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };
	bool zero = true;

	find_pages(snapshot, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			zero = zero && all_zero(snapshot_page(snapshot, at) + at % GPU_PAGE_SIZE,
						part_in_page(at, part.end - at));
	ranges_free(&written);
	return zero;
}

static void zero_within_page(struct snapshot *snapshot, uint64_t address, uint64_t size)
{
	if (size == GPU_PAGE_SIZE)
		borrow_page(snapshot, address, zeros);
	else
		snapshot_set(snapshot, address, 0, size);
}

void snapshot_zero(struct snapshot *snapshot, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };

	find_pages(snapshot, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			zero_within_page(snapshot, at, part_in_page(at, part.end - at));
	ranges_free(&written);
}

/* The bytes are an upload's. */
static void write_uploaded(struct snapshot *snapshot, uint64_t address, const uint8_t *bytes,
			   uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		if (snapshot->borrows && part == GPU_PAGE_SIZE)
			borrow_page(snapshot, address + done, bytes + done);
		else
			snapshot_write(snapshot, address + done, bytes + done, part);
	}
}

static void copy_within_page(struct snapshot *snapshot, uint64_t target, uint64_t source,
			     uint64_t size)
{
	const uint8_t *borrowed = find_page(snapshot, source)->borrowed;
	uint8_t bytes[GPU_PAGE_SIZE];

	if (borrowed) {
		write_uploaded(snapshot, target, borrowed + source % GPU_PAGE_SIZE, size);
		return;
	}
	snapshot_read(snapshot, source, bytes, size);
	snapshot_write(snapshot, target, bytes, size);
}

static void copy(struct snapshot *snapshot, uint64_t target, uint64_t source, uint64_t size)
{
	struct ranges written = { 0 };

	snapshot_zero(snapshot, target, size);
	find_pages(snapshot, source, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, source, source + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			copy_within_page(snapshot, target + (at - source), at,
					 part_in_page(at, part.end - at));
	ranges_free(&written);
}

void snapshot_apply(struct snapshot *snapshot, const struct action *action)
{
	ARRAY_FOR_EACH(extent, action->extents)
		write_uploaded(snapshot, extent->address, extent->bytes, extent->size);
	if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_MAP)
		snapshot_zero(snapshot, action->address, action->size);
	else if (action->opcode == GR_OP_COPY)
		copy(snapshot, action->address, action->source, action->size);
}

static bool read_mapped(void *context, uint64_t address, void *bytes, size_t size)
{
	struct snapshot *snapshot = context;

	if (!range_within(address, size, UINT64_MAX) ||
	    !ranges_cover(&snapshot->mapped, address, size))
		return false;
	snapshot_read(snapshot, address, bytes, size);
	return true;
}

struct gpu_memory snapshot_memory(struct snapshot *snapshot)
{
	return (struct gpu_memory){ read_mapped, snapshot };
}
