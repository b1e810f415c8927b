#include "recording/snapshot.h"

#include <string.h>

#include "base/bytes.h"

/* It has one or the other. */
struct page {
	uint8_t *own;
	const uint8_t *borrowed;
};

void image_start(struct image *image, const struct recording *recording)
{
	region_array mappings = regions_ever_mapped(recording);

	*image = (struct image){ 0 };
	ARRAY_FOR_EACH(mapping, mappings)
		ranges_add(&image->mapped, mapping->address, mapping->size);
	ARRAY_FREE(mappings);
}

void image_free(struct image *image)
{
	ARRAY_FOR_EACH(address, image->pages.keys)
		free(((struct page *)keymap_find(&image->pages, *address))->own);
	keymap_free(&image->pages);
	ranges_free(&image->mapped);
}

static struct page *find_page(const struct image *image, uint64_t address)
{
	return keymap_find(&image->pages, address - address % GPU_PAGE_SIZE);
}

const uint8_t *image_page(const struct image *image, uint64_t address)
{
	const struct page *page = find_page(image, address);

	return !page ? NULL : page->own ? page->own : page->borrowed;
}

uint8_t *image_make_page(struct image *image, uint64_t address)
{
	struct page *page =
		keymap_get(&image->pages, address - address % GPU_PAGE_SIZE, sizeof(*page));

	image->page_writes++;
	if (!page->own) {
		page->own = page->borrowed ? xmemdup(page->borrowed, GPU_PAGE_SIZE)
					   : xcalloc(GPU_PAGE_SIZE, 1);
		page->borrowed = NULL;
		image->own_pages++;
	}
	return page->own;
}

static void borrow_page(struct image *image, uint64_t address, const uint8_t *bytes)
{
	struct page *page = keymap_get(&image->pages, address, sizeof(*page));

	image->page_writes++;
	if (page->own)
		memcpy(page->own, bytes, GPU_PAGE_SIZE);
	else
		page->borrowed = bytes;
}

static uint64_t part_in_page(uint64_t address, uint64_t size)
{
	return MIN(size, GPU_PAGE_SIZE - address % GPU_PAGE_SIZE);
}

void image_write(struct image *image, uint64_t address, const void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		memcpy(image_make_page(image, address + done) + (address + done) % GPU_PAGE_SIZE,
		       (const uint8_t *)bytes + done, part);
	}
}

void image_read(const struct image *image, uint64_t address, void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		const uint8_t *page = image_page(image, address + done);

		part = part_in_page(address + done, size - done);
		if (page)
			memcpy((uint8_t *)bytes + done, page + (address + done) % GPU_PAGE_SIZE,
			       part);
		else
			memset((uint8_t *)bytes + done, 0, part);
	}
}

/* Lists the written pages of a range, in time that does not grow with a huge empty one. */
static void find_pages(const struct image *image, uint64_t address, uint64_t size,
		       struct ranges *found)
{
	if (size / GPU_PAGE_SIZE > image->pages.keys.count) {
		ARRAY_FOR_EACH(page, image->pages.keys)
			ranges_add(found, *page, GPU_PAGE_SIZE);
		return;
	}
	for (uint64_t done = 0; done < size; done += part_in_page(address + done, size - done))
		if (image_page(image, address + done))
			ranges_add(found, address + done,
				   part_in_page(address + done, size - done));
}

void image_to_upload(const struct image *image, uint64_t address, uint64_t size,
		     struct action *upload)
{
	uint8_t *bytes = xcalloc(size, 1);

	image_read(image, address, bytes, size);
	upload_append(upload, address, bytes, size);
	free(bytes);
}

void image_set(struct image *image, uint64_t address, uint8_t value, uint64_t size)
{
	for (uint64_t at = address, end = address + size; at < end;
	     at += part_in_page(at, end - at))
		memset(image_make_page(image, at) + at % GPU_PAGE_SIZE, value,
		       part_in_page(at, end - at));
}

bool image_holds(const struct image *image, uint64_t address, const byte_array *bytes)
{
	for (uint64_t done = 0, part; done < bytes->count; done += part) {
		const uint8_t *page = image_page(image, address + done);

		part = part_in_page(address + done, bytes->count - done);
		if (page ? memcmp(page + (address + done) % GPU_PAGE_SIZE, bytes->items + done,
				  part) != 0
			 : !all_zero(bytes->items + done, part))
			return false;
	}
	return true;
}

bool image_is_zero(const struct image *image, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };
	bool zero = true;

	find_pages(image, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			zero = zero && all_zero(image_page(image, at) + at % GPU_PAGE_SIZE,
						part_in_page(at, part.end - at));
	ranges_free(&written);
	return zero;
}

static void zero_within_page(struct image *image, uint64_t address, uint64_t size)
{
	static const uint8_t zeros[GPU_PAGE_SIZE];

	if (size == GPU_PAGE_SIZE)
		borrow_page(image, address, zeros);
	else
		image_set(image, address, 0, size);
}

void image_zero(struct image *image, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };

	find_pages(image, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			zero_within_page(image, at, part_in_page(at, part.end - at));
	ranges_free(&written);
}

/* The bytes are an upload's. */
static void write_uploaded(struct image *image, uint64_t address, const uint8_t *bytes,
			   uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		if (image->borrows && part == GPU_PAGE_SIZE)
			borrow_page(image, address + done, bytes + done);
		else
			image_write(image, address + done, bytes + done, part);
	}
}

static void copy_within_page(struct image *image, uint64_t target, uint64_t source, uint64_t size)
{
	const uint8_t *borrowed = find_page(image, source)->borrowed;
	uint8_t bytes[GPU_PAGE_SIZE];

	if (borrowed) {
		write_uploaded(image, target, borrowed + source % GPU_PAGE_SIZE, size);
		return;
	}
	image_read(image, source, bytes, size);
	image_write(image, target, bytes, size);
}

static void copy(struct image *image, uint64_t target, uint64_t source, uint64_t size)
{
	struct ranges written = { 0 };

	image_zero(image, target, size);
	find_pages(image, source, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, source, source + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			copy_within_page(image, target + (at - source), at,
					 part_in_page(at, part.end - at));
	ranges_free(&written);
}

void image_apply(struct image *image, const struct action *action)
{
	ARRAY_FOR_EACH(extent, action->extents)
		write_uploaded(image, extent->address, extent->bytes, extent->size);
	if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_MAP)
		image_zero(image, action->address, action->size);
	else if (action->opcode == GR_OP_COPY)
		copy(image, action->address, action->source, action->size);
}

static bool read_mapped(void *context, uint64_t address, void *bytes, size_t size)
{
	struct image *image = context;

	if (!range_within(address, size, UINT64_MAX) ||
	    !ranges_cover(&image->mapped, address, size))
		return false;
	image_read(image, address, bytes, size);
	return true;
}

struct gpu_memory image_memory(struct image *image)
{
	return (struct gpu_memory){ read_mapped, image };
}
